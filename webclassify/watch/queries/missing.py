"""The notices that a source lists, and the files that they name, which could not be fetched."""

from collections.abc import Iterator, Mapping
from datetime import timedelta

import sqlalchemy as sa

from webclassify.entities import Missing
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.watching import listings, sources, versions
from webclassify.watch.notices.rereading import RETRY_DAYS

MOST_KEPT = 100


def note_missing(connection: sa.Connection, source_id: int, crawl_id: int) -> None:
    """Each stays until it has arrived, has left the list or its notice, or is a month old.

    One that this crawl has not asked for, as after a spent budget, keeps the cause that it had.
    News comes before the archive, whose dead links may be many.
    """
    this = sources.c.id == source_id
    causes = {
        one.url: one.cause
        for one in map(Missing._make, connection.scalar(sa.select(sources.c.missing).where(this)) or ())
    }
    found = [*_notices(connection, source_id, crawl_id, causes), *_files(connection, source_id, crawl_id, causes)]
    connection.execute(sources.update().where(this).values(missing=found[:MOST_KEPT] or None))


def _notices(connection: sa.Connection, source_id: int, crawl_id: int, causes: Mapping[str, str]) -> Iterator[Missing]:
    query = (
        sa.select(listings.c.url, listings.c.title, frontier.c.state, frontier.c.outcome)
        .outerjoin(frontier, (frontier.c.key == listings.c.key) & (frontier.c.crawl_id == crawl_id))
        .where(listings.c.source_id == source_id, listings.c.notice_id.is_(None), listings.c.page.is_not(None))
        .where(~listings.c.is_deleted, listings.c.first_seen_at > now() - timedelta(RETRY_DAYS))
        .order_by(listings.c.first_run, listings.c.page, listings.c.published_at.desc())
    )
    for url, title, state, outcome in connection.execute(query).all():
        if state != "done" and (cause := outcome if state == "failed" else causes.get(url)):
            yield Missing(url, title, cause)


def _files(connection: sa.Connection, source_id: int, crawl_id: int, causes: Mapping[str, str]) -> Iterator[Missing]:
    failed = sa.select(frontier.c.url, frontier.c.outcome).where(frontier.c.crawl_id == crawl_id)
    causes = {**causes, **dict(connection.execute(failed.where(frontier.c.state == "missing")).all())}
    if not causes:
        return
    other = versions.alias()
    latest = sa.select(sa.func.max(other.c.id)).where(other.c.notice_id == listings.c.notice_id).scalar_subquery()
    query = (
        sa.select(versions.c.title, versions.c.files)
        .join_from(listings, versions, versions.c.id == latest)
        .where(listings.c.source_id == source_id, listings.c.page.is_not(None), ~listings.c.is_deleted)
        .where(versions.c.seen_at > now() - timedelta(RETRY_DAYS))
        .order_by(listings.c.first_run, listings.c.page, listings.c.published_at.desc())
    )
    for title, files in connection.execute(query).all():
        for file in files:
            if not file["sha256"] and file.get("kind") == "attachment" and file["url"] in causes:
                yield Missing(file["url"], file["name"], causes[file["url"]], attached_to=title)
