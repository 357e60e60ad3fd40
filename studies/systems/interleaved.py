"""Two systems in one list, by team draft. Each result records whose pick it was."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from django.utils.translation import gettext_lazy as _

from studies.models import System
from studies.systems.kind import Kind
from studies.systems.loading import system_phrase
from studies.systems.merging import Merged
from studies.systems.protocol import Hit, Request
from studies.systems.reranking import query_seed
from studies.systems.team_draft import coins, team_draft

DEPTH = 100
TEAMS = {0: "base", 1: "other", None: ""}


def interleave(a: Sequence[Hit], b: Sequence[Hit], request: Request) -> list[Hit]:
    hits = {hit.item: hit for hit in (*b, *a)}
    tosses = coins(request.participant, request.seed, request.topic, query_seed(request))
    draft = team_draft([hit.item for hit in a], [hit.item for hit in b], tosses, len(hits))
    return [
        replace(hits[item], team=TEAMS[team], score=1 / rank)
        for rank, (item, team) in enumerate(draft, 1)
    ]


def describe(row: System, settings: dict[str, Any]) -> str:
    words = {"base": system_phrase(row.base), "other": system_phrase(row.other)}
    return _("a team-draft interleaving of (A) %(base)s, and (B) %(other)s") % words


KIND = Kind(
    label=_("Interleaved"),
    summary=_("Two systems take turns to fill one list, and each result keeps its owner."),
    make=lambda parts: Merged(parts.wrapped, DEPTH, interleave),
    describe=describe,
    wraps=(
        (_("System A"), _("The baseline.")),
        (_("System B"), _("The challenger, on the same collection.")),
    ),
)
