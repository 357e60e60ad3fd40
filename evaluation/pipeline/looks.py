"""Comparisons stay hidden while recruiting, because stopping on a good one breeds false findings."""

from typing import Any

from evaluation.models import Analysis, Look
from evaluation.pipeline.starting import start_analysis
from studies.models import Participant, Study
from studies.writing import writing

# The only files of a hidden analysis that tell nothing of how the conditions differ.
SAFE_WHILE_HIDDEN = ("report.html", "codebook.csv")


def under_embargo(study: Study, kind: str) -> bool:
    still_open = study.state in (Study.State.RECRUITING, Study.State.PAUSED)
    return still_open and kind == Participant.Kind.REAL


def is_hidden(analysis: Analysis) -> bool:
    embargo = under_embargo(analysis.study, analysis.kind)
    return embargo and not Look.objects.filter(analysis=analysis).exists()


def start_full_analysis(study: Study, kind: str, owner: Any = None) -> Analysis:
    """An analysis that hides nothing. Under the embargo, that is recorded as a look."""
    with writing():
        analysis = start_analysis(study, kind, owner)
        if under_embargo(study, kind):
            completed = study.participants.filter(kind=kind, status=Participant.Status.COMPLETED)
            by = owner.get_username() if owner else ""
            Look.objects.create(study=study, analysis=analysis, by=by, completed=completed.count())
    return analysis
