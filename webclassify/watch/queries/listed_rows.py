"""The rows that each source has listed, and when each was last read."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from webclassify.page.urls import host_of, url_key
from webclassify.store.database import upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import runs
from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import listings, notices
from webclassify.watch.notices.model import Row
from webclassify.watch.notices.rereading import Sighting

_AT_ONCE = 5000
_MOST_PINNED = 3
_A_WALK = timedelta(hours=1)
_COUNT = sa.select(sa.func.count()).select_from(listings)
_Listed = sa.Row[*tuple[Any, ...]]


def row_key(source_url: str, row: Row) -> int:
    return url_key(row.url or f"row {row.key} of {source_url}")


def count_listed(connection: sa.Connection, source_id: int, rows: Sequence[Row]) -> int:
    """How many of these rows it has listed before, at this address or another."""
    rows = rows[:_AT_ONCE]
    keys, titles = [url_key(row.url) for row in rows if row.url], [row.title for row in rows]
    is_known = listings.c.key.in_(keys) | listings.c.title.in_(titles)
    return connection.scalar(_COUNT.where(listings.c.source_id == source_id, is_known)) or 0


def listed_in(connection: sa.Connection, source_id: int, run_id: int, count: int) -> list[Row]:
    """Some rows that the run has seen listed, those first that have been read before."""
    query = _of(source_id).where(listings.c.run_id == run_id)
    found = connection.execute(query.order_by(listings.c.notice_id.is_(None), listings.c.page).limit(count))
    return [Row(listed.url or None, listed.title, listed.published_at) for listed in found]


def note_rows(
    connection: sa.Connection, source_id: int, rows: Mapping[int, Row], *, run_id: int, page: int, old_before: str
) -> list[Sighting]:
    """Record a page's rows, given by key. New ones that are dated before ``old_before`` belong to the archive."""
    known = _known(connection, rows)
    moved = _move(connection, source_id, run_id, rows, {one.key for one in known if one.source_id == source_id})
    known = _known(connection, rows) if moved else known
    own = {listed.key: listed for listed in known if listed.source_id == source_id}
    elsewhere = {listed.key: listed for listed in known if listed.notice_id}
    sightings, values, moment = [], [], now()
    for key, row in rows.items():
        before, read = own.get(key), elsewhere.get(key)
        is_other = before is not None and (before.title != row.title or before.page is None)  # retitled, or back
        saved = {
            **{"source_id": source_id, "key": key, "url": row.url or "", "run_id": run_id, "page": page},
            **{"title": row.title, "published_at": row.published_at, "notice_id": read and read.notice_id},
            "first_seen_at": before.first_seen_at if before else moment,
            "first_run": before.first_run if before else (row.published_at or "") < old_before,
            "read_at": None if is_other or not (last := before or read) else last.read_at,
            "media": read.media if read else "",
            "is_deleted": bool(before and before.is_deleted),
        }
        values.append(saved)
        is_repeat = before is not None and before.run_id == run_id
        how = {"is_new": not before, "has_moved": key in moved, "is_repeat": is_repeat}
        sightings.append(_sighting(saved | {"page": before and before.page}, row, **how))
    if values:
        insert = upsert(connection, listings)
        latest = {name: insert.excluded[name] for name in values[0]}
        connection.execute(insert.on_conflict_do_update(index_elements=["source_id", "key"], set_=latest), values)
    return sightings


def note_absences(connection: sa.Connection, source_id: int, since_run: int, pages: int | None) -> None:
    """What stood on the first so many pages, or on any, and is no longer there, is to be looked at at once."""
    absent = (listings.c.source_id == source_id) & (listings.c.run_id < since_run) & listings.c.notice_id.is_not(None)
    absent &= listings.c.page.is_not(None) if pages is None else listings.c.page <= pages
    connection.execute(listings.update().where(absent).values(page=None, read_at=None))


def count_unseen(connection: sa.Connection, source_id: int, since_run: int, lately: datetime) -> int:
    """The rows that were in the list lately, and have not been seen from this run on."""
    query = _COUNT.join(runs).where(listings.c.source_id == source_id, runs.c.started_at > lately)
    return connection.scalar(query.where(listings.c.run_id < since_run, listings.c.page.is_not(None))) or 0


def unsighted(connection: sa.Connection, source_id: int, since_run: int) -> Iterator[Sighting]:
    """The source's notices that have not been seen listed from this run on, unless they are removed."""
    query = (
        _of(source_id)
        .outerjoin(notices, notices.c.id == listings.c.notice_id)
        .outerjoin(documents, documents.c.id == notices.c.document_id)
        .where(listings.c.run_id < since_run, listings.c.url != "", documents.c.removed_at.is_(None))
    )
    for listed in connection.execute(query).mappings().all():
        yield _sighting(dict(listed), Row(listed.url, listed.title, listed.published_at), is_listed=False)


def note_read(connection: sa.Connection, key: int, media: Collection[str]) -> None:
    connection.execute(listings.update().where(listings.c.key == key).values(read_at=now(), media=" ".join(media)))


