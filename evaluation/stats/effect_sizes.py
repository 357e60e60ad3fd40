"""Standardised differences b − a of participants' means, with noncentral t intervals."""

import numpy as np
from scipy import optimize, special

from evaluation.stats.design import ALPHA
from evaluation.stats.inference import one_sample, welch
from evaluation.stats.results import Interval, TTest, defined


def between_size(a: np.ndarray, b: np.ndarray) -> Interval | None:
    """Hedges' g, over the average of the two variances."""
    return _hedges(_difference(welch(a, b)), a, b)


def within_sizes(a: np.ndarray, b: np.ndarray) -> tuple[Interval | None, Interval | None]:
    """g_av, which compares with between designs, and d_z, which plans the next within design."""
    test = one_sample(b - a)
    difference = _difference(test)
    if difference is None:
        return None, None
    return _hedges(difference, a, b), _scaled(difference[0], 1 / (b - a).std(ddof=1))


def _hedges(
    difference: tuple[np.ndarray, float] | None, a: np.ndarray, b: np.ndarray
) -> Interval | None:
    if difference is None:
        return None
    values, df = difference
    correction = np.exp(special.gammaln(df / 2) - special.gammaln((df - 1) / 2)) / np.sqrt(df / 2)
    return _scaled(values, correction / np.sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2))


def _scaled(values: np.ndarray, factor: float) -> Interval:
    value, low, high = values * factor
    return Interval(float(value), defined(low), defined(high))


def _difference(test: TTest) -> tuple[np.ndarray, float] | None:
    """The difference with its noncentral limits, and its degrees of freedom."""
    if test.t is None or test.df is None:
        return None
    limits = [_noncentrality(test.t, test.df, share) for share in (1 - ALPHA / 2, ALPHA / 2)]
    return np.array([test.t, *limits]) * test.se, test.df


def _noncentrality(t: float, df: float, share: float) -> float:
    """The λ at which `share` of the noncentral t distribution lies below t."""
    if abs(t) > 1e4:  # Beyond what SciPy's noncentral t can evaluate.
        return np.nan
    # SciPy gives NaN far out in the tails, so the bracket stays near the normal approximation.
    spread = np.sqrt(1 + t * t / (2 * df))
    guess = t - special.ndtri(share) * spread
    return optimize.brentq(
        lambda shift: special.nctdtr(df, shift, t) - share, guess - spread, guess + spread
    )
