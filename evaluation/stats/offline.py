"""Comparing runs on the same judged topics, and comparing two orderings of systems."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import stats

from evaluation.stats.design import MIN_PARTICIPANTS, Design
from evaluation.stats.inference import holm, one_sample
from evaluation.stats.messages import Message
from evaluation.stats.permutation import TIE, relabellings, tail
from evaluation.stats.results import TTest, defined

MIN_TOPICS = MIN_PARTICIPANTS


@dataclass(frozen=True)
class RunContrast:
    """b − a by the paired t test. `p_randomisation` is an unadjusted check on it."""

    a: str
    b: str
    topics: int
    test: TTest
    p_holm: float | None
    p_randomisation: float | None
    seed: int


def compare_runs(
    scores: pd.DataFrame, baseline: str | None = None, seed: int = 0, *, randomise: bool = True
) -> tuple[RunContrast, ...]:
    """All pairs of runs (columns), or each against a baseline, over judged topics (rows).

    A topic that is missing from a run (NaN) scores 0. The randomisation test is the slow part.
    """
    scores = scores.fillna(0)
    pairs = Design.within(list(scores.columns), control=baseline).pairs
    if not pairs:
        return ()
    differences = np.column_stack([scores[b] - scores[a] for a, b in pairs]).astype(float)
    # A test is blind to scale, so it would find rounding error significant one time in twenty.
    differences[np.abs(differences) <= TIE] = 0
    tests = [_paired(column) for column in differences.T]
    adjusted = holm([test.p for test in tests])
    checks = _randomisation(differences, seed) if randomise else [None] * len(pairs)
    return tuple(
        RunContrast(a, b, len(scores), test, p_holm, None if test.withheld else check, seed)
        for (a, b), test, p_holm, check in zip(pairs, tests, adjusted, checks, strict=True)
    )


def kendall_tau(x: Sequence[float], y: Sequence[float]) -> float | None:
    """Kendall's τb between two sets of scores for the same systems."""
    return defined(stats.kendalltau(x, y).statistic) if len(x) > 1 else None


def _paired(differences: np.ndarray) -> TTest:
    n = len(differences)
    if n >= MIN_TOPICS:
        test = one_sample(differences)
        return TTest(test.estimate, withheld=Message("same_difference")) if test.withheld else test
    reason = Message("too_few_topics", {"n": n, "minimum": MIN_TOPICS})
    return TTest(float(differences.mean()) if n else None, withheld=reason)


def _randomisation(differences: np.ndarray, seed: int) -> list[float]:
    """Flip the signs of each column's differences, topic by topic."""
    exact, flips = relabellings(len(differences), None, seed, max(differences.shape))
    observed = np.abs(differences.sum(axis=0)) - TIE
    hits = np.vstack([np.abs((1 - 2 * batch) @ differences) >= observed for batch in flips])
    return [tail(column, exact) for column in hits.T]
