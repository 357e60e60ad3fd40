"""The statements that nearly every request runs. The ORM would take longer to build them than
the database takes to run them."""

import json
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from django.db import connection
from django.utils import timezone

from studies.models import Participant, Study

# The other fields are deferred: Django loads one if it is asked for.
LOADED = (
    *("id", "study_id", "kind", "number", "token", "seed", "status"),
    *("itinerary", "step", "pages", "active_at"),
)


def one_row(statement: str, *values: Any) -> Any:
    with connection.cursor() as cursor:
        cursor.execute(statement, values)
        rows = cursor.fetchall()
    return rows[0] if rows else None


def participant_with(token: str) -> Participant | None:
    row = one_row(
        f"SELECT {', '.join(f'p.{name}' for name in LOADED)}, s.key, s.revision "
        "FROM studies_participant p JOIN studies_study s ON s.id = p.study_id WHERE p.token = %s",
        token,
    )
    if row is None:
        return None
    *values, key, revision = row
    fields = dict(zip(LOADED, values, strict=True))
    fields["itinerary"] = _itinerary(fields["itinerary"])
    active_at: datetime = fields["active_at"]
    fields["active_at"] = active_at.replace(tzinfo=active_at.tzinfo or UTC)
    names = [
        field.attname for field in Participant._meta.concrete_fields if field.attname in fields
    ]
    participant = Participant.from_db("default", names, [fields[name] for name in names])
    participant.study = (_study if revision else _study.__wrapped__)(key, revision)
    return participant


# Shared between requests, so never changed in place.
_itinerary = lru_cache(maxsize=512)(json.loads)


@lru_cache(maxsize=64)
def _study(key: str, revision: int) -> Study:
    """Once launched, whatever of a study the participant's steps use changes with its revision."""
    return Study.objects.get(key=key)


def served_page(participant: Participant, page: int) -> tuple[int, int | None, float] | None:
    """The page's step, its trial if it is a task's page, and when it was served."""
    return one_row(
        "SELECT step, trial, at FROM studies_event "
        "WHERE participant_id = %s AND page = %s AND sequence = 0",
        *(participant.pk, page),
    )


def take_page_number(participant: Participant) -> int:
    row = one_row(
        "UPDATE studies_participant SET pages = pages + 1, active_at = %s "
        "WHERE id = %s RETURNING pages",
        *(_now(), participant.pk),
    )
    if row is None:
        raise Participant.DoesNotExist
    return row[0]


def leave_step(participant: Participant, step: int) -> bool:
    """Of two submissions at once, only one finds the participant still at this step."""
    moved = one_row(
        "UPDATE studies_participant SET step = step + 1, active_at = %s "
        "WHERE id = %s AND step = %s RETURNING step",
        *(_now(), participant.pk, step),
    )
    return moved is not None


def _now() -> Any:
    return connection.ops.adapt_datetimefield_value(timezone.now())
