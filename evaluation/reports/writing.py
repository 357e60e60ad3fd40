"""The last stage of an analysis: the comparisons, the report and its figures."""

from pathlib import Path

from evaluation.models import Analysis
from evaluation.pipeline.data import StudyData


def write_report(analysis: Analysis, data: StudyData, folder: Path) -> None:
    """Write files into a local folder. Everything in it becomes one of `analysis.files`.

    The study's language is active, and the folder holds the tidy CSVs already.
    """
