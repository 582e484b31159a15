"""How many pages there are, and of what sorts."""

from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from webclassify.store.selection import GROUP, LABEL, Filters
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.crawling import crawls
from webclassify.store.tables.documents import crawl_pages, documents, page_traits

_COUNT = sa.func.count()


def page_totals(connection: sa.Connection, filters: Filters) -> dict[str, Any]:
    """``duplicates`` are those that repeat another of these pages, so that ``originals`` would leave them out."""
    published = documents.c.published_at
    repeats = (
        sa.func.count(documents.c.duplicate_of_id) if filters == Filters() else _COUNT - sa.func.count(GROUP.distinct())
    )
    query = sa.select(
        _COUNT.label("pages"),
        repeats.label("duplicates"),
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


def pages_by_language(connection: sa.Connection, filters: Filters) -> list[tuple[Any, int]]:
    language = page_traits.c.language
    query = sa.select(language, _COUNT).join_from(page_traits, documents).where(*filters.conditions(connection))
    return _largest_first((name, pages) for name, pages in connection.execute(query.group_by(language)))


def pages_by_crawl(connection: sa.Connection, filters: Filters) -> list[tuple[Any, int]]:
    """A page counts for each crawl that kept it."""
    query = sa.select(crawl_pages.c.crawl_id, _COUNT).group_by(crawl_pages.c.crawl_id)
    if conditions := filters.conditions(connection):
        query = query.where(crawl_pages.c.document_id.in_(sa.select(documents.c.id).where(*conditions)))
    names = dict(connection.execute(sa.select(crawls.c.id, crawls.c.name)).all())
    return _largest_first((names[crawl_id], pages) for crawl_id, pages in connection.execute(query))


def _grouped(connection: sa.Connection, filters: Filters, key: sa.ColumnElement[Any]) -> list[tuple[Any, int]]:
    """With filters, ``key`` should be an expression, for the reason that ``listing`` gives."""
    query = sa.select(key, _COUNT).where(*filters.conditions(connection)).group_by(key)
    return _largest_first((name, pages) for name, pages in connection.execute(query))


def _largest_first(totals: Iterable[tuple[Any, int]]) -> list[tuple[Any, int]]:
    return sorted(totals, key=lambda row: (-row[1], str(row[0])))
