"""How many pages there are, and of what sorts."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from webclassify.store.listing import KEPT_PAGES, LABEL, Filters, matching_ids
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.crawling import crawls, frontier, runs
from webclassify.store.tables.documents import documents

_COUNT = sa.func.count()


def page_totals(connection: sa.Connection, filters: Filters) -> dict[str, Any]:
    published = documents.c.published_at
    query = sa.select(
        _COUNT.label("pages"),
        sa.func.count(documents.c.duplicate_of_id).label("duplicates"),
        (_COUNT - sa.func.count(published)).label("undated"),
        sa.func.min(published).label("first_published"),
        sa.func.max(published).label("last_published"),
    )
    return connection.execute(query.where(*filters.conditions(connection))).one()._asdict()


def attachment_totals(connection: sa.Connection, filters: Filters) -> dict[str, int]:
    query = sa.select(_COUNT.label("attachments"), sa.func.count(kept_files.c.unread).label("unread_attachments"))
    query = query.join_from(page_files, kept_files).where(page_files.c.replaced_at.is_(None))
    if conditions := filters.conditions(connection):
        query = query.where(page_files.c.document_id.in_(sa.select(documents.c.id).where(*conditions)))
    return connection.execute(query).one()._asdict()


def pages_by_label(connection: sa.Connection, filters: Filters) -> list[tuple[Any, int]]:
    return _grouped(connection, filters, LABEL)


def pages_by_site(connection: sa.Connection, filters: Filters) -> list[tuple[Any, int]]:
    site = documents.c.site
    return _grouped(connection, filters, site if filters == Filters() else site + sa.literal_column("''"))


def pages_by_crawl(connection: sa.Connection, filters: Filters) -> list[tuple[Any, int]]:
    """A page counts for each crawl that kept it. Filtered here, as PostgreSQL may plan that join to be quadratic."""
    pairs = sa.union_all(
        KEPT_PAGES.add_columns(frontier.c.crawl_id),
        sa.select(documents.c.id, runs.c.crawl_id).outerjoin_from(documents, runs),
    ).subquery()
    query = sa.select(pairs.c.crawl_id, sa.func.aggregate_strings(sa.cast(pairs.c.id, sa.Text), " "))
    names = dict(connection.execute(sa.select(crawls.c.id, crawls.c.name)).all())
    chosen = None if filters == Filters() else set(matching_ids(connection, filters).tolist())
    totals = []
    for crawl_id, joined in connection.execute(query.group_by(pairs.c.crawl_id)):
        ids = set(map(int, joined.split()))
        if pages := len(ids if chosen is None else ids & chosen):
            totals.append((names.get(crawl_id), pages))
    return _largest_first(totals)


def _grouped(connection: sa.Connection, filters: Filters, key: sa.ColumnElement[Any]) -> list[tuple[Any, int]]:
    """With filters, ``key`` should be an expression, for the reason that ``listing`` gives."""
    query = sa.select(key, _COUNT).where(*filters.conditions(connection)).group_by(key)
    return _largest_first((name, pages) for name, pages in connection.execute(query))


def _largest_first(totals: Iterable[tuple[Any, int]]) -> list[tuple[Any, int]]:
    return sorted(totals, key=lambda row: (-row[1], str(row[0])))
