"""A crowd that searches at a human pace, while the workers analyse another study."""

import asyncio
import random
import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle

from tests.benchmarks.inputs import Language
from tests.benchmarks.measuring import PeakMemory, latencies, percentile_ms, say
from tests.benchmarks.serving import enrol, send_events, session

PACE, SECONDS = 3, 45
HIT = re.compile(r'<li class="hit" data-item="([^"]+)"')


class Searcher:
    """Searches, opens a result and marks it, over and over. Each action's events follow it."""

    def __init__(self, http, person, language, times):
        self.http, self.person, self.language, self.times = http, person, language, times
        self.sequence, self.outbox, self.start = 0, [], time.monotonic()

    def log(self, kind, **details):
        self.sequence += 1
        elapsed = round((time.monotonic() - self.start) * 1000)
        place = {"page": 1, "sequence": self.sequence, "t": elapsed}
        self.outbox.append(place | {"kind": kind} | details)

    async def timed(self, name, request):
        start = time.perf_counter()
        result = await request
        self.times[name].append(time.perf_counter() - start)
        return result

    async def fetch(self, method, path, **options):
        async with self.http.request(method, self.person["address"] + path, **options) as reply:
            return await reply.json()

    async def search(self):
        hits = []
        while not hits:
            self.log("request")
            wish = {"trial": 1, "page": 1, "sequence": self.sequence, "cause": "query"}
            wish["query"] = self.language.query()
            reply = await self.timed("lists", self.fetch("POST", "lists", data=wish))
            (listing,), hits = reply["listings"], HIT.findall(reply["html"])
        self.log("painted", listing=listing, value=50)
        for item in hits[:5]:
            self.log("seen", listing=listing, item=item)
        self.chosen = {"listing": listing, "item": random.choice(hits)}

    async def open(self):
        self.log("open", **self.chosen)
        wish = {"trial": 1, "item": self.chosen["item"]}
        assert "html" in await self.timed("items", self.fetch("GET", "item", params=wish))

    async def mark(self):
        self.log("mark", value=1, **self.chosen)
        self.log("close", value=PACE * 1000, **self.chosen)

    async def work(self, until):
        # They arrive over one whole cycle, so that they do not all search in the same seconds.
        due = time.time() + random.uniform(0, 3 * PACE)
        for action in cycle([self.search, self.open, self.mark]):
            if due > until:
                break
            await asyncio.sleep(due - time.time())
            await action()
            await self.timed("events", send_events(self.http, self.person, self.outbox))
            self.outbox = []
            due += random.uniform(PACE - 1, PACE + 1)
        return self.sequence


async def crowd(bench, link, slug, times):
    language = Language(bench.seed)
    async with session() as http:
        searchers = [
            Searcher(http, await enrol(http, link), language, times)
            for _ in range(bench.size(1_000))
        ]
        until = time.time() + SECONDS
        with ThreadPoolExecutor() as pool:
            analysing = pool.submit(bench.large.call, "analyse_until", slug, until)
            events = await asyncio.gather(*(searcher.work(until) for searcher in searchers))
            analysing.result()
    return len(searchers), sum(events)


def main(bench):
    random.seed(bench.seed)
    site, link, slug, times = (
        bench.large,
        bench.search_study,
        bench.finished_study,
        defaultdict(list),
    )
    before = site.call("stored_by", link)
    with site.serving(), PeakMemory(site.process.pid) as memory:
        people, events = asyncio.run(crowd(bench, site.url + link, slug, times))
    after = site.call("stored_by", link)
    stored = [after[name] - before[name] for name in ("events", "lists")]
    assert stored == [events, len(times["lists"])], "stored != acknowledged"
    everything = [seconds for kind in times.values() for seconds in kind]
    say(
        f"{people:,} participants, an action every {PACE} s",
        f"no error in {len(everything):,} requests; {latencies(everything)}; {memory}",
        "95th percentile under 100 ms",
        percentile_ms(everything, 95) < 100,
    )
    for name, seconds in times.items():
        say(f"  {name}", latencies(seconds))
