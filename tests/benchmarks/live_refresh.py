"""A live dashboard's refresh, by a worker of `serve`."""

from tests.benchmarks.measuring import PeakMemory, say


def main(bench):
    site, slug = bench.large, bench.experiment
    with site.serving(), PeakMemory(site.process.pid) as memory:
        done = site.call("refresh", slug)
    say(
        f"dashboard refresh, {done['events']:,} events",
        f"{done['seconds']:.1f} s; {memory}",
        "under 30 s, and 1 GB for the workers",
        done["seconds"] < 30 and memory.shares["worker"] < 1024,
    )
