"""What a later run of a topic crawl fetches again: lists that are due, and pages that changed options bring back.

A lead's context has ``again``, the number of a list's page, if the page is read for what is new on it. It has ``new``
if the link appeared between two runs.
"""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.hosts import Hosts
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Kind
from webclassify.entities import Subject
from webclassify.find import judged_pages
from webclassify.find.arguments import TopicArguments
from webclassify.find.focus.rereading import AGAIN_PRIORITY, KnownList, credit_for, lists_to_read
from webclassify.page.pager_words import pager_role
from webclassify.store.runs import Run
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.documents import crawl_pages, documents

HUB, FEED, OFF_TOPIC, OUT_OF_RANGE = "hub", "feed", "off topic", "out of date range"  # why a page has no row
CREDITED_HITS = 20_000  # the latest

_AT_ONCE = 5000  # both databases limit a statement's parameters
_IS_NEWS = frontier.c.context["new"].as_integer().is_not(None)
_WAS_REREAD = frontier.c.context["again"].as_integer().is_not(None)


def requeue_lists(connection: sa.Connection, run: Run, seeds: int) -> None:
    """A list that has failed since, or shown something else in its place, still has its turn."""
    own, moment = frontier.c.crawl_id == run.crawl_id, now()
    is_list = frontier.c.outcome.in_([HUB, FEED]) | (_WAS_REREAD & (frontier.c.outcome != Kind.STORED.value))
    is_settled = frontier.c.state.in_(["done", "failed"]) & (frontier.c.run_id != run.id)
    columns = frontier.c["key", "url", "anchor", "depth", "outcome", "relevance", "settled_at"]
    query = sa.select(*columns).where(own, is_settled, is_list, frontier.c.depth > 0)
    if not (rows := connection.execute(query).all()):
        return
    credits: dict[str | None, float] = defaultdict(float)
    hits = sa.select(frontier.c.parent_url, frontier.c.settled_at, _IS_NEWS).where(own, frontier.c.on_topic)
    for parent, found_at, was_news in connection.execute(hits.order_by(frontier.c.id.desc()).limit(CREDITED_HITS)):
        credits[parent] += credit_for(moment - found_at, was_news=was_news)
    lists = [
        KnownList(key, moment - read_at, credits[url], relevance or 0.0, depth, outcome == FEED, _turns_a_page(anchor))
        for key, url, anchor, depth, outcome, relevance, read_at in rows
    ]
    queue = sa.select(sa.func.count()).where(own, frontier.c.state == "queued")
    queued = connection.execute(queue).scalar_one()
    # Those that a run cut short, or an outage, has left waiting have their places already.
    waiting = connection.execute(queue.where(frontier.c.priority >= AGAIN_PRIORITY, _WAS_REREAD)).scalar_one()
    chosen = lists_to_read(lists, max(0, (run.budget or 2 * len(lists)) - seeds - 2 * waiting), queued)
    read_again(connection, run, [known.key for known in chosen], 1, AGAIN_PRIORITY)


def _turns_a_page(anchor: str) -> bool:
    """A year is a number too, and the home page is 首页."""
    return pager_role(anchor) not in (None, "first") and not (len(anchor) == 4 and anchor.isdigit())


def read_again(connection: sa.Connection, run: Run, keys: Sequence[int], number: int, priority: float) -> None:
    """Queue these pages, each of which has this number in its list, unless this run has had them."""
    is_free = frontier.c.state.in_(["done", "failed"]) & (frontier.c.run_id != run.id) | (frontier.c.state == "queued")
    query = sa.select(frontier.c.id, frontier.c.host, frontier.c.context).where(is_free)
    if rows := _among(connection, query, run, keys):
        requeue = frontier.update().where(frontier.c.id == sa.bindparam("row"))
        changes = [{"row": row.id, "context": (row.context or {}) | {"again": number}} for row in rows]
        connection.execute(requeue.values(state="queued", priority=priority), changes)
        Hosts(run.crawl_id).refresh(connection, {row.host for row in rows})


def last_link(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(frontier.c.id))) or 0


def old_among(connection: sa.Connection, run: Run, keys: Sequence[int], last: int) -> set[int]:
    """The links that the crawl had met when ``last_link`` gave ``last``."""
    rows = _among(connection, sa.select(frontier.c.key, frontier.c.id), run, keys)
    return {row.key for row in rows if row.id <= last}


def is_reread(lead: Lead) -> bool:
    return "again" in (lead.context or {})


def bring_back(connection: sa.Connection, run: Run, arguments: TopicArguments, subject: Subject | None) -> int:
    """Queue again the pages of which the options now want more than they did. Return how many there are."""
    options = {"since": arguments.since or "", "until": arguments.until or "9", "keeps_all": arguments.keeps_all}
    options["media"] = sorted(arguments.media)
    options |= {"subject": [subject.words, subject.labels, subject.terms]} if subject else {}
    # A crawl of an earlier release has none saved, so it is taken to have wanted the least.
    before = run.load_state(connection).get("options", {"since": "9", "until": "", "keeps_all": False, "media": []})
    if before == options:
        return 0
    run.save_state(connection, options=options)
    reasons = [OUT_OF_RANGE] * (options["since"] < before["since"] or options["until"] > before["until"])
    if arguments.keeps_all and not before["keeps_all"]:
        reasons += [OFF_TOPIC, HUB]  # the hubs for their links that were dropped
        judged_pages.keep_all(connection, run.crawl_id)
    elif options.get("subject") != before.get("subject"):
        reasons.append(OFF_TOPIC)
    count = _requeue(connection, run, frontier.c.outcome.in_(reasons)) if reasons else 0
    keys = _with_media(connection, run, set(arguments.media).difference(before["media"]))
    for start in range(0, len(keys), _AT_ONCE):
        is_stored = frontier.c.outcome == Kind.STORED.value
        count += _requeue(connection, run, is_stored & frontier.c.key.in_(keys[start : start + _AT_ONCE]))
    return count


def _with_media(connection: sa.Connection, run: Run, kinds: Collection[str]) -> list[int]:
    kept = sa.select(documents.c.key, documents.c.media).join(crawl_pages).where(crawl_pages.c.crawl_id == run.crawl_id)
    rows = connection.execute(kept) if kinds else ()
    return [key for key, media in rows if any(medium["kind"] in kinds for medium in media)]


def _requeue(connection: sa.Connection, run: Run, which: sa.ColumnElement[bool]) -> int:
    """What is known to be on the topic goes before every link that only promises to be."""
    priority = sa.case((frontier.c.on_topic, AGAIN_PRIORITY / 2), else_=frontier.c.priority)
    requeue = frontier.update().where(frontier.c.crawl_id == run.crawl_id, frontier.c.state == "done", which)
    requeue = requeue.values(state="queued", priority=priority, is_brought_back=True)
    return Hosts(run.crawl_id).requeue(connection, requeue)


def _among(connection: sa.Connection, query: Any, run: Run, keys: Sequence[int]) -> list[sa.Row[*tuple[Any, ...]]]:
    own = query.where(frontier.c.crawl_id == run.crawl_id)
    parts = (keys[start : start + _AT_ONCE] for start in range(0, len(keys), _AT_ONCE))
    return [row for part in parts for row in connection.execute(own.where(frontier.c.key.in_(part)))]
