"""Time every screen of the web UI in a large database.

    python -m benchmarks.screens CORPUS DATABASE_URL [PAGES]

An empty database is first filled with PAGES (100,000) pages, as in ``search.py``. Then, once, the demo site is crawled,
learnt and watched, and a model is trained on the corpus, so that each screen has something to show.

The screens are the GET routes of the URL map. Those that take arguments are reached by following links. Printed for
each route is its slowest address: the best of five times by the clock, and the mean CPU time. Beside it is the route's
slowest first visit, which may load a model or a library. The exit status is 1 if a screen is slow or was not reached.
"""

import io
import json
import sys
import time
from collections import Counter, deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode, urljoin, urlsplit

from flask.testing import FlaskClient
from parsel import Selector
from werkzeug.exceptions import HTTPException
from werkzeug.test import TestResponse

from benchmarks.search import WORDS, cpu_clock, fill
from tests.support.crawling import NO_DELAY
from webclassify.actions.labelling import in_database
from webclassify.actions.results.search import search
from webclassify.actions.results.subjects import save_subject
from webclassify.actions.running import digests, jobs, tasks
from webclassify.demo.site import serving
from webclassify.entities import Digest, Source, Subject, Task
from webclassify.labelling import Recipe
from webclassify.labelling.corpus import read_corpus
from webclassify.learn.kept_templates import keep_template
from webclassify.learn.site_results import family_template, find_family
from webclassify.progress import untracked
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.watch.sources import add_sources
from webclassify.web.app import create_app

T = TypeVar("T")

TARGET_MS = 300
NOT_SCREENS = {  # files and redirects
    *("static", "home", "language.choose", "results.export", "results.attachment"),
    *("family.table", "family.template", "kept.download", "watch_brief.download"),
}


def furnish(database: Database, corpus: Path, home: str) -> None:
    column = f"{home}channel1/"
    add_sources(database, [Source(column)])
    tasks.create_task(database, Task("column", Schedule.parse(), (column,)))
    digests.create_digest(database, Digest("digest", f"{home}robot", schedule=Schedule.parse(every="1h")))
    save_subject(database, Subject("体育", "比赛"))
    seeds = f"{home} {home}absent"
    started = [  # the crawl "benchmark" has all the pages
        jobs.start_job(database, "topic", {"seeds": seeds, "crawl": "benchmark"}, settings=NO_DELAY),
        jobs.start_job(database, "site", {"seeds": home}, settings=NO_DELAY),
        tasks.run_task(database, "column"),
    ]
    for job in started:
        if problem := jobs.wait_for_job(database, job.id).problem:
            sys.exit(problem)
    family = find_family(database, None, 1)
    keep_template(database, "benchmark", family_template(database, None, 1), example=family.example)
    rows = (json.dumps({"label": text.label, "title": text.title, "text": text.body}) for text in read_corpus(corpus))
    corpus_id = in_database.add_corpus(database, io.BytesIO("\n".join(rows).encode()), "corpus.jsonl")
    in_database.train_and_test(
        database, "benchmark", in_database.list_corpora(database)[corpus_id], Recipe(), False, untracked
    )


def unlinked_addresses(client: FlaskClient, database: Database, home: str) -> Iterator[str]:
    """Those that a user comes to by sending a form."""
    wide = {"site": "example", "crawl": "benchmark", "originals": 1}
    narrow = wide | {"label": search(database, "的", limit=1).hits[0].page["label"], "since": "2016-01-01"}
    searches = [{"words": "的"} | wide, {"words": "的"} | narrow, {"words": "中国", "newest": 1}, wide | {"page": 4000}]
    for query in [*({"words": word} for word in WORDS), *searches]:
        yield f"/results/?{urlencode(query)}"
    yield f"/api/page?{urlencode({'url': search(database, limit=1).hits[0].page['url']})}"
    yield "/model/teach/benchmark@1?pages=" + "-".join(map(str, range(1, 21)))
    with client.session_transaction() as session:
        session["csrf"] = "token"
    yield client.post("/watch/new", data={"csrf": "token", "url": f"{home}channel2/"}).location or "/watch/"


def measure(client: FlaskClient, cpu: Callable[[], float], address: str) -> tuple[TestResponse, dict[str, Any]]:
    started = cpu()
    reply = client.get(address)
    first = cpu() - started
    last, times, started = reply, [], cpu()
    for _ in range(5):
        before = time.perf_counter()
        last = client.get(address)
        times.append(time.perf_counter() - before)
    spent = {"ms": min(times), "CPU ms": (cpu() - started) / len(times), "first CPU ms": first}
    deadline = time.monotonic() + 60
    while "data-live" in last.text and time.monotonic() < deadline:  # or its work would count for the next screens
        last = client.get(address)
    return reply, {name: round(1000 * seconds) for name, seconds in spent.items()} | {"address": address}


def walk(client: FlaskClient, starts: list[str], visit: Callable[[str], tuple[TestResponse, T]]) -> dict[str, list[T]]:
    """What ``visit`` makes of each route's screens. Of links that differ only in their values, two are followed."""
    url_map = client.application.url_map
    rules = [
        rule for rule in url_map.iter_rules() if "GET" in (rule.methods or ()) and rule.endpoint not in NOT_SCREENS
    ]
    found: dict[str, list[T]] = {rule.endpoint: [] for rule in rules}
    waiting = deque(dict.fromkeys([*(rule.rule for rule in rules if not rule.arguments), *starts]))
    seen, forms = set(waiting), Counter[tuple[str, ...]]()

    def endpoint_of(address: str) -> str:
        with suppress(HTTPException):
            return str(url_map.bind("localhost").match(urlsplit(address).path)[0])
        return ""

    while waiting:
        reply, seen_there = visit(address := waiting.popleft())
        if reply.status_code >= 500:
            sys.exit(f"{address} failed.")
        links = [reply.location] if reply.location else []
        if reply.status_code == 200:
            found[endpoint_of(address)].append(seen_there)
            links = Selector(reply.text, type="html").css("a::attr(href), iframe::attr(src)").getall()
        for link in (urljoin(address, link).partition("#")[0] for link in links):
            parts, endpoint = urlsplit(link), endpoint_of(link)
            form = (endpoint_of(address), endpoint, *sorted(pair.partition("=")[0] for pair in parts.query.split("&")))
            if not parts.netloc and link not in seen and endpoint in found and forms[form] < 2:
                forms[form] += 1
                seen.add(link)
                waiting.append(link)
    return found


def main(corpus: str, url: str, pages: str = "100000") -> None:
    with Database.open(url) as database, serving(0) as home:
        cpu = cpu_clock(database)
        if not search(database, limit=0).total:
            fill(database, Path(corpus), int(pages), cpu)
        if not in_database.list_corpora(database):
            furnish(database, Path(corpus), home)
        client = create_app(database).test_client()
        found = walk(client, list(unlinked_addresses(client, database, home)), partial(measure, client, cpu))
    slowest = {route: max(times, key=lambda each: each["CPU ms"], default=None) for route, times in found.items()}
    for route, times in slowest.items():
        first = max((each["first CPU ms"] for each in found[route]), default=None)
        print(json.dumps({"route": route, "addresses": len(found[route]), **(times or {}), "first CPU ms": first}))
    if missed := [route for route, times in slowest.items() if not times or times["CPU ms"] >= TARGET_MS]:
        sys.exit(f"Not reached, or not under {TARGET_MS} ms: {', '.join(missed)}.")


if __name__ == "__main__":
    main(*sys.argv[1:])
