"""Reading stored pages in batches, and writing back what has changed."""

from collections.abc import Mapping, Sequence
from typing import Any

import sqlalchemy as sa

from webclassify.dedup import Sketch
from webclassify.page.model import PICTURED_SIZE
from webclassify.store.documents import save_document
from webclassify.store.duplicates import find_original
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.documents import documents

_LABEL_COLUMNS = {"label", "score", "model_name", "model_fingerprint"}


def page_ids(connection: sa.Connection, site: str | None) -> list[int]:
    """Oldest first, so that an original is settled before its copies."""
    query = sa.select(documents.c.id).order_by(documents.c.id)
    return list(connection.scalars(query.where(documents.c.site == site.lower()) if site else query))


def current_files(connection: sa.Connection, site: str | None) -> Sequence[Any]:
    """The ``sha256``, ``kind`` and ``unread`` of the pages' files, and whether each of its pages ``has_text``."""
    has_text = sa.func.min(sa.func.length(documents.c.text)) >= PICTURED_SIZE
    columns = kept_files.c.sha256, kept_files.c.kind, kept_files.c.unread
    query = sa.select(*columns, has_text.label("has_text")).join_from(kept_files, page_files).join(documents)
    query = query.where(page_files.c.replaced_at.is_(None)).group_by(*columns).order_by(kept_files.c.sha256)
    return connection.execute(query.where(documents.c.site == site.lower()) if site else query).all()


def stored_rows(connection: sa.Connection, ids: Sequence[int]) -> Sequence[sa.RowMapping]:
    return (
        connection.execute(documents.select().where(documents.c.id.in_(ids)).order_by(documents.c.id)).mappings().all()
    )


def notices_among(connection: sa.Connection, ids: Sequence[int]) -> set[int]:
    """The pages that ``collect`` stored last."""
    query = sa.select(documents.c.id).join_from(documents, runs).join(crawls)
    return set(connection.scalars(query.where(documents.c.id.in_(ids), crawls.c.spider == "collect")))


def still_as_read(connection: sa.Connection, fetched_at: Mapping[int, Any]) -> list[int]:
    """Those of the pages that no crawl has stored anew, and nobody has deleted. They stay so until the commit."""
    query = sa.select(documents.c.id, documents.c.fetched_at).where(documents.c.id.in_(list(fetched_at)))
    rows = connection.execute(query.order_by(documents.c.id).with_for_update(key_share=True))
    return [row.id for row in rows if row.fetched_at == fetched_at[row.id]]


def rewrite(connection: sa.Connection, stored: Mapping[str, Any], changes: Mapping[str, Any]) -> bool:
    """Apply the changes, unless a crawl has stored the page anew since it was read. Return whether they were."""
    same_page = (documents.c.id == stored["id"]) & (documents.c.fetched_at == stored["fetched_at"])
    if not connection.scalar(sa.select(documents.c.id).where(same_page).with_for_update(key_share=True)):
        return False
    if changes.keys() <= _LABEL_COLUMNS:
        connection.execute(documents.update().where(same_page), dict(changes))
    else:
        row = {name: stored[name] for name in stored if name not in ("id", "corrected_label")} | dict(changes)
        sketch = Sketch(row["title"], row["text"])
        save_document(connection, row, sketch, find_original(connection, row["key"], sketch))
    return True
