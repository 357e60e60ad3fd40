"""Precision-recall and ROC curves, for one query and averaged over all."""

from typing import NamedTuple

import numpy as np

from evaluation.measures.averaging import Floats
from evaluation.measures.judged_lists import JudgedLists
from evaluation.measures.ranking import interpolated_precision


class Curve(NamedTuple):
    x: Floats
    y: Floats


def precision_recall_curve(judged: JudgedLists) -> Curve:
    """Mean recall (x) and precision (y) at each rank that holds a relevant item for some query."""
    ranks, step = np.unique(judged.rank[judged.is_relevant], return_inverse=True)
    shares = 1 / judged.relevant[judged.query[judged.is_relevant]]
    recall, hits = np.bincount(step, shares).cumsum(), np.bincount(step).cumsum()
    return Curve(recall / len(judged), hits / ranks / len(judged))


def eleven_point_curve(judged: JudgedLists) -> Curve:
    """Mean interpolated precision (y) at recall 0, 0.1, ..., 1 (x)."""
    levels = np.arange(11) / 10
    return Curve(
        levels, np.array([interpolated_precision(judged, recall=x).mean() for x in levels])
    )


def roc_curves(judged: JudgedLists) -> list[Curve]:
    """False (x) and true (y) positive rates over the judged items of each query with both kinds.

    Tied items make one diagonal step, so the area under each curve is the query's AUC.
    """
    others = judged.count_judgements(judged.judged_grade < judged.relevant_from)
    bounds = np.searchsorted(judged.query, range(len(judged) + 1))
    curves = []
    for query in np.flatnonzero(judged.relevant * others):
        results = slice(bounds[query], bounds[query + 1])
        hit = judged.is_relevant[results]
        ends_tie = np.diff(judged.midrank[results], append=np.inf) > 0
        false = np.cumsum(~hit)[ends_tie] / others[query]
        true = np.cumsum(hit)[ends_tie] / judged.relevant[query]
        curves.append(Curve(np.r_[0, false, 1], np.r_[0, true, 1]))
    return curves


def mean_roc_curve(judged: JudgedLists) -> Curve:
    """The queries' mean true positive rate at false positive rates 0, 0.01, ..., 1."""
    rates = np.arange(101) / 100
    heights = [np.interp(rates, *curve) for curve in roc_curves(judged)]
    return Curve(rates, np.mean(heights, axis=0)) if heights else Curve(rates[:0], rates[:0])
