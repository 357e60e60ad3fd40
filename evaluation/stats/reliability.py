"""Whether a scale's items agree, and whether coders do. Undefined is None."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
from scipy import stats
from statsmodels.stats.inter_rater import cohens_kappa

from evaluation.stats.design import ALPHA
from evaluation.stats.inference import is_constant
from evaluation.stats.results import Interval


@dataclass(frozen=True)
class Reliability:
    n: int
    items: int
    alpha: Interval | None


def cronbach_alpha(answers: pd.DataFrame) -> Reliability:
    """α with Feldt's interval, over the complete rows of participants × items.

    Reverse the reversed items first. In a within design, call it once for each condition.
    """
    complete = answers.dropna().to_numpy(dtype=float)
    n, k = complete.shape
    sums = complete.sum(axis=1)
    if k < 2 or is_constant(sums):
        return Reliability(n, k, None)
    alpha = k / (k - 1) * (1 - complete.var(axis=0, ddof=1).sum() / sums.var(ddof=1))
    limits = 1 - (1 - alpha) * stats.f.ppf((1 - ALPHA / 2, ALPHA / 2), n - 1, (n - 1) * (k - 1))
    return Reliability(n, k, Interval(float(alpha), *map(float, limits)))


def krippendorff_alpha(
    codes: pd.DataFrame, level: Literal["nominal", "ordinal", "interval"] = "nominal"
) -> float | None:
    """α for units × coders, with NaN where a coder skipped a unit.

    Where a unit can have several codes, score each code on its own as yes or no.
    """
    codes = codes[codes.notna().sum(axis=1) > 1]
    numbers, values = pd.factorize(codes.to_numpy().ravel(), sort=level != "nominal")
    if len(values) < 2:
        return None
    counts = (numbers.reshape(codes.shape)[:, :, None] == np.arange(len(values))).sum(axis=1)
    # The diagonal would need a correction, but has no distance and so no weight.
    coincidences = (counts / (counts.sum(axis=1, keepdims=True) - 1)).T @ counts
    totals = counts.sum(axis=0)
    if level == "nominal":
        distances = 1 - np.eye(len(values))
    else:
        places = values.astype(float) if level == "interval" else totals.cumsum() - totals / 2
        distances = np.subtract.outer(places, places) ** 2
    observed = (coincidences * distances).sum()
    return float(1 - (totals.sum() - 1) * observed / (totals @ distances @ totals))


def cohen_kappa(first: Sequence[object], second: Sequence[object]) -> float | None:
    """κ for two coders' codes of the same units, leaving out those that either skipped (None)."""
    shared = pd.DataFrame({"first": list(first), "second": list(second)}).dropna()
    numbers, values = pd.factorize(shared.to_numpy().ravel())
    if len(values) < 2:
        return None
    table = np.zeros((len(values), len(values)))
    np.add.at(table, tuple(numbers.reshape(-1, 2).T), 1)
    return float(cohens_kappa(table, return_results=False))
