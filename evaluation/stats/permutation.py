"""Tests by relabelling, for measures that belong to a whole condition, such as coverage."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import combinations, islice, product

import numpy as np
import pandas as pd
from scipy import sparse

from evaluation.stats.inference import too_few
from evaluation.stats.messages import Message

ENUMERATE_UP_TO = 65_536
DRAWS = 9_999
TIE = 1e-9
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Permutation:
    """The metric in a and b, over the `n_a` and `n_b` participants on which it depends."""

    a: str
    b: str
    n_a: int
    n_b: int
    value_a: float | None = None
    value_b: float | None = None
    p: float | None = None
    relabellings: int = 0
    exact: bool = False
    seed: int = 0
    withheld: Message | None = None


def permutation_test(
    exposures: pd.DataFrame,
    metric: Callable[[np.ndarray], float],
    catalogue_size: int,
    a: str,
    b: str,
    *,
    paired: bool,
    seed: int = 0,
) -> Permutation:
    """Test metric(b) − metric(a), moving whole participants between the conditions. Slow.

    `exposures` has `participant`, `condition` and `item`, with a row for each time that an item
    was shown. `metric` gets one count for each item of the catalogue, in no particular order.
    If `paired`, only participants with both conditions count, and each swaps their own two.
    """
    rows = exposures[exposures["condition"].isin([a, b])]
    if paired:
        rows = rows[rows.groupby("participant")["condition"].transform("nunique") == 2]
    # Sorted, so that a seed gives the same p whatever order the rows came in.
    participants, names = pd.factorize(rows["participant"], sort=True)
    items, shown = pd.factorize(rows["item"])
    in_b = (rows["condition"] == b).to_numpy()
    shape = (len(names), len(shown))
    of_a, of_b = (
        sparse.csr_array((np.ones(side.sum()), (participants[side], items[side])), shape)
        for side in (~in_b, in_b)
    )
    n_a, n_b = (len(np.unique(participants[side])) for side in (~in_b, in_b))
    if not n_a or not n_b:
        return Permutation(a, b, n_a, n_b, withheld=too_few(0, paired))

    def measured(counts: np.ndarray) -> float:
        catalogue = np.zeros(max(catalogue_size, len(counts)))
        catalogue[: len(counts)] = counts
        return float(metric(catalogue))

    value_a, value_b = measured(of_a.sum(axis=0)), measured(of_b.sum(axis=0))
    if reason := too_few(min(n_a, n_b), paired):
        return Permutation(a, b, n_a, n_b, value_a, value_b, withheld=reason)

    # A relabelling marks participants: those who swap (paired), or those who make up b.
    total = (of_a + of_b).sum(axis=0)
    unmarked, change = (of_b.sum(axis=0), of_a - of_b) if paired else (0, of_a + of_b)
    exact, marks = relabellings(len(names), None if paired else n_b, seed, max(shape))
    differences = np.array(
        [
            measured(counts) - measured(total - counts)
            for batch in marks
            for counts in np.ascontiguousarray(unmarked + batch @ change)
        ]
    )
    if not np.isfinite([*differences, value_a, value_b]).all():
        return Permutation(a, b, n_a, n_b, withheld=Message("no_variance"))
    excess = differences - (value_b - value_a)
    p = min(1.0, 2 * min(tail(excess >= -TIE, exact), tail(excess <= TIE, exact)))
    return Permutation(a, b, n_a, n_b, value_a, value_b, p, len(differences), exact, seed)


def relabellings(
    n: int, marked: int | None, seed: int, width: int
) -> tuple[bool, Iterator[np.ndarray]]:
    """Batches of rows that mark `marked` of n units (None: any number), and whether that is all.

    Batches are sized so that `width` numbers for each row stay small in memory.
    """
    size = max(1, BATCH_CELLS // width)
    exact = (2**n if marked is None else math.comb(n, marked)) <= ENUMERATE_UP_TO
    rng = np.random.default_rng(seed)
    rows: Iterator[object]
    if marked is None:
        rows = product((0, 1), repeat=n) if exact else (rng.random(n) < 0.5 for _ in range(DRAWS))
    elif exact:
        rows = (np.bincount(chosen, minlength=n) for chosen in combinations(range(n), marked))
    else:
        rows = (rng.permutation(n) < marked for _ in range(DRAWS))
    return exact, (np.array(batch, float) for batch in iter(lambda: list(islice(rows, size)), []))


def tail(hits: np.ndarray, exact: bool) -> float:
    """Random draws count the observed labelling once more, so that p is never 0."""
    return float(hits.mean() if exact else (1 + hits.sum()) / (1 + len(hits)))
