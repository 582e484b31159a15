"""The pages that the user has starred."""

from collections.abc import Collection

import sqlalchemy as sa

from webclassify.store.database import upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import runs
from webclassify.store.tables.documents import crawl_pages
from webclassify.store.tables.subjects import stars
from webclassify.store.tables.tasks import jobs
from webclassify.store.tables.watching import listings, notices, sources


def set_star(connection: sa.Connection, document_id: int, is_starred: bool) -> None:
    added = upsert(connection, stars).values(document_id=document_id, starred_at=now()).on_conflict_do_nothing()
    connection.execute(added if is_starred else stars.delete().where(stars.c.document_id == document_id))


def has_star(connection: sa.Connection, document_id: int) -> bool:
    return connection.scalar(sa.select(stars.c.document_id).where(stars.c.document_id == document_id)) is not None


def starred_ids(connection: sa.Connection) -> list[int]:
    """The latest first."""
    return list(connection.scalars(sa.select(stars.c.document_id).order_by(stars.c.starred_at.desc())))


def starred_in(connection: sa.Connection, source_ids: Collection[int], task_ids: Collection[int]) -> list[int]:
    """Those that one of these sources lists, or one of these tasks has kept."""
    listed = sa.select(notices.c.document_id).join(listings).where(listings.c.source_id.in_(source_ids))
    own_crawls = sa.select(runs.c.crawl_id).join(jobs, jobs.c.run_id == runs.c.id).where(jobs.c.task_id.in_(task_ids))
    is_kept = sa.exists().where(
        crawl_pages.c.document_id == stars.c.document_id, crawl_pages.c.crawl_id.in_(own_crawls)
    )
    return list(connection.scalars(sa.select(stars.c.document_id).where(stars.c.document_id.in_(listed) | is_kept)))


def column_of(connection: sa.Connection, document_id: int) -> str | None:
    """The name of a source that lists the page."""
    query = sa.select(sources.c.name).select_from(notices.join(listings).join(sources))
    name: str | None = connection.scalar(query.where(notices.c.document_id == document_id).limit(1))
    return name
