"""Replay best-first crawls in memory, with the product's own focus code, and print their scores.

    python benchmarks/replay.py CRAWL_CHECK_FOLDER SITE.tar.xz --cache FOLDER
    python benchmarks/replay.py CRAWL_CHECK_FOLDER CORPUS.jsonl.gz --cache FOLDER --model M --topic 体育 --each-part
    python benchmarks/replay.py CRAWL_CHECK_FOLDER SITE.tar.xz --cache FOLDER --marks 10 [--keywords 1]

With --marks, a person looks at the crawl after a share of its budget, and marks the pages that it is least sure of,
one after another. The answers are the site's own labels. A discarded page that then fits is fetched again, out of the
same budget, and counts as kept only once it has been.

Pages are read and segmented once, and kept in the cache folder. As in a real crawl, several requests are under way at
once, so each link is chosen on knowledge that is a few pages old. Empty the folder when page reading changes.
"""

import argparse
import heapq
import importlib
import json
import pickle
import shelve
import sys
import time
from collections import Counter, defaultdict, deque
from dataclasses import replace
from itertools import count
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.scheduler import allowed_at_once
from webclassify.find.focus.lesson import Example, Lesson, main_terms, odds_of
from webclassify.find.focus.link_scorer import LinkScorer
from webclassify.find.focus.policy import PARTS, Policy
from webclassify.find.focus.relevance import Judge
from webclassify.find.focus.rereading import RETURN_PRIORITY
from webclassify.find.focus.topic import Topic
from webclassify.find.focus.widening import Widening
from webclassify.labelling import Model
from webclassify.page import Page, read_page
from webclassify.page.urls import host_of, url_key
from webclassify.store.named_models import open_model

AT_ONCE, AT_ONCE_ON_A_HOST, WORTH_WAITING_BELOW = 48, 4, 0.75
PORT = 8000


class CachedWeb:
    def __init__(self, check: Path, source: Path, layout: int, cache: Path) -> None:
        sys.path.insert(0, str(check))
        stories, portals, web = map(importlib.import_module, ["layout", "portals", "web"])
        cache.mkdir(parents=True, exist_ok=True)
        saved = cache / f"{source.name}.{layout}"
        if not saved.exists():
            is_site = source.name.endswith(".tar.xz")
            built = (
                web.SavedSite(source, PORT) if is_site else portals.Portals(stories.read_stories(source), PORT, layout)
            )
            saved.write_bytes(pickle.dumps(built))
        self.web = pickle.loads(saved.read_bytes())
        self._pages = shelve.open(f"{saved}.pages")  # noqa: SIM115

    def topics(self) -> list[str]:
        return sorted(getattr(self.web, "topics", None) or {page.label for page in self.web.pages.values()} - {None})

    def topic(self, name: str, model: Model, keywords: int | None = None) -> Topic:
        if hasattr(self.web, "topics"):
            return Topic.given(model, keywords=self.web.topics[name]["keywords"][:keywords])
        return Topic.given(model, [name])

    def read(self, url: str, model: Model) -> tuple[Page, dict[str, float]]:
        if url not in self._pages:
            served = self.web.get(url)
            page = read_page(served.body, url, content_type=served.content_type)
            self._pages[url] = page, model.segment(page.fields)
        return self._pages[url]

    def close(self) -> None:
        self._pages.close()


class Queue:
    """The frontier and the scheduler."""

    def __init__(self) -> None:
        self.queued: dict[int, Lead] = {}
        self._taken: set[int] = set()
        self._heaps: dict[str, list[tuple[float, int, int]]] = defaultdict(list)
        self._order = count()

    def add(self, lead: Lead) -> None:
        if lead.key not in self._taken and lead.priority > self.queued.get(lead.key, Lead("", 0, 0)).priority:
            self.queued[lead.key] = lead
            heapq.heappush(self._heaps[host_of(lead.url)], (-lead.priority, next(self._order), lead.key))

    def again(self, lead: Lead) -> None:
        self._taken.discard(lead.key)
        self.add(replace(lead, priority=RETURN_PRIORITY))

    def change(self, change: Change) -> None:
        if lead := self.queued.pop(change.key, None):
            lead.priority, lead.context = change.priority, change.context
            self.add(lead)

    def take(self, busy: Counter[str]) -> Lead | None:
        for heap in self._heaps.values():
            while heap and (heap[0][2] not in self.queued or self.queued[heap[0][2]].priority != -heap[0][0]):
                heapq.heappop(heap)
        heads = sorted((heap[0], host) for host, heap in self._heaps.items() if heap)
        for (rank, _, key), host in heads:
            if busy[host] < AT_ONCE_ON_A_HOST and rank <= WORTH_WAITING_BELOW * heads[0][0][0]:
                self._taken.add(key)
                return self.queued.pop(key)
        return None


class Teaching(NamedTuple):
    marks: int = 0
    after: float = 0.0  # a share of the budget


class Judged(NamedTuple):
    url: str
    lead: Lead
    odds: float
    terms: dict[str, float]


def lesson_from(judged: dict[int, Judged], relevant: set[str], marks: int) -> Lesson:
    examples, lesson = [], Lesson()
    for _ in range(min(marks, len(judged))):
        unmarked = [(key, page) for key, page in judged.items() if key not in lesson.marks]
        key, page = min(unmarked, key=lambda pair: abs(lesson.odds(pair[1].odds, pair[1].terms)))
        examples.append(Example(key, page.url in relevant, page.odds, page.terms))
        lesson = Lesson.of(examples)
    return lesson


