"""What the runs found new, changed and removed."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.counters import next_id
from webclassify.store.dialects import dialect_of
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import changes, listings, notices, sources, versions

Kind = Literal["new", "changed", "removed"]


@dataclass(frozen=True)
class Change:
    """``title``, ``published_at`` and ``text`` are those of the version that the change brought, or removed."""

    id: int
    run_id: int
    source_url: str | None  # None once the source is deleted
    source_name: str | None
    url: str
    kind: Kind
    changed_at: datetime
    first_run: bool  # the notice was already listed when its source was first read
    title: str
    published_at: str | None
    label: str | None
    summary: str | None
    text: str
    unsteady: bool = False
    page_id: int | None = None
    files: Sequence[dict[str, Any]] = ()  # a file that is yet to be fetched has no ``sha256``


_COLUMNS: list[sa.ColumnElement[Any]] = [
    *(changes.c.id, changes.c.run_id, sources.c.url, sources.c.name, notices.c.url),
    *(changes.c.kind, changes.c.changed_at, changes.c.first_run, versions.c.title, versions.c.published_at),
    sa.func.coalesce(documents.c.corrected_label, documents.c.label),
    *(documents.c.summary, versions.c.text, changes.c.unsteady, documents.c.id, versions.c.files),
]
_SELECT = (
    sa.select(*_COLUMNS)
    .select_from(changes)
    .join(notices, notices.c.id == changes.c.notice_id)
    .join(versions, versions.c.id == changes.c.version_id)
    .outerjoin(sources, sources.c.id == changes.c.source_id)
    .outerjoin(documents, documents.c.id == notices.c.document_id)
)


def list_changes(
    connection: sa.Connection,
    *,
    after: int = 0,
    ids: Collection[int] | None = None,
    source_urls: Collection[str] | None = None,
    run_id: int | None = None,
    first_runs: bool = True,
    newest_first: bool = False,
    limit: int | None = None,
) -> list[Change]:
    """The changes with an id above ``after``. ``source_urls`` keeps the notices that any of these sources lists."""
    query = _SELECT.where(changes.c.id > after).order_by(changes.c.id.desc() if newest_first else changes.c.id)
    if source_urls is not None:
        wanted = sa.select(sources.c.id).where(sources.c.key.in_([url_key(url) for url in source_urls]))
        listed = sa.select(listings.c.notice_id).where(listings.c.source_id.in_(wanted.correlate(None)))
        query = query.where(changes.c.notice_id.in_(listed))
    if ids is not None:
        query = query.where(changes.c.id.in_(ids))
    if run_id is not None:
        query = query.where(changes.c.run_id == run_id)
    if not first_runs:
        query = query.where(~changes.c.first_run)
    return [Change(*row) for row in connection.execute(query.limit(limit))]


def last_change_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(changes.c.id))) or 0


def count_changes(connection: sa.Connection, run_id: int) -> dict[str, int]:
    """How many notices the run found new, changed and removed."""
    query = sa.select(changes.c.kind, sa.func.count()).where(changes.c.run_id == run_id).group_by(changes.c.kind)
    return {"new": 0, "changed": 0, "removed": 0} | dict(connection.execute(query).all())


def add_change(
    connection: sa.Connection,
    kind: Kind,
    *,
    run_id: int,
    source_id: int | None,
    notice_id: int,
    version_id: int,
    first_run: bool = False,
    unsteady: bool = False,
) -> None:
    ids = {"run_id": run_id, "source_id": source_id, "notice_id": notice_id, "version_id": version_id}
    # A reader remembers the last id. So ids must become visible in order, and a deleted one's never come again.
    if not dialect_of(connection).keep_ids_in_order(connection):
        ids["id"] = next_id(connection, changes)
    about = {"kind": kind, "changed_at": now(), "first_run": first_run, "unsteady": unsteady}
    day = sa.select(sa.func.coalesce(versions.c.published_at, "")).where(versions.c.id == version_id)
    connection.execute(changes.insert().values(published_at=day.scalar_subquery()), ids | about)
