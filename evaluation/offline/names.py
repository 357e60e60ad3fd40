"""Reads the names of measures as papers write them: `nDCG@10`, `AP(rel=2)`, `RBP(p=0.8)`."""

import inspect
import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import get_args

from evaluation.measures import discovery, exposure, ranking, rating, sets
from evaluation.measures.registry import Measure, registered, unknown_measure
from studies.errors import InputError
from studies.formats.text import quoted
from studies.translatable import gettext as _

MEASURES = {
    measure.name: measure
    for module in (ranking, sets, rating, discovery, exposure)
    for measure in registered()
    if measure.function.__module__ == module.__name__
}

# What trec_eval and the textbooks call them.
ALIASES = {
    "MAP": "AP",
    "map_cut": "AP",
    "MRR": "RR",
    "recip_rank": "RR",
    "ndcg_cut": "nDCG",
    "iprec_at_recall": "IPrec",
    "precision": "P",
    "recall": "R",
    "SetR": "R",
    "set_recall": "R",
    "MicroR": "HR",
    "hit_ratio": "HR",
    "F": "SetF",
    "F1": "SetF",
    "E": "SetE",
    "intra_list_similarity": "ILS",
    "mean_popularity": "Popularity",
}
SPELLINGS = {
    spelling.replace("_", "").lower(): MEASURES[ALIASES.get(spelling, spelling)]
    for spelling in (*MEASURES, *ALIASES)
}
NAME = re.compile(
    r"(?P<base>[^\W\d][\w-]*?)(?:\((?P<options>[^()]*)\))?(?:[@_.](?P<at>[0-9]+(?:\.[0-9]+)?))?"
)
# These read the grades themselves, so the run-wide threshold does not apply.
GRADED = ("CG", "DCG", "nDCG", "ERR", "RBP", "Judged")
UNCUT = ("AUC", "CollectionAUC")
BOUNDS = {
    "rel": (0, 1e9),
    "p": (0, 1),
    "alpha": (0, 1),
    "recall": (0, 1),
    "beta": (0, 1000),
    "max_rel": (1, 50),
}


@dataclass(frozen=True)
class Request:
    """A measure with its cutoff and options."""

    text: str
    measure: Measure
    cutoff: int | None
    relevant_from: float | None
    options: Mapping[str, float | str]

    @property
    def inputs(self) -> list[str]:
        """The names of the data that its function takes."""
        return _parameters(self.measure, keyword_only=False)


def parse_measure(text: str) -> Request:
    text = text.strip()
    match = NAME.fullmatch(text.replace(" ", "")[:200])
    if not match:
        raise InputError(
            _("%(text)s is not the name of a measure. Examples: nDCG@10, AP(rel=2), P(rel=2)@10.")
            % {"text": quoted(text)}
        )
    measure = SPELLINGS.get(re.sub("[_-]", "", match["base"]).lower())
    if measure is None:
        raise unknown_measure(match["base"], [*MEASURES, *ALIASES])
    settings = [setting.partition("=")[::2] for setting in (match["options"] or "").split(",")]
    cutoff = match["at"]
    if cutoff and measure.name == "IPrec":
        settings, cutoff = [*settings, ("recall", cutoff)], None
    if cutoff and (measure.family == "rating" or measure.name in UNCUT):
        raise InputError(
            _("%(text)s: %(name)s takes no cutoff. Remove the @%(cutoff)s.")
            % {"text": text, "name": measure.name, "cutoff": cutoff}
        )
    if cutoff and not (cutoff.isdigit() and 0 < int(cutoff) <= 10**9):
        raise InputError(
            _("%(text)s: a cutoff is a whole number from 1 to a billion, as in P@10.")
            % {"text": text}
        )
    options = {key: _option(text, measure, key, value) for key, value in settings if key or value}
    threshold = float(options.pop("rel")) if "rel" in options and has_threshold(measure) else None
    return Request(text, measure, int(cutoff) if cutoff else None, threshold, options)


def has_threshold(measure: Measure) -> bool:
    """Whether it divides grades into relevant and not."""
    return "judgements" in measure.needs and measure.name not in GRADED


def _parameters(measure: Measure, keyword_only: bool) -> list[str]:
    parameters = inspect.signature(measure.function).parameters.values()
    return [p.name for p in parameters if (p.kind is p.KEYWORD_ONLY) == keyword_only]


def _option(text: str, measure: Measure, key: str, value: str) -> float | str:
    allowed = _parameters(measure, keyword_only=True)
    if has_threshold(measure):
        allowed.append("rel")
    if key not in allowed:
        choice = (
            _("It takes: %(names)s.") % {"names": ", ".join(allowed)}
            if allowed
            else _("It takes none.")
        )
        raise InputError(
            _("%(text)s: %(name)s has no option %(key)s. %(choice)s")
            % {"text": text, "name": measure.name, "key": quoted(key), "choice": choice}
        )
    if key == "dcg":
        if value.strip("'\"") not in get_args(ranking.Gain):
            raise InputError(
                _("%(text)s: dcg is %(names)s.")
                % {"text": text, "names": " or ".join(get_args(ranking.Gain))}
            )
        return value.strip("'\"")
    try:
        number = float(value)
    except ValueError:
        number = math.nan
    low, high = BOUNDS[key]
    if not low <= number <= high:
        raise InputError(
            _("%(text)s: %(key)s must be a number from %(low)s to %(high)s.")
            % {"text": text, "key": key, "low": f"{low:,.0f}", "high": f"{high:,.0f}"}
        )
    return number


def depth_for(measures: Iterable[str]) -> int:
    """How many results to ask a system for: enough for every cutoff, and for the curves."""
    cutoffs = (parse_measure(text).cutoff or 1000 for text in measures)
    return min(max(100, *cutoffs), 10_000)
