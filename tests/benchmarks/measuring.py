"""What the benchmarks share: peak memory of a process tree, percentiles and result lines."""

import contextlib
import statistics
import threading

import psutil


class PeakMemory:
    """The largest total, in MB, that a process and its descendants held during the block."""

    def __init__(self, pid):
        self.root, self.megabytes, self.done = psutil.Process(pid), 0, threading.Event()

    def watch(self):
        while not self.done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                tree = [self.root, *self.root.children(recursive=True)]
                held = sum(process.memory_info().rss for process in tree)
                self.megabytes = max(self.megabytes, held / 2**20)

    def __enter__(self):
        threading.Thread(target=self.watch, daemon=True).start()
        return self

    def __exit__(self, *error):
        self.done.set()


def latencies(seconds):
    cuts = statistics.quantiles(seconds, n=100)
    return f"median {cuts[49] * 1000:.0f} ms, 95th percentile {cuts[94] * 1000:.0f} ms"


def say(work, result):
    print(f"{work:<46} {result}", flush=True)