def last_sighting(connection: sa.Connection, source_id: int, key: int) -> Sighting | None:
    """None if the source has the row under another address by now, or watches another list."""
    listed = connection.execute(_of(source_id).where(listings.c.key == key)).mappings().first()
    return _sighting(dict(listed), Row(listed.url, listed.title, listed.published_at)) if listed else None


def is_taken_out(connection: sa.Connection, source_id: int, key: int) -> bool:
    """It has left the list, and not by its far end: older rows are still there."""
    if not (this := connection.execute(_of(source_id).where(listings.c.key == key)).first()) or this.page:
        return False
    is_older = listings.c.published_at < (this.published_at or "")
    if not this.first_run:  # one walk sees the newest rows first, so only an earlier walk tells
        is_older |= listings.c.first_seen_at < this.first_seen_at - _A_WALK
    older = _COUNT.where(listings.c.source_id == source_id, listings.c.page.is_not(None), is_older)
    return (connection.scalar(older) or 0) > _MOST_PINNED


def namesakes(connection: sa.Connection, key: int) -> list[_Listed]:
    """The other rows of the same sources that have this row's title and day: the same notice, perhaps."""
    this = listings.alias()
    query = listings.select().join(this, (this.c.source_id == listings.c.source_id) & (this.c.key == key))
    alike = (listings.c.title == this.c.title) & listings.c.published_at.is_not_distinct_from(this.c.published_at)
    return list(connection.execute(query.where(alike, listings.c.key != key).limit(10)))


def forget_address(connection: sa.Connection, key: int) -> None:
    connection.execute(listings.delete().where(listings.c.key == key))


def forget_unseen(connection: sa.Connection, source_id: int, since_run: int) -> None:
    """The rows of a list that was the wrong one. What was stored of them stays."""
    connection.execute(listings.delete().where(listings.c.source_id == source_id, listings.c.run_id < since_run))


def _of(source_id: int) -> sa.Select[*tuple[Any, ...]]:
    return listings.select().where(listings.c.source_id == source_id)


def _known(connection: sa.Connection, keys: Collection[int]) -> list[_Listed]:
    listed = list(keys)
    chunks = (listed[start : start + _AT_ONCE] for start in range(0, len(listed), _AT_ONCE))
    return [row for chunk in chunks for row in connection.execute(listings.select().where(listings.c.key.in_(chunk)))]


def _move(
    connection: sa.Connection, source_id: int, run_id: int, rows: Mapping[int, Row], known: Collection[int]
) -> set[int]:
    """Give known rows their new addresses, after a redesign or where links are signed anew. Return their keys.

    One row with a known title and day may be another notice, which only its page can tell. Most of a page cannot be.
    """
    strangers = {key: row for key, row in rows.items() if row.url and key not in known}
    titles = [row.title for row in strangers.values()][:_AT_ONCE]
    query = _of(source_id).where(listings.c.title.in_(titles), listings.c.run_id < run_id, listings.c.url != "")
    former = defaultdict(list)
    for listed in connection.execute(query.order_by(listings.c.first_seen_at.desc())) if titles else ():
        if listed.key not in rows:
            former[listed.title, (listed.published_at or "")[:10]].append(listed)
    names = {key: (row.title, (row.published_at or "")[:10]) for key, row in strangers.items()}
    counts = Counter(names.values())  # some columns give every notice one title, such as 行政处罚决定书
    pairs = {key: former[name][0] for key, name in names.items() if counts[name] == len(former[name]) == 1}
    if len(pairs) <= len(rows) - len(strangers) or (len(pairs) < 2 and len(rows) > len(pairs)):
        return set()
    for key, listed in pairs.items():
        url = rows[key].url or ""
        this_row = (listings.c.source_id == source_id) & (listings.c.key == listed.key)
        connection.execute(listings.update().where(this_row).values(key=key, url=url))
        readdress(connection, listed.key, url)
    return set(pairs)


def readdress(connection: sa.Connection, old_key: int, url: str) -> None:
    """Give the notice at that key, and its page, the address at which it now is. Unless another is stored there."""
    key = url_key(url)
    if not any(connection.scalar(sa.select(table.c.id).where(table.c.key == key)) for table in (notices, documents)):
        moved = notices.update().where(notices.c.key == old_key).values(key=key, url=url, validators={})
        if connection.execute(moved).rowcount:
            page = documents.update().where(documents.c.key == old_key)
            connection.execute(page.values(key=key, url=url, site=host_of(url)))


def _sighting(listed: Mapping[str, Any], row: Row, **how: bool) -> Sighting:
    return Sighting(
        row=row,
        key=listed["key"],
        first_seen_at=listed["first_seen_at"],
        is_archive=listed["first_run"],
        former_page=listed["page"],
        is_deleted=listed["is_deleted"],
        is_read=listed["notice_id"] is not None,
        read_at=listed["read_at"],
        media=frozenset(listed["media"].split()),
        **how,
    )
