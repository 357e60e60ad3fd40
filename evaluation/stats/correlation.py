"""Whether a logged measure goes with a rating, within participants and between them.

Pooling all rows into one r would mix the two, and count each participant many times.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import stats

from evaluation.stats.inference import is_constant, too_few
from evaluation.stats.messages import Message
from evaluation.stats.results import Interval, TTest
from evaluation.stats.robust import Fit, centred


@dataclass(frozen=True)
class Within:
    """Over the `n` participants with two or more rows. The p of `slope` is that of r."""

    n: int
    r: float | None
    slope: TTest


@dataclass(frozen=True)
class Between:
    """Pearson's r of `n` participants' means."""

    n: int
    r: Interval | None = None
    p: float | None = None
    withheld: Message | None = None


@dataclass(frozen=True)
class Correlation:
    """`within` is None if nobody has two rows. The p-values are unadjusted."""

    within: Within | None
    between: Between


def correlate(participants: ArrayLike, measure: ArrayLike, rating: ArrayLike) -> Correlation:
    """Correlate two columns of trials, leaving out rows in which either is undefined."""
    values = np.column_stack([np.asarray(column, dtype=float) for column in (measure, rating)])
    known = np.isfinite(values).all(axis=1)
    codes, values = pd.factorize(np.asarray(participants)[known])[0], values[known]
    counts = np.bincount(codes)
    x, y = (np.bincount(codes, column) / counts for column in values.T)
    repeated = int((counts > 1).sum())
    return Correlation(_within(codes, values, repeated) if repeated else None, _between(x, y))


def _within(codes: np.ndarray, values: np.ndarray, n: int) -> Within:
    deviations = centred(values, codes)
    if (np.abs(deviations).max(axis=0) <= 1e-12 * np.abs(values).max(axis=0)).any():
        return Within(n, None, TTest(withheld=Message("constant_within")))
    fit = Fit(values[:, 1], codes, {"measure": values[:, :1]}, absorb=True)
    slope = fit.t_test(fit.select("measure"), too_few(n))
    return Within(n, float(np.corrcoef(deviations.T)[0, 1]), slope)


def _between(x: np.ndarray, y: np.ndarray) -> Between:
    if reason := too_few(len(x)):
        return Between(len(x), withheld=reason)
    if is_constant(x) or is_constant(y):
        return Between(len(x), withheld=Message("constant"))
    test = stats.pearsonr(x, y)
    r = Interval(float(test.statistic), *map(float, test.confidence_interval()))
    return Between(len(x), r, float(test.pvalue))
