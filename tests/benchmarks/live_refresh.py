"""A dashboard refresh on 5 million events: python -m tests.benchmarks.live_refresh [VISITORS]"""

import sys
import tempfile
from pathlib import Path

from tests.fixtures.installation import Installation

FILL = "from evaluation.online.demo import *; make_demo_experiment(visitors={})"
REFRESH = """
import resource, time
start = time.perf_counter()
from evaluation.online.analysis import analyse
from studies.models import Experiment
analyse(Experiment.objects.get())
seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_SELF)
events = Experiment.objects.get().analysis.findings["events"]
print(f"{events:,} events: {seconds:.1f} s, {time.process_time():.1f} s of CPU", end=", ")
print(f"{usage.ru_maxrss / 1024:.0f} MB")
"""

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        site = Installation(Path(folder) / "data")
        site.python(FILL.format(int(sys.argv[1]) if sys.argv[1:] else 410_000))
        print(site.python(REFRESH))
