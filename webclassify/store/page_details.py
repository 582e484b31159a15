"""What a reader of stored pages needs beside the ``pages`` view."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.crawls import select_crawls
from webclassify.store.selection import GROUP
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.documents import documents
from webclassify.store.tables.facts import page_facts

_MOST_COPIES = 200


def find_page(connection: sa.Connection, url: str) -> sa.Row[Any] | None:
    """The page's id, its original's, the model's label and the corrected one."""
    columns = documents.c["id", "duplicate_of_id", "label", "corrected_label"]
    return connection.execute(sa.select(*columns).where(documents.c.key == url_key(url))).first()


def files_not_kept(connection: sa.Connection, document_id: int) -> dict[str, str]:
    """The name of each attachment that the page links to and does not have, by URL."""
    kept = set(connection.scalars(sa.select(page_files.c.url).where(page_files.c.document_id == document_id)))
    media = connection.scalar(sa.select(documents.c.media).where(documents.c.id == document_id)) or ()
    return {one["url"]: one["name"] for one in media if one["kind"] == "attachment" and one["url"] not in kept}


def copies_of(connection: sa.Connection, document_id: int, limit: int = _MOST_COPIES) -> Sequence[sa.Row[Any]]:
    """The first pages with its text, itself too, with the original at their head."""
    query = sa.select(*documents.c["id", "key", "url", "title", "site", "published_at", "removed_at"])
    query = query.where(same_text(connection, document_id))
    return connection.execute(query.order_by(documents.c.duplicate_of_id.is_not(None), "id").limit(limit)).all()


def count_copies(connection: sa.Connection, document_id: int) -> int:
    """With the page itself."""
    return connection.execute(sa.select(sa.func.count()).where(same_text(connection, document_id))).scalar_one()


def same_text(connection: sa.Connection, document_id: int) -> sa.ColumnElement[bool]:
    original = connection.scalar(sa.select(GROUP).where(documents.c.id == document_id)) or document_id
    return (documents.c.id == original) | (documents.c.duplicate_of_id == original)


def used_labels(connection: sa.Connection) -> list[str]:
    """Those that a model or a person has given."""
    given = documents.c["label", "corrected_label"]
    queries = (sa.select(column).where(column.is_not(None)).distinct() for column in given)
    return sorted({label for query in queries for label in connection.scalars(query)})


def corrected_sizes(connection: sa.Connection) -> dict[str, int]:
    """Duplicates count once, as they do in training."""
    label, count = documents.c.corrected_label, sa.func.count(GROUP.distinct())
    query = sa.select(label, count).where(label.is_not(None)).group_by(label).order_by(count.desc(), label)
    return dict(connection.execute(query).all())


def crawl_names(connection: sa.Connection) -> list[str]:
    """Newest first."""
    return list(reversed(select_crawls(connection)))


def kept_path(connection: sa.Connection, sha256: str) -> Path | None:
    kept = connection.execute(sa.select(*kept_files.c["folder", "path"]).where(kept_files.c.sha256 == sha256)).first()
    return Path(*kept) if kept else None


def has_project_number(connection: sa.Connection, document_id: int) -> bool:
    return bool(
        connection.scalar(sa.select(page_facts.c.project_number).where(page_facts.c.document_id == document_id))
    )


def attached_texts(connection: sa.Connection, document_id: int | None) -> Iterator[str]:
    """The name and the text of each file that the page has."""
    query = sa.select(page_files.c.name, kept_files.c.text).join_from(page_files, kept_files)
    query = query.where(page_files.c.document_id == document_id, page_files.c.replaced_at.is_(None))
    for row in connection.execute(query).all():
        yield from row
