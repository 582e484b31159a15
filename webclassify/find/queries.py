"""What a topic crawl fetched, in which order, and by which way."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.crawls import crawl_name
from webclassify.store.tables.crawling import crawls, frontier, runs


def topic_runs(connection: sa.Connection, crawl: str | None = None) -> list[sa.Row[*tuple[Any, ...]]]:
    """The runs of topic crawls, latest first, each with its crawl's name and arguments."""
    query = sa.select(runs, crawls.c.name, crawls.c.arguments).join(crawls).where(crawls.c.spider == "topic")
    query = query.where(crawls.c.name == crawl_name(connection, crawl)) if crawl else query
    return list(connection.execute(query.order_by(runs.c.id.desc())))


def crawl_state(connection: sa.Connection, crawl_id: int) -> dict[str, Any]:
    return dict(connection.execute(sa.select(crawls.c.state).where(crawls.c.id == crawl_id)).scalar_one())


def fetches(connection: sa.Connection, crawl_id: int, run_id: int) -> Iterator[tuple[bool | None, float | None]]:
    """For each URL that the run asked for: whether it was on the topic, and its relevance."""
    query = sa.select(frontier.c.on_topic, frontier.c.relevance).where(
        frontier.c.crawl_id == crawl_id,
        frontier.c.run_id == run_id,
        frontier.c.state.in_(["done", "failed"]),
        frontier.c.outcome.not_ilike("%robots.txt%"),  # no request was made for these
    )
    for row in connection.execute(query.order_by(frontier.c.settled_at, frontier.c.id)):
        yield row.on_topic, row.relevance


def path_to(connection: sa.Connection, crawl_id: int, url: str) -> list[sa.Row[*tuple[Any, ...]]]:
    """The frontier's rows from a seed to the URL. Empty if the crawl has not met it."""
    rows: dict[int, sa.Row[*tuple[Any, ...]]] = {}
    step: str | None = url
    while step and (key := url_key(step)) not in rows:
        row = connection.execute(
            frontier.select().where(frontier.c.crawl_id == crawl_id, frontier.c.key == key)
        ).first()
        if not row:
            break
        rows[key], step = row, row.parent_url
    return list(reversed(rows.values()))
