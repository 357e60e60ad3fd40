"""Time `collection import` on generated documents: python -m tests.benchmarks.importing [N]."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

from tests.fixtures.installation import MANAGE


def write_documents(path, count, words=100, seed=0):
    """BEIR JSON Lines whose words follow Zipf's law."""
    generator = np.random.default_rng(seed)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = np.array(["".join(generator.choice(letters, 3 + n % 6)) for n in range(50_000)])
    shares = np.cumsum(1 / np.arange(1, len(vocabulary) + 1))
    with path.open("w") as out:
        for number in range(count):
            drawn = vocabulary[shares.searchsorted(generator.random(words) * shares[-1])].tolist()
            title, text = " ".join(drawn[:6]), " ".join(drawn[6:])
            print(json.dumps({"_id": f"d{number}", "title": title, "text": text}), file=out)


def main(count=200_000):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "corpus.jsonl")
        write_documents(path, count)
        environment = os.environ | {"SEEKLAB_DATA": f"{folder}/data"}
        subprocess.run([*MANAGE, "collection", "list"], env=environment, check=True)
        before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
        command = [*MANAGE, "collection", "import", str(path), "--name", "generated"]
        subprocess.run(command, env=environment, check=True)
        seconds, used = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
        processor = used.ru_utime + used.ru_stime - before.ru_utime - before.ru_stime
        print(f"{seconds:.1f} s, {processor:.1f} s of processor, peak {used.ru_maxrss // 1024} MB")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
