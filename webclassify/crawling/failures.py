"""The links that crawls gave up on, or still owe."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.frontier import attached_key
from webclassify.crawling.hosts import Hosts
from webclassify.crawling.outcomes import TryLater, VisitError
from webclassify.page.urls import url_key
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, frontier

MOST_TRIES, LEAST_PATIENCE = 5, timedelta(days=7)
MOST_PATIENCE = timedelta(days=90)  # with a host that answers nothing
RETRY_PRIORITY = 1e5  # after the seeds, before every other link


def list_failures(connection: sa.Connection, crawl: str | None, reason: str | None) -> Iterator[dict[str, Any]]:
    query = sa.select(frontier.c.url, frontier.c.outcome.label("reason"), crawls.c.name.label("crawl"))
    query = query.join_from(crawls, frontier).where(_failed(reason)).order_by(frontier.c.id)
    rows = connection.execute(query.where(crawls.c.name == crawl) if crawl else query)
    return map(dict, rows.mappings())


def failure_of(connection: sa.Connection, crawl_id: int, key: int) -> VisitError | None:
    """Why the link with this key failed, if it did."""
    this_link = (frontier.c.crawl_id == crawl_id) & (frontier.c.key == key) & (frontier.c.state == "failed")
    row = connection.execute(sa.select(frontier.c.outcome, frontier.c.owed_since).where(this_link)).first()
    return (TryLater if row.owed_since else VisitError)(row.outcome) if row else None


def file_failures(connection: sa.Connection, urls: Iterable[str]) -> dict[str, str]:
    """Of these files, those that some crawl could not fetch, each with its latest cause."""
    in_any_crawl = frontier.c.crawl_id.in_(sa.select(crawls.c.id))  # so that the index serves
    query = sa.select(frontier.c.url, frontier.c.outcome).where(in_any_crawl, frontier.c.state == "missing")
    query = query.where(frontier.c.key.in_([attached_key(url) for url in urls]))
    return dict(connection.execute(query.order_by(frontier.c.settled_at)).all())


def requeue_owed(connection: sa.Connection, crawl_id: int, run_id: int) -> None:
    """Queue again what earlier runs were told to try later. They stay among the failures until they are fetched.

    A link is given up once it has failed in five runs over a week or more while its host answered others.
    """
    owed = (frontier.c.crawl_id == crawl_id) & (frontier.c.state == "failed") & frontier.c.owed_since.is_not(None)
    owed &= sa.func.coalesce(frontier.c.run_id, 0) != run_id
    for host, last_run in connection.execute(
        sa.select(frontier.c.host, frontier.c.run_id).where(owed).distinct()
    ).all():
        of_then = (frontier.c.crawl_id == crawl_id) & (frontier.c.host == host) & (frontier.c.run_id == last_run)
        if connection.scalar(sa.select(frontier.c.id).where(of_then, frontier.c.state == "done").limit(1)):
            connection.execute(frontier.update().where(owed, of_then).values(tries=frontier.c.tries + 1))
    age = frontier.c.owed_since
    is_lost = ((frontier.c.tries >= MOST_TRIES) & (age < now() - LEAST_PATIENCE)) | (age < now() - MOST_PATIENCE)
    connection.execute(frontier.update().where(owed, is_lost).values(owed_since=None, tries=0))
    Hosts(crawl_id).requeue(connection, frontier.update().where(owed).values(state="queued"))


def crawls_with_failures(connection: sa.Connection, reason: str | None) -> list[str]:
    has_some = sa.exists().where(frontier.c.crawl_id == crawls.c.id, _failed(reason))
    return list(connection.scalars(sa.select(crawls.c.name).where(has_some).order_by(crawls.c.id)))


def requeue_failures(connection: sa.Connection, crawl_id: int, reason: str | None) -> int:
    """A file that is missing comes with its page."""
    own, is_file = frontier.c.crawl_id == crawl_id, frontier.c.state == "missing"
    pages = connection.scalars(sa.select(frontier.c.parent_url).where(own, is_file, _failed(reason)).distinct())
    is_holder = frontier.c.key.in_([url_key(url) for url in pages])
    requeue = frontier.update().where(own, ~is_file, _failed(reason) | is_holder)
    values = {"state": "queued", "outcome": None, "owed_since": None, "tries": 0, "priority": RETRY_PRIORITY}
    return Hosts(crawl_id).requeue(connection, requeue.values(values))


def _failed(reason: str | None) -> sa.ColumnElement[bool]:
    is_owed = (frontier.c.state == "queued") & frontier.c.owed_since.is_not(None)
    return (frontier.c.state.in_(["failed", "missing"]) | is_owed) & frontier.c.outcome.icontains(
        reason or "", autoescape=True
    )
