"""Deleting a study or a part of one. Previews and simulations give way; people's data does not."""

from collections.abc import Sequence
from functools import partial

from django.db import transaction
from django.db.models import ProtectedError
from django.utils.translation import gettext as _

from studies.discarding import delete_folder, empty_journal
from studies.errors import InputError
from studies.models import (
    Condition,
    Ending,
    Participant,
    Question,
    Questionnaire,
    Study,
    Tally,
    Task,
)
from studies.writing import writing

Kind = Participant.Kind
REHEARSALS = (Kind.PREVIEW, Kind.SIMULATED)


def discard_participants(study: Study, kinds: Sequence[str]) -> None:
    """With their counts, and the analyses that were made from them."""
    with writing():
        for analysis in study.analyses.filter(kind__in=kinds):
            transaction.on_commit(partial(delete_folder, analysis.folder))
            analysis.delete()
        study.participants.filter(kind__in=kinds).delete()
        # The other analyses watch the count of withdrawals, so that one stays.
        study.tallies.filter(kind__in=kinds).exclude(what=Tally.What.WITHDREW).delete()


def remove(row: Condition | Task | Questionnaire | Question | Ending) -> None:
    study = row.questionnaire.study if isinstance(row, Question) else row.study
    if isinstance(row, Ending):
        row.delete()
        return
    if study.launched:
        problem = _("“%s” cannot be removed from a launched study. Clone the study to change it.")
        raise InputError(problem % row)
    try:
        with writing():
            discard_participants(study, REHEARSALS)
            row.delete()
    except ProtectedError as error:
        raise InputError(
            _(
                "“%s” has data from the pilot, so it cannot be removed. Erase the pilot's data "
                "on the Overview first, or clone the study."
            )
            % row
        ) from error


def people_in(study: Study) -> int:
    return study.participants.exclude(kind__in=REHEARSALS).count()


def delete_study(study: Study, typed: str) -> None:
    """`typed` must be its short name if anyone has taken part."""
    with writing():
        Study.objects.select_for_update().get(pk=study.pk)
        if people_in(study):
            require_name(study, typed)
        discard_participants(study, Kind.values)
        transaction.on_commit(partial(delete_folder, study.derived_folder))
        study.delete()
    empty_journal()


def erase_pilot(study: Study, typed: str) -> None:
    require_name(study, typed)
    discard_participants(study, [Kind.PILOT])
    empty_journal()


def require_name(study: Study, typed: str) -> None:
    if typed.strip() != study.slug:
        raise InputError(_("Nothing was deleted. To go ahead, type “%s”.") % study.slug)
