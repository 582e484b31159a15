"""What the board of watched columns shows: counts, and changes and notices a page at a time."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import LATEST_FIRST, changes, listings, notices, sources, versions


class Headline(NamedTuple):
    """A change without its text."""

    id: int
    kind: str
    changed_at: datetime
    unsteady: bool
    url: str
    title: str
    published_at: str | None
    source_id: int | None
    source_name: str | None


class Listed(NamedTuple):
    """A row of a source's list. Of its ``attachments``, ``missing`` have not been fetched."""

    url: str
    title: str
    published_at: str | None
    page_url: str | None  # of the stored page; None if it has not been read, or the row has no page
    is_read: bool
    is_removed: bool
    change_id: int | None  # of its last edit
    attachments: int
    missing: int


FIRST_CHECK = "first"  # as a kind of change: new only to us

_KINDS = ("new", "changed", "removed", FIRST_CHECK)
_KIND = sa.case((changes.c.first_run, FIRST_CHECK), else_=changes.c.kind)
_HEADLINES = (
    sa.select(
        *(changes.c.id, _KIND, changes.c.changed_at, changes.c.unsteady),
        *(notices.c.url, versions.c.title, versions.c.published_at),
        *(sources.c.id, sources.c.name),
    )
    .select_from(changes)
    .join(notices, notices.c.id == changes.c.notice_id)
    .join(versions, versions.c.id == changes.c.version_id)
    .outerjoin(sources, sources.c.id == changes.c.source_id)
    .order_by(*LATEST_FIRST)
)


def headlines(
    connection: sa.Connection,
    limit: int,
    *,
    skip: int = 0,
    source_id: int | None = None,
    kind: str | None = None,
    **equal: object,
) -> list[Headline]:
    """The latest run's first, and first checks last. ``equal`` names columns of the changes; None leaves one open."""
    ids = sa.select(changes.c.id).where(*(changes.c[name] == v for name, v in equal.items() if v is not None))
    ids = ids.where(changes.c.first_run.in_([False, True]))  # so that the index serves for one run too
    if kind:
        ids = ids.where(_is_of_kind(kind))
    if source_id:
        ids = ids.where(_is_listed_by(source_id))
    # The ids come first, so that only one page of rows is joined.
    page = list(connection.scalars(ids.order_by(*LATEST_FIRST).offset(skip).limit(limit)))
    return [Headline._make(row) for row in connection.execute(_HEADLINES.where(changes.c.id.in_(page)))]


def count_kinds(connection: sa.Connection, source_id: int, run_id: int) -> dict[str, int]:
    """Of the changes that the run found in this source's notices."""
    counts = [sa.func.count(sa.case((_is_of_kind(kind), 1))).label(kind) for kind in _KINDS]
    query = sa.select(*counts).where(changes.c.run_id == run_id, _is_listed_by(source_id))
    return dict(connection.execute(query).mappings().one())


def _is_of_kind(kind: str) -> sa.ColumnElement[bool]:
    return changes.c.first_run if kind == FIRST_CHECK else ~changes.c.first_run & (changes.c.kind == kind)


def _is_listed_by(source_id: int) -> sa.ColumnElement[bool]:
    """A change names only one of the sources that list its notice. The ``+ 0`` makes the notice's index be used."""
    is_listed = sa.exists().where(listings.c.notice_id == changes.c.notice_id, listings.c.source_id + 0 == source_id)
    return (changes.c.source_id == source_id) | is_listed


def listed_notices(connection: sa.Connection, source_id: int, limit: int, *, skip: int = 0) -> list[Listed]:
    """Newest first: by the row's date, or else the notice's, or else the day on which it appeared."""
    stated = sa.select(sa.func.max(versions.c.published_at)).where(versions.c.notice_id == listings.c.notice_id)
    day = sa.func.coalesce(listings.c.published_at, stated.scalar_subquery())
    appeared = sa.case((listings.c.first_run, ""), else_=sa.cast(listings.c.first_seen_at, sa.Text))
    order = sa.func.coalesce(day, appeared).desc(), listings.c.page.is_(None), listings.c.page
    query = sa.select(listings.c.url, listings.c.title, day, listings.c.notice_id)
    query = query.where(listings.c.source_id == source_id, ~listings.c.is_deleted)
    query = query.order_by(*order, listings.c.first_seen_at.desc(), listings.c.notice_id, listings.c.key)
    rows = connection.execute(query.offset(skip).limit(limit)).all()
    ids = [row.notice_id for row in rows if row.notice_id]
    edits = sa.select(changes.c.notice_id, sa.func.max(changes.c.id)).where(changes.c.notice_id.in_(ids))
    edited = dict(connection.execute(edits.where(changes.c.kind == "changed").group_by(changes.c.notice_id)).all())
    read, listed = _latest_versions(connection, ids), []
    for url, title, published_at, notice_id in rows:
        whole_title, files, page_url, removed_at = read.get(notice_id, ("", [], None, None))
        hashes = [file["sha256"] for file in files if file.get("kind") == "attachment"]
        state = bool(notice_id), bool(removed_at), edited.get(notice_id), len(hashes), hashes.count(None)
        listed.append(Listed(url, whole_title or title, published_at, page_url, *state))
    return listed


def _latest_versions(connection: sa.Connection, notice_ids: Sequence[int]) -> dict[int, Sequence[Any]]:
    latest = sa.select(sa.func.max(versions.c.id)).where(versions.c.notice_id.in_(notice_ids))
    query = (
        sa.select(notices.c.id, versions.c.title, versions.c.files, documents.c.url, documents.c.removed_at)
        .join_from(versions, notices)
        .outerjoin(documents, documents.c.id == notices.c.document_id)
        .where(versions.c.id.in_(connection.scalars(latest.group_by(versions.c.notice_id)).all()))
    )
    return {row.id: row[1:] for row in connection.execute(query)}


def last_change_before(connection: sa.Connection, moment: datetime) -> int:
    query = sa.select(changes.c.id).where(changes.c.changed_at < moment).order_by(changes.c.id.desc()).limit(1)
    return connection.scalar(query) or 0


def count_news(connection: sa.Connection, since: datetime) -> int:
    """Changes, without what a source listed when it was first read."""
    return connection.scalar(sa.select(sa.func.count()).where(changes.c.changed_at >= since, ~changes.c.first_run)) or 0


def count_notices(connection: sa.Connection, source_ids: Collection[int]) -> dict[int, int]:
    query = sa.select(listings.c.source_id, sa.func.count(listings.c.notice_id))
    return dict(connection.execute(query.where(listings.c.source_id.in_(source_ids)).group_by("source_id")).all())
