"""What the evaluation of a study stores."""

from evaluation.models.analysis import Analysis
from evaluation.models.bench import DataSet, Judging, OfflineEvaluation, Probe
from evaluation.models.coding import Code, Coding
from evaluation.models.look import Look

__all__ = ["Analysis", "Code", "Coding", "DataSet", "Judging", "Look", "OfflineEvaluation", "Probe"]
