"""What has happened so far in a trial, read back from the log."""

from typing import Any

from django.db.models import QuerySet

from studies.models import Event, Listing, Trial
from studies.participation.statements import Served, lists_shown


def listings_of(trial: Trial) -> QuerySet[Listing]:
    return Listing.objects.filter(participant=trial.participant_id, trial=trial.number)


def answers_to(trial: Trial, page: int, sequence: int, served: list[Served]) -> list[Listing]:
    """The listings stored for one request. Mostly there are none, which `served` shows."""
    numbers = [row.number for row in served if (row.page, row.sequence) == (page, sequence)]
    return list(listings_of(trial).filter(number__in=numbers)) if numbers else []


def last_of(trial: Trial, kind: str, subject: str, outcome: str) -> dict[Any, Any]:
    """For each subject (an item, say), the outcome of the last event of this kind about it."""
    events = Event.objects.filter(participant=trial.participant_id, trial=trial.number, kind=kind)
    return dict(events.order_by("page", "sequence").values_list(subject, outcome))


def marks_of(trial: Trial) -> dict[str, int]:
    last = last_of(trial, Event.Kind.MARK, "item", "value")
    return {item: int(grade) for item, grade in last.items() if grade is not None}


def hits_of(trial: Trial) -> dict[str, dict[str, Any]]:
    """Every listed item, as it was last shown."""
    return {hit["item"]: hit for listing in lists_shown(trial) for hit in listing.get("hits", [])}


def rounds_done(trial: Trial) -> int:
    return listings_of(trial).filter(cause=Listing.Cause.ROUND, side=0, error="").count()


def awaited_request(trial: Trial, since: float) -> tuple[int, int] | None:
    """The page and sequence of the last request for a list, if it is recent and unanswered."""
    events = Event.objects.filter(participant=trial.participant_id, trial=trial.number)
    requests = events.filter(kind=Event.Kind.REQUEST, at__gt=since).order_by("page", "sequence")
    last = requests.values_list("page", "sequence").last()
    answered = last and listings_of(trial).filter(page=last[0], sequence=last[1]).exists()
    return None if answered else last
