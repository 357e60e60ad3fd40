import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from evaluation.offline import evaluate
from evaluation.offline.report import build_report, compare_collections

pytestmark = pytest.mark.filterwarnings("ignore::evaluation.offline.Notice")


@pytest.fixture(scope="module")
def reference(shared_data):
    """Runs whose CG and MAE for each topic are the reference scores, and R's results for them."""
    scores = pd.read_csv(shared_data / "statistics/runs.csv", index_col="topic")
    expected = json.loads((shared_data / "statistics/expected.json").read_text())["offline"]
    runs = {run: {q: {run: 2 * s} for q, s in scores[run].items()} for run in scores}
    result = evaluate(scores.to_dict("index"), runs, ["CG", "MAE", "Entropy"])
    return scores, expected["contrasts"], result


def test_differences_from_a_baseline_match_r(reference):
    scores, expected, result = reference
    report = build_report(result, baseline="A")
    found = {f"{d.b}-{d.a}": d for d in report.differences if d.measure == "CG"}
    assert list(found) == list(expected)
    for name, d in found.items():
        assert (d.estimate, d.p, d.p_holm) == approx(
            [expected[name][k] for k in ("estimate", "p", "p_holm")]
        )
        gaps = scores[d.b] - scores["A"]
        assert (d.wins, d.losses) == ((gaps > 0).sum(), (gaps < 0).sum())
        assert next(iter(d.per_query)) == str(gaps.idxmax())


def test_marks_are_corrected_and_follow_the_better_direction(reference):
    table = build_report(reference[2], baseline="A").table
    assert [table[run]["CG"].beats for run in "ABCD"] == [(), (), (), ("A",)]
    assert [table[run]["MAE"].beats for run in "ABCD"] == [("D",), (), (), ()]


def test_the_randomisation_test_can_give_the_marks(reference):
    _, expected, result = reference
    last = build_report(result, baseline="A", test="randomisation").differences[2]
    assert last.p_holm == approx(3 * expected["D-A"]["p_randomisation"])


def test_intervals_and_agreement(reference):
    scores, _, result = reference
    report = build_report(result)
    mean = report.table["B"]["CG"].mean
    assert (mean.ci_low, mean.ci_high) == approx(
        stats.ttest_1samp(scores["B"], 0).confidence_interval()
    )
    assert report.table["B"]["Entropy"].mean.ci_low is None
    assert [a.tau for a in report.agreement] == [approx(-1), None, None]
    assert len(report.differences) == 12


def test_an_undefined_value_is_left_out_of_a_test():
    judgements = {q: {"a": 1, "b": 0} for q in "stuvwxy"} | {"z": {"a": 1}}
    runs = {"good": dict.fromkeys(judgements, ("a", "b")), "bad": dict.fromkeys(judgements, ("b",))}
    report = build_report(evaluate(judgements, runs, "AUC"))
    (difference,) = report.differences
    assert (difference.estimate, difference.losses, difference.p) == (-1, 7, None)


def test_unjudged_share_and_curves_of_a_small_run():
    judgements = {"q": {"a": 1, **dict.fromkeys("bcdefg", 0)}}
    report = build_report(evaluate(judgements, {"q": list("bxay")}))
    assert report.unjudged["run"][10] == 0.5
    assert report.suggested_curve == "precision_recall"
    roc = report.curves["run"].roc
    assert np.trapezoid(roc.y, roc.x) == approx(5 / 6, abs=0.01)
    assert report.table["run"]["RR"].mean.ci_low is None


def test_standing_across_collections():
    runs = {"x": {"q": list("abc")}, "y": {"q": list("bac")}, "z": {"q": list("cba")}}
    results = {item: evaluate({"q": [item]}, runs, "RR") for item in "ab"}
    across = compare_collections(results, "RR")
    assert across.standings["x"].ranks == {"a": 1, "b": 2.5}
    assert (across.standings["x"].mean_rank, across.standings["x"].spread) == (1.75, 1.5)
    assert across.agreement[0].tau == approx(0)


def test_measures_that_are_never_defined_give_no_numbers():
    judgements = {query: {"a": 1} for query in "stuvwxy"}
    run = {query: {"b": 1.0} for query in judgements}
    report = build_report(evaluate(judgements, [run, run], ["AUC", "MAE", "pooled_recall"]))
    assert [cell.mean for cell in report.table["run 1"].values()] == [None] * 3
    assert {(d.estimate, d.p, d.better) for d in report.differences} == {(None, None, None)}
    assert {agreement.tau for agreement in report.agreement} == {None}


def test_a_run_with_few_predictions_is_not_tested():
    judgements = {query: {"a": 3} for query in "stuvwxy"}
    runs = {"full": {q: {"a": n} for n, q in enumerate(judgements)}, "sparse": {"s": {"a": 3}}}
    (difference,) = build_report(evaluate(judgements, runs, "MAE")).differences
    assert (difference.p, difference.withheld.code) == (None, "too_few_topics")
