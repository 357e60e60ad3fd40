"""`collection import`, whole command, against the time that bm25s takes only to index."""

import json
import statistics
import sys

from tests.benchmarks.inputs import Language, write_documents
from tests.benchmarks.measuring import median_cost, say, timed

PEER = """
import json, sys, time, bm25s, Stemmer
rows = [json.loads(line) for line in open(sys.argv[1])]
texts = [row["title"] + " " + row["text"] for row in rows]
options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
start, index = time.perf_counter(), bm25s.BM25()
index.index(bm25s.tokenize(texts, **options), show_progress=False)
seconds = time.perf_counter() - start
scores = index.get_scores(bm25s.tokenize(sys.argv[2], return_ids=False, **options)[0])
print(json.dumps([seconds, [rows[n]["_id"] for n in scores.nonzero()[0]]]))
"""
FLAT = 1.25


def imported(site, path, count):
    site.run("collection", "list")
    _, cost = site.timed("collection", "import", path, "--name", "documents")
    assert f"documents,{count}" in site.run("collection", "list", "--format", "csv").stdout
    return cost


def main(bench):
    count, word = bench.size(200_000), Language(bench.seed).vocabulary[5_000]
    topics = bench.folder / "rare-word.tsv"
    topics.write_text(f"1\t{word}\n")
    ours, theirs, indexing = [], [], []
    for number in range(bench.rounds):
        site = bench.site(f"import-{number}")
        ours.append(imported(site, bench.documents, count))
        printed, cost = timed([sys.executable, "-c", PEER, bench.documents, word])
        seconds, found = json.loads(printed)
        theirs.append(cost)
        indexing.append(seconds)
    run = site.run("collection", "run", "documents", topics).stdout.splitlines()
    assert found and {line.split()[2] for line in run} == set(found), "different documents found"
    cost, seconds = median_cost(ours), statistics.median(indexing)
    say(f"index {count:,} documents, bm25s", f"{seconds:.2f} s; whole: {median_cost(theirs)}")
    say("import and index them, SeekLab", cost, "under 500 MB", cost.megabytes < 500)
    say("ratio", f"{seconds / cost.seconds:.1f}x", "1x", cost.seconds <= seconds)

    longer = write_documents(bench.folder / "longer.jsonl", 3 * count, bench.seed)
    more = imported(bench.site("import-longer"), longer, 3 * count)
    flat = more.megabytes < min(FLAT * cost.megabytes, 500)
    say(f"import {3 * count:,} documents", more, f"flat memory (under {FLAT}x)", flat)
