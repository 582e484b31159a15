"""Find the pages that share a number, and the facts of a page's earlier versions."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webclassify.facts import Facts, File, read_facts
from webclassify.facts.model import Role
from webclassify.page import Page
from webclassify.store.facts import FILE_TEXT
from webclassify.store.tables.attachments import kept_files
from webclassify.store.tables.documents import documents, page_versions
from webclassify.store.tables.facts import page_numbers
from webclassify.store.tables.watching import notices, versions

MAX_LINKED = 200
MAX_VERSIONS = 20

Row = sa.Row[*tuple[Any, ...]]
_PAGE = documents.c["id", "url", "title", "site", "published_at", "fetched_at", "duplicate_of_id"]


def page_row(connection: sa.Connection, document_id: int) -> Row:
    return connection.execute(sa.select(*_PAGE).where(documents.c.id == document_id)).one()


def pages_with(
    connection: sa.Connection, roles: Collection[Role], keys: Collection[str], *, as_stem: bool = False
) -> Sequence[Row]:
    """The newest pages that have one of these numbers, each with the number's ``role``, ``key`` and ``passage``."""
    query = sa.select(*_PAGE, *page_numbers.c["role", "key", "stem", "passage"]).join_from(page_numbers, documents)
    column = page_numbers.c.stem if as_stem else page_numbers.c.key
    query = query.where(column.in_(keys), page_numbers.c.role.in_(roles)).order_by(documents.c.id.desc())
    return connection.execute(query.limit(MAX_LINKED)).all() if keys else []


def versions_read(connection: sa.Connection, document_id: int) -> list[tuple[datetime, Facts]]:
    """The page's latest versions, oldest first, or none if it has had only one.

    They are all read as of today, so that a better reader is not taken for an edit.
    """
    said = "seen_at", "title", "published_at", "text"
    watched = sa.select(*versions.c[(*said, "files")]).join_from(versions, notices)
    watched = watched.where(notices.c.document_id == document_id).order_by(versions.c.id.desc())
    rows = [row._asdict() for row in connection.execute(watched.limit(MAX_VERSIONS))]
    if not rows:
        now = sa.select(documents.c.fetched_at.label("seen_at"), *documents.c[said[1:]])
        earlier = sa.select(*page_versions.c[said]).where(page_versions.c.document_id == document_id)
        queries = now.where(documents.c.id == document_id), earlier.order_by(page_versions.c.id.desc())
        rows = [row._asdict() for query in queries for row in connection.execute(query.limit(MAX_VERSIONS))]
    if len(rows) < 2:
        return []
    return [
        (row.pop("seen_at"), read_version(connection, [(f["name"], f["sha256"]) for f in row.pop("files", ())], **row))
        for row in reversed(rows)
    ]


def read_version(
    connection: sa.Connection,
    files: Sequence[tuple[str, str | None]],
    *,
    title: str,
    text: str,
    published_at: str | None,
) -> Facts:
    """The facts of a text with these attachments, each a name and a SHA-256."""
    query = sa.select(kept_files.c.sha256, FILE_TEXT).where(kept_files.c.sha256.in_([sha256 for _, sha256 in files]))
    texts: dict[str | None, str] = dict(connection.execute(query).all()) if files else {}
    page = Page(title=title, text=text, published_at=published_at)
    return read_facts(page, [File(name, texts.get(sha256, "")) for name, sha256 in files])
