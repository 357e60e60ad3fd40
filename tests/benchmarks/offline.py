"""Times `evaluate` against pytrec_eval, whole process, on a seeded run of 1,000 results a query.

python -m tests.benchmarks.offline [QUERIES]     (needs Linux, for each child's peak memory)
"""

import csv
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

MEASURES = ["map", "ndcg_cut_10", "P_10", "recip_rank", "recall_1000"]
PEER = """
import sys, pytrec_eval
qrels, run, *measures = sys.argv[1:]
evaluator = pytrec_eval.RelevanceEvaluator(pytrec_eval.parse_qrel(open(qrels)), measures)
scores = evaluator.evaluate(pytrec_eval.parse_run(open(run))).values()
print("measure,value")
for name in measures:
    print(name, sum(score[name] for score in scores) / len(scores), sep=",")
"""


def write_inputs(folder, queries):
    random = np.random.default_rng(0)
    with (folder / "run").open("w") as run, (folder / "qrels").open("w") as qrels:
        for query in range(queries):
            items = random.choice(8_800_000, 1020, replace=False).tolist()
            scores = np.sort(random.random(1000) * 20)[::-1].tolist()
            for rank, (item, score) in enumerate(zip(items, scores, strict=False), 1):
                run.write(f"{query} Q0 D{item} {rank} {score:.4f} run\n")
            for item in random.choice(items, 30, replace=False):
                qrels.write(f"{query} 0 D{item} {random.integers(4)}\n")
    return [folder / "qrels", folder / "run"]


def timed(arguments):
    """The scores; and wall, user and system seconds and peak megabytes."""
    start = time.perf_counter()
    with subprocess.Popen([sys.executable, *arguments], stdout=subprocess.PIPE, text=True) as child:
        scores = [float(row["value"]) for row in csv.DictReader(child.stdout)]
        usage = os.wait4(child.pid, 0)[2]
    wall = time.perf_counter() - start
    return scores, (wall, usage.ru_utime, usage.ru_stime, usage.ru_maxrss / 1024)


def main(queries=7000):
    manage = Path(__file__).parents[2] / "manage.py"
    with tempfile.TemporaryDirectory() as folder:
        files = write_inputs(Path(folder), queries)
        tools = {
            "pytrec_eval": ["-c", PEER, *files, *MEASURES],
            "seeklab": [manage, "evaluate", *files, "--format", "csv", "-m", *MEASURES],
        }
        rounds = [[timed(arguments) for arguments in tools.values()] for _ in range(3)]
    (theirs, _), (ours, _) = rounds[0]
    np.testing.assert_allclose(ours, theirs, atol=1e-9)
    print("median of 3   wall s  user s  system s  peak MB")
    for name, runs in zip(tools, zip(*rounds, strict=True), strict=True):
        wall, user, system, peak = map(statistics.median, zip(*(c for _, c in runs), strict=True))
        print(f"{name:12} {wall:7.2f} {user:7.2f} {system:9.2f} {peak:8.0f}")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
