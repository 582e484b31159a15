"""The links that crawls gave up on."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.hosts import Hosts
from webclassify.store.tables.crawling import crawls, frontier

RETRY_PRIORITY = 1e5  # after the seeds, before every other link


def list_failures(connection: sa.Connection, crawl: str | None, reason: str | None) -> Iterator[dict[str, Any]]:
    query = sa.select(frontier.c.url, frontier.c.outcome.label("reason"), crawls.c.name.label("crawl"))
    query = query.join_from(crawls, frontier).where(_failed(reason)).order_by(frontier.c.id)
    rows = connection.execute(query.where(crawls.c.name == crawl) if crawl else query)
    return map(dict, rows.mappings())


def failure_of(connection: sa.Connection, crawl_id: int, key: int) -> str | None:
    """Why the link with this key failed, if it did."""
    this_link = (frontier.c.crawl_id == crawl_id) & (frontier.c.key == key)
    reason: str | None = connection.scalar(sa.select(frontier.c.outcome).where(this_link, frontier.c.state == "failed"))
    return reason


def crawls_with_failures(connection: sa.Connection, reason: str | None) -> list[str]:
    has_some = sa.exists().where(frontier.c.crawl_id == crawls.c.id, _failed(reason))
    return list(connection.scalars(sa.select(crawls.c.name).where(has_some).order_by(crawls.c.id)))


def requeue_failures(connection: sa.Connection, crawl_id: int, reason: str | None) -> int:
    requeue = frontier.update().where(frontier.c.crawl_id == crawl_id, _failed(reason))
    values = {"state": "queued", "outcome": None, "priority": RETRY_PRIORITY}
    hosts = connection.scalars(requeue.values(values).returning(frontier.c.host)).all()
    Hosts(crawl_id).refresh(connection, set(hosts))
    return len(hosts)


def _failed(reason: str | None) -> sa.ColumnElement[bool]:
    return (frontier.c.state == "failed") & frontier.c.outcome.icontains(reason or "", autoescape=True)
