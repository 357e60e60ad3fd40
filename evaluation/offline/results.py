"""What `evaluate` returns."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from evaluation.measures.averaging import Floats, Micro, divide
from evaluation.measures.judged_lists import JudgedLists
from evaluation.measures.registry import Measure
from evaluation.offline.notices import Notice
from evaluation.offline.splits import Leakage

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class Score:
    """One run on one measure. NaN is undefined, and a measure of the whole run has no arrays."""

    overall: float
    per_query: Floats | None = None
    # What intervals and tests use. It differs from `per_query` only for a micro average.
    sample: Floats | None = None

    @classmethod
    def of(cls, result: Floats | Micro) -> Self:
        if isinstance(result, Micro):
            return cls(result.overall, result.per_query, result.linearised)
        if not np.ndim(result):
            return cls(float(result))
        return cls(float(divide(np.nansum(result), (~np.isnan(result)).sum())), result, result)


class Row(NamedTuple):
    run: str
    query: str
    measure: str
    value: float | None
    reason: str  # why there is no value


@dataclass(frozen=True, repr=False)
class Evaluation:
    queries: list[str]  # the judged queries, in the order of every array
    measures: dict[str, Measure]  # by the name that was asked for
    scores: dict[str, dict[str, Score]]  # by run, then by measure
    judged: dict[str, JudgedLists]  # by run
    notices: list[Notice]
    leakage: Leakage | None  # None without training data

    def __repr__(self) -> str:
        return f"<Evaluation over {len(self.queries)} queries: {self.means}>"

    @property
    def means(self) -> dict[str, dict[str, float]]:
        """`{run: {measure: value}}`."""
        return {
            run: {name: score.overall for name, score in scores.items()}
            for run, scores in self.scores.items()
        }

    def rows(self, per_query: bool = False) -> Iterator[Row]:
        """The long table. The query `all` is the value for the whole run."""
        for run, scores in self.scores.items():
            for name, score in scores.items():
                values = [("all", score.overall)]
                if per_query and score.per_query is not None:
                    values[:0] = zip(self.queries, score.per_query.tolist(), strict=True)
                for query, value in values:
                    if math.isnan(value):
                        yield Row(run, query, name, None, self.measures[name].undefined)
                    else:
                        yield Row(run, query, name, value, "")

    def frame(self, per_query: bool = False) -> "pd.DataFrame":
        import pandas as pd

        return pd.DataFrame(self.rows(per_query)).astype({"value": float})
