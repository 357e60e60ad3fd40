"""What the evaluation of a study stores."""

from evaluation.models.analysis import Analysis

__all__ = ["Analysis"]