def replay(
    site: CachedWeb,
    name: str,
    model: Model,
    policy: Policy,
    budget: int | None,
    keywords: int | None = None,
    teaching: Teaching | None = None,
) -> dict[str, float]:
    relevant = site.web.relevant(name)
    budget = budget or max(50, len(relevant))
    scorer = LinkScorer(
        Judge(model, site.topic(name, model, keywords), Widening() if "widening" in policy.parts else None), policy
    )
    queue, under_way, fetched, kept, wasted, spent, seconds = Queue(), deque[Lead](), set(), set(), 0, 0, 0.0
    judged, lesson = dict[int, Judged](), Lesson()
    for url in site.web.seeds(name):
        queue.add(Lead(url, url_key(url), 1e6))
    while True:
        while spent < budget and len(under_way) < min(AT_ONCE, allowed_at_once(spent, budget)):
            if not (lead := queue.take(Counter(host_of(other.url) for other in under_way))):
                break
            if lead.url.endswith("/legal.html"):  # the check's robots.txt forbids it
                scorer.missed(lead)
                continue
            under_way.append(lead)
            spent += 1
        if not under_way:
            break
        lead = under_way.popleft()
        if not (served := site.web.get(lead.url)):
            scorer.missed(lead)
            continue
        wasted += served.url in fetched or served.kind == "trap"
        fetched.add(served.url)
        page, counts = site.read(lead.url, model)
        for term, weight in model.segment({"anchor": lead.anchor}).items():
            counts[term] = counts.get(term, 0) + weight
        vector = model.vectorise([counts])
        verdict = model.predict(vector)[0] if page.page_type == "topic" else None
        started = time.process_time()
        relevance = scorer.judge.page(counts, vector, verdict, page.title, page.text)
        key, terms = url_key(served.url), main_terms(counts) if verdict else {}
        taught = lesson.relevance(key, terms, relevance) if verdict else None
        relevance, leads = scorer.read(lead, page, counts, relevance, taught=taught)
        if verdict:
            judged[key] = Judged(served.url, lead, odds_of(relevance), terms)
            kept |= {served.url} if lesson.is_on_topic(key, odds_of(relevance), terms) else set()
        if teaching and spent >= teaching.after * budget and len(judged) >= teaching.marks:
            lesson, teaching = lesson_from(judged, relevant, teaching.marks), None
            scorer.take_up(lesson)
            for key, seen in judged.items():
                if not lesson.is_on_topic(key, seen.odds, seen.terms):
                    kept.discard(seen.url)
                elif seen.url not in kept:
                    queue.again(seen.lead)
        changes = scorer.changes()
        seconds += time.process_time() - started
        for found in leads:
            queue.add(found)
        for change in changes:
            queue.change(change)
    return {
        "harvest": len(fetched & relevant) / budget,
        "wasted": wasted / budget,
        "kept_precision": fmean([url in relevant for url in kept] or [0]),
        "kept_recall": fmean([url in kept for url in fetched & relevant] or [0]),
        "kept_f1": 2 * len(kept & relevant) / (len(kept) + len(fetched & relevant) or 1),
        "kept_harvest": len(kept & relevant) / budget,
        "ms_a_page": 1000 * seconds / spent,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("check", type=Path)
    parser.add_argument("source", type=Path)
    parser.add_argument("--cache", type=Path, required=True)
    parser.add_argument("--model")
    parser.add_argument("--topic", action="append")
    parser.add_argument("--layout", type=int, default=1)
    parser.add_argument("--budget", type=int, help="default: as many as there are pages on the topic")
    parser.add_argument("--part", action="append", choices=PARTS, default=[], help="also with this one switched over")
    parser.add_argument("--each-part", action="store_true", help="also with each part switched over, and with none")
    parser.add_argument("--keywords", type=int, help="only the first so many of each topic's")
    parser.add_argument("--marks", type=int, default=0, help="also with so many pages marked on or off the topic")
    parser.add_argument("--after", type=float, nargs="+", default=[0.2, 0.4], help="shares of the budget")
    options = parser.parse_args()
    site, model = CachedWeb(options.check, options.source, options.layout, options.cache), open_model(options.model)
    default = Policy().parts
    variants = {"default": default}
    switched = PARTS if options.each_part else options.part
    variants |= {("-" if part in default else "+") + part: default ^ {part} for part in switched}
    if options.each_part:
        variants["none but tunnel"] = frozenset({"tunnel"})
    for variant, parts in variants.items():
        for marks in sorted({0, options.marks}):
            teachings = [Teaching(marks, share) for share in options.after] if marks else [None]
            trials = [
                replay(site, name, model, Policy(parts), options.budget, options.keywords, teaching)
                for teaching in teachings
                for name in options.topic or site.topics()
            ]
            means = {score: round(fmean(trial[score] for trial in trials), 3) for score in trials[0]}
            each = [round(trial["harvest"], 2) for trial in trials]
            print(json.dumps({"parts": variant, "marks": marks} | means | {"each": each}), flush=True)
    site.close()


if __name__ == "__main__":
    main()
