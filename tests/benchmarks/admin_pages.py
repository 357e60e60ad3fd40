"""Every admin page that a link leads to, on the large installation."""

import re
import statistics
import time
from urllib.parse import parse_qsl, urljoin, urlsplit

import httpx
from lxml import html

from tests.benchmarks.measuring import say

LIMIT_MS, SHOWN = 300, 10


def kind_of(address):
    """Pages count as one if they differ only in a row below the study, or in a page number."""
    parts = urlsplit(address)
    first, *others = re.split(r"(?<=\d)/", parts.path)
    query = [pair if pair[0] == "kind" else pair[0] for pair in parse_qsl(parts.query)]
    return first, re.sub(r"\d+", "N", "/".join(others)), frozenset(query) - {"_changelist_filters"}


def sign_in(client, password):
    client.get("/admin/login/")
    form = {"username": "admin", "password": password, "next": "/admin/"}
    client.post("/admin/login/", data=form | {"csrfmiddlewaretoken": client.cookies["csrftoken"]})


def crawl(client):
    """{address: the milliseconds of each of four visits}"""
    waiting, seen, times = ["/admin/"], set(), {}
    while waiting:
        address = waiting.pop(0)
        if kind_of(address) in seen or not address.startswith("/admin/") or "/files/" in address:
            continue
        seen.add(kind_of(address))
        for _ in range(4):
            start = time.perf_counter()
            reply = client.get(address)
            times.setdefault(address, []).append((time.perf_counter() - start) * 1000)
        assert reply.status_code == 200 and "login" not in reply.url.path, (address, reply)
        if "html" in reply.headers["Content-Type"]:
            here = reply.url.raw_path.decode()
            links = html.fromstring(reply.text).xpath("//a/@href | //@hx-get")
            waiting += [urljoin(here, link).partition("#")[0] for link in links]
    return times


def main(bench):
    site = bench.large
    _, study, experiment = bench.search_study, bench.finished_study, bench.experiment
    with site.serving():
        site.call("analyse_the_rest", study, experiment)
        with httpx.Client(base_url=site.url, follow_redirects=True, timeout=120) as client:
            sign_in(client, site.password)
            times = crawl(client)
    usual = {address: statistics.median(visits[1:]) for address, visits in times.items()}
    slowest = sorted(usual, key=usual.get, reverse=True)
    say(
        f"{len(times)} admin pages",
        f"median {statistics.median(usual.values()):.0f} ms, slowest {usual[slowest[0]]:.0f} ms",
        f"under {LIMIT_MS} ms",
        usual[slowest[0]] < LIMIT_MS,
    )
    for address in slowest:
        if address in slowest[:SHOWN] or times[address][0] >= LIMIT_MS:
            say(f"  {address}", f"{usual[address]:.0f} ms; first visit {times[address][0]:.0f} ms")
