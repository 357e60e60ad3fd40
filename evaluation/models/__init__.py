"""What the evaluation of a study stores."""

from evaluation.models.analysis import Analysis
from evaluation.models.coding import Code, Coding
from evaluation.models.look import Look

__all__ = ["Analysis", "Code", "Coding", "Look"]
