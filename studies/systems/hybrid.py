"""Keyword and dense search together, by reciprocal rank fusion (Cormack et al., 2009)."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from studies.models import System
from studies.systems.kind import Kind
from studies.systems.loading import system_phrase
from studies.systems.merging import Merged
from studies.systems.protocol import Hit, Request

DEPTH = 100
K = 60


def fuse(weight: float, a: Sequence[Hit], b: Sequence[Hit], request: Request) -> list[Hit]:
    hits = {hit.item: hit for hit in (*b, *a)}
    scores: dict[str, float] = {}
    for ranking, share in ((a, 1 - weight), (b, weight)):
        # A longer request must not change the order of the results that people saw.
        for rank, hit in enumerate(ranking, 1):
            scores[hit.item] = scores.get(hit.item, 0) + (
                share / (K + rank) if rank <= DEPTH else 0
            )
    order = sorted(scores, key=scores.__getitem__, reverse=True)
    return [replace(hits[item], score=scores[item]) for item in order]


class HybridForm(forms.Form):
    weight = forms.FloatField(
        label=_("Weight of the second system"),
        initial=0.5,
        min_value=0,
        max_value=1,
        help_text=_("From 0 to 1. At 0.5 the two count equally."),
    )


def describe(row: System, settings: dict[str, Any]) -> str:
    words = {"base": system_phrase(row.base), "other": system_phrase(row.other)}
    return _(
        "a reciprocal rank fusion (k = 60, weight %(weight)g on the second) of the first 100 "
        "results of (1) %(base)s, and (2) %(other)s"
    ) % (settings | words)


KIND = Kind(
    label=_("Hybrid search"),
    summary=_("Fuses the rankings of two systems, usually a keyword and a dense search."),
    form=HybridForm,
    make=lambda parts: Merged(parts.wrapped, DEPTH, partial(fuse, parts.settings["weight"])),
    describe=describe,
    wraps=(
        (_("First system"), _("Usually a built-in search.")),
        (_("Second system"), _("Usually a dense search, on the same collection.")),
    ),
)
