"""Page cycles and events against oTree, and 300 enrolments at once."""

import asyncio
import json
import os
import random
import re
import secrets
import statistics
import time
from collections import Counter

import aiohttp

from tests.benchmarks.measuring import PeakMemory, latencies, say
from tests.benchmarks.otree import OTree
from tests.fixtures.installation import Installation

PEOPLE, ROUNDS = 200, 3
STAMP = re.compile(r'name="step" value="(\d+)"><input type="hidden" name="page" value="(\d+)"')
STUDY = """
from tests.fixtures.studies import make_study
pages = [{"questions": [{"key": f"p{page}q{n}"} for n in range(10)]} for page in range(40)]
print(make_study(%s).entry_path)
"""


def session():
    connector = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


class SeekLab(Installation):
    name = "SeekLab"

    def prepare(self, work, people):
        design = "questionnaires=pages" if work == "pages" else '[{"name": "a"}], ["task"]'
        return [self.python(STUDY % design)] * people

    async def start(self, http, link):
        consent = {"visit": secrets.token_hex(16), "agree": "on"}
        async with http.post(self.url + link, data=consent) as page:
            assert page.status == 200
            return {"address": str(page.url), "html": await page.text()}

    async def cycle(self, http, person, answers):
        step, number = STAMP.search(person["html"]).groups()
        fields = {f"q:p{step}q{n}": answer for n, answer in enumerate(answers)}
        stamp = {"step": step, "page": number, "sequence": 1, "t": 900}
        async with http.post(person["address"], data=stamp | fields) as page:
            person["html"] = await page.text()
            assert page.status == 200 and page.history

    async def open_log(self, http, person):
        pass

    async def log(self, http, person, first, size):
        events = [
            {"page": 1, "sequence": n, "kind": "scroll", "t": n, "value": 0.5}
            for n in range(first, first + size)
        ]
        body = json.dumps({"events": events})
        async with http.post(person["address"] + "events", data=body) as reply:
            assert (await reply.json())["refused"] == []

    def stored(self, work):
        count = {
            "pages": "Answer.objects.count() // 10",
            "live": "Event.objects.filter(kind='scroll').count()",
        }
        return int(self.python(f"from studies.models import *; print({count[work]})"))


async def drive(tool, work, size, repeats):
    """Things done a second, and each request's time, with no pause to think."""
    times, links = [], tool.prepare(work, PEOPLE)

    async def one(person):
        for repeat in range(repeats):
            start = time.perf_counter()
            if work == "pages":
                await tool.cycle(http, person, random.choices("12345", k=10))
            else:
                await tool.log(http, person, 1 + repeat * size, size)
            times.append(time.perf_counter() - start)

    async with session() as http:
        people = [await tool.start(http, link) for link in links]
        for person in people if work == "live" else []:
            await tool.open_log(http, person)
        start = time.perf_counter()
        await asyncio.gather(*map(one, people))
        return len(times) * size / (time.perf_counter() - start), times


def compare(tools, label, work, size, repeats):
    runs, memory = {tool: [] for tool in tools}, {}
    for _ in range(ROUNDS):
        for tool in tools:
            before = tool.stored(work)
            with PeakMemory(tool.process.pid) as memory[tool]:
                runs[tool].append(asyncio.run(drive(tool, work, size, repeats)))
            assert tool.stored(work) - before == PEOPLE * repeats * size, "stored != acknowledged"
    rates = [statistics.median(rate for rate, _ in runs[tool]) for tool in tools]
    for tool, rate in zip(tools, rates, strict=True):
        times = [seconds for _, run in runs[tool] for seconds in run]
        figures = f"{rate:,.0f} a second; {latencies(times)}; {memory[tool].megabytes:.0f} MB"
        say(f"{label}, {tool.name}", figures)
    if len(rates) == 2:
        say(f"{label}, ratio", f"{rates[0] / rates[1]:.1f}x")


def enrol_at_once(site, people=300):
    conditions = '[{"name": n} for n in "abc"], ["s", "t"], pages, design="between"'
    link = site.python(STUDY % conditions)

    async def arrive(http):
        start = time.perf_counter()
        await site.start(http, link)
        return time.perf_counter() - start

    async def everyone():
        async with session() as http:
            return await asyncio.gather(*(arrive(http) for _ in range(people)))

    times = asyncio.run(everyone())
    cells = "Study.objects.latest('pk').participants.values_list('cell', flat=True)"
    filled = Counter(site.python(f"from studies.models import *; print(*{cells})").split())
    assert sorted(filled.values()) == [people // 6] * 6
    say(f"{people} enrolments at once", f"no error, cells equal; all in {max(times):.1f} s")


def main(folder):
    tools = [SeekLab(folder / "seeklab")]
    with tools[0].serving():
        if not os.environ.get("OTREE"):
            say("oTree", "left out: OTREE does not name its command")
            measure(tools)
        else:
            with OTree(folder).serving() as peer:
                measure([*tools, peer])
        enrol_at_once(tools[0])


def measure(tools):
    compare(tools, "page cycles", "pages", 1, 8)
    compare(tools, "events, 1 a request", "live", 1, 20)
    compare(tools, "events, 20 a request", "live", 20, 15)
