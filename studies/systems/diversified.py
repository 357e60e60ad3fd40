"""Another system's list, made more varied by maximal marginal relevance."""

from functools import partial
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from studies.models import System
from studies.systems.kind import Kind, Parts
from studies.systems.loading import system_phrase
from studies.systems.protocol import Hit, Request, SystemFailure
from studies.systems.reranking import Reranked


def diversify(amount: float, column: str, hits: list[Hit], request: Request) -> list[Hit]:
    """Take next the item with the most (1 − amount) × relevance − amount × likeness.

    Relevance falls evenly with rank, as systems' scores are on no common scale. Likeness is the
    highest Jaccard overlap with any item already taken.
    """
    features = [_features(hit, column) for hit in hits]
    likeness = dict.fromkeys(range(len(hits)), 0.0)
    chosen = []
    while likeness:
        best = min(likeness, key=lambda n: (1 - amount) * n / len(hits) + amount * likeness[n])
        chosen.append(hits[best])
        del likeness[best]
        for other in likeness:
            if shared := len(features[best] & features[other]):
                overlap = shared / (len(features[best]) + len(features[other]) - shared)
                likeness[other] = max(likeness[other], overlap)
    return chosen


def _features(hit: Hit, column: str) -> set[object]:
    fields = {column: hit.fields.get(column, ())} if column else hit.fields
    values: set[object] = {(name, value) for name, values in fields.items() for value in values}
    return values if fields else set(hit.title.casefold().split())


class DiversifiedForm(forms.Form):
    amount = forms.FloatField(
        label=_("Amount"),
        initial=0.5,
        min_value=0,
        max_value=1,
        help_text=_("0 keeps the order. 1 cares only for variety."),
    )
    column = forms.CharField(
        label=_("Vary by"),
        required=False,
        initial="",
        help_text=_("A column such as genres. Empty uses all short columns, or else the titles."),
    )
    candidates = forms.IntegerField(
        label=_("Candidates"),
        initial=50,
        min_value=2,
        max_value=200,
        help_text=_("How many of the top results are put in a new order."),
    )


def make(parts: Parts) -> Reranked:
    column, collection = parts.settings["column"], parts.row.collection
    if column and collection and column not in collection.columns:
        raise SystemFailure(
            _("The collection has no column “%(column)s”. It has: %(columns)s.")
            % {"column": column, "columns": ", ".join(collection.columns)}
        )
    reorder = partial(diversify, parts.settings["amount"], column)
    return Reranked(parts.wrapped[0], parts.settings["candidates"], reorder)


def describe(row: System, settings: dict[str, Any]) -> str:
    words = {"base": system_phrase(row.base), "column": settings["column"] or _("details")}
    return _(
        "%(base)s, with its first %(candidates)d results re-ranked by maximal marginal relevance "
        "(weight %(amount)g on the Jaccard overlap of the items' %(column)s)"
    ) % (settings | words)


KIND = Kind(
    label=_("Diversified"),
    summary=_("Another system's results, reordered so that neighbours are less alike."),
    form=DiversifiedForm,
    make=make,
    describe=describe,
    wraps=((_("System to diversify"), _("A recommender or a search.")),),
)
