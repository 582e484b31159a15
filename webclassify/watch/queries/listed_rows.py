"""The rows that each source has listed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.database import upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import listings, notices
from webclassify.watch.notices.model import Row

_KEYS_AT_ONCE = 5000


@dataclass(frozen=True)
class Sighting:
    """A row of a list page, against what its source listed before."""

    row: Row
    day: str  # of its publication, or else of its first sighting
    is_new: bool
    is_repeat: bool = False  # this run has seen it already, as it does a pinned row
    is_due: bool = True  # it has never been read, or the list now gives it another title


def row_key(source_url: str, row: Row) -> int:
    return url_key(row.url or f"row {row.key} of {source_url}")


def lists_any(connection: sa.Connection, source_id: int, rows: Sequence[Row]) -> bool:
    keys = [url_key(row.url) for row in rows[:_KEYS_AT_ONCE] if row.url]
    query = sa.select(listings.c.key).where(listings.c.source_id == source_id, listings.c.key.in_(keys))
    return connection.scalar(query.limit(1)) is not None


def listed_any_in(connection: sa.Connection, source_id: int, run_id: int) -> bool:
    query = sa.select(listings.c.key).where(listings.c.source_id == source_id, listings.c.run_id == run_id)
    return connection.scalar(query.limit(1)) is not None


def note_rows(
    connection: sa.Connection, source_id: int, source_url: str, run_id: int, rows: Sequence[Row], old_before: str
) -> list[Sighting]:
    """Record a page's rows. New ones that are dated before ``old_before`` count as the source's first run's."""
    by_key, moment = {row_key(source_url, row): row for row in rows}, now()
    own, read = {}, {}
    for start in range(0, len(keys := list(by_key)), _KEYS_AT_ONCE):
        for listed in connection.execute(listings.select().where(listings.c.key.in_(keys[start:][:_KEYS_AT_ONCE]))):
            if listed.source_id == source_id:
                own[listed.key] = listed
            if listed.notice_id:
                read[listed.key] = listed.notice_id
    sightings, values = [], []
    for key, row in by_key.items():
        before = own.get(key)
        day = (row.published_at or (before.first_seen_at if before else moment).isoformat())[:10]
        is_due = key not in read or (before is not None and before.title != row.title)
        sightings.append(Sighting(row, day, not before, before is not None and before.run_id == run_id, is_due))
        values.append(
            {"source_id": source_id, "key": key, "url": row.url or "", "notice_id": read.get(key), "run_id": run_id}
            | {"title": row.title, "published_at": row.published_at, "first_seen_at": moment}
            | {"first_run": (row.published_at or "") < old_before}
        )
    if values:
        insert = upsert(connection, listings)
        latest = {name: insert.excluded[name] for name in ("url", "title", "published_at", "notice_id", "run_id")}
        connection.execute(insert.on_conflict_do_update(index_elements=["source_id", "key"], set_=latest), values)
    return sightings


def unsighted(connection: sa.Connection, source_id: int, since_run: int) -> Iterator[Sighting]:
    """The source's notices that have not been seen listed from this run on, unless they are removed."""
    query = (
        listings.select()
        .outerjoin(notices, notices.c.id == listings.c.notice_id)
        .outerjoin(documents, documents.c.id == notices.c.document_id)
        .where(listings.c.source_id == source_id, listings.c.run_id < since_run, listings.c.url != "")
        .where(documents.c.removed_at.is_(None))
    )
    for listed in connection.execute(query).all():
        is_read = listed.notice_id is not None
        day = ((is_read and listed.published_at) or listed.first_seen_at.isoformat())[:10]
        yield Sighting(Row(listed.url, listed.title, listed.published_at), day, is_new=False, is_due=not is_read)
