"""Each notice's versions, and the changes between them."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.database import inserted_id, upsert
from webclassify.store.lost_files import is_whole
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import changes, listings, notices, versions
from webclassify.watch.notices.diff import File, Version, says_the_same
from webclassify.watch.queries.changes import Kind, add_change
from webclassify.watch.queries.health import note_news

FLIP_WINDOW = timedelta(days=62)  # two turns of an old notice


@dataclass(frozen=True)
class Tracked:
    """A notice as it was last read. ``validators`` are the headers that ask whether its page has changed."""

    id: int
    url: str
    document_id: int | None
    validators: dict[str, str]
    is_removed: bool
    version_id: int
    version: Version


class SeenVersion(NamedTuple):
    id: int
    run_id: int
    seen_at: datetime
    version: Version


_LATEST = (
    sa.select(notices.c.url, notices.c.document_id, notices.c.validators, documents.c.removed_at, versions)
    .join_from(notices, versions, versions.c.notice_id == notices.c.id)
    .outerjoin(documents, documents.c.id == notices.c.document_id)
    .order_by(versions.c.id.desc())
    .limit(1)
)
_LISTED_AS = sa.select(listings.c.notice_id).where(listings.c.key == sa.bindparam("link"))
_BY_LINK = _LATEST.where(notices.c.id.in_(_LISTED_AS))
_BY_KEY = _LATEST.where(notices.c.key == sa.bindparam("link"))


def find_notice(connection: sa.Connection, key: int) -> Tracked | None:
    """By the key of a link that has led to it, or of its own URL."""
    row = connection.execute(_BY_LINK, {"link": key}).first() or connection.execute(_BY_KEY, {"link": key}).first()
    if not row:
        return None
    validators = row.validators if row.validators and is_whole(connection, row.document_id) else {}
    return Tracked(row.notice_id, row.url, row.document_id, validators, bool(row.removed_at), row.id, _version(row))


def track(
    connection: sa.Connection,
    run_id: int,
    link: int,
    url: str,
    version: Version,
    *,
    key: int | None = None,
    document_id: int | None = None,
    validators: dict[str, str] | None = None,
    reworded: bool = False,
) -> Kind | None:
    """Record what the listed ``link`` has led to, and return the change if there is one.

    ``reworded`` says that the page is as it was, and only our reading of it differs: that is no change.
    """
    key = url_key(url) if key is None else key
    values: dict[str, Any] = {"validators": validators or {}} | ({"document_id": document_id} if document_id else {})
    insert = upsert(connection, notices).values(key=key, url=url, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=values))
    notice_id: int = connection.execute(sa.select(notices.c.id).where(notices.c.key == key)).scalar_one()
    before = find_notice(connection, key)  # only now, as that has locked the notice against another crawl
    connection.execute(listings.update().where(listings.c.key == link).values(notice_id=notice_id))
    if before and not before.is_removed and (reworded or says_the_same(before.version, version)):
        if before.version != version:
            connection.execute(versions.update().where(versions.c.id == before.version_id).values(asdict(version)))
        return None
    added = versions.insert().values(notice_id=notice_id, run_id=run_id, seen_at=now(), **asdict(version))
    version_id = inserted_id(connection, added)
    if before and before.is_removed:
        connection.execute(documents.update().where(documents.c.id == before.document_id).values(removed_at=None))
    kind: Kind = "changed" if before and not before.is_removed else "new"
    flips = bool(before) and _flips(connection, kind, notice_id, version)
    _announce(connection, kind, run_id, notice_id, version_id, is_first=not before, flips=flips)
    return kind


def remove(connection: sa.Connection, run_id: int, notice: Tracked) -> None:
    standing = documents.update().where(documents.c.id == notice.document_id, documents.c.removed_at.is_(None))
    if connection.execute(standing.values(removed_at=now())).rowcount:
        flips = _flips(connection, "removed", notice.id, notice.version)
        _announce(connection, "removed", run_id, notice.id, notice.version_id, flips=flips)


def history(connection: sa.Connection, notice_id: int) -> list[SeenVersion]:
    """Oldest first."""
    rows = connection.execute(versions.select().where(versions.c.notice_id == notice_id).order_by(versions.c.id))
    return [SeenVersion(row.id, row.run_id, row.seen_at, _version(row)) for row in rows]


def removals(connection: sa.Connection, notice_id: int) -> dict[int, tuple[int, datetime]]:
    """For the id of each version that was withdrawn, the run that found it gone, and when."""
    rows = connection.execute(changes.select().where(changes.c.notice_id == notice_id, changes.c.kind == "removed"))
    return {row.version_id: (row.run_id, row.changed_at) for row in rows}


def versions_around(connection: sa.Connection, change_id: int) -> tuple[Version | None, Version | None] | None:
    """The notice before and after a change; one of them is None unless it was ``changed``."""
    if not (change := connection.execute(changes.select().where(changes.c.id == change_id)).first()):
        return None
    seen = [seen.version for seen in history(connection, change.notice_id) if seen.id <= change.version_id]
    return (seen[-1], None) if change.kind == "removed" else (seen[-2] if change.kind == "changed" else None, seen[-1])


def _flips(connection: sa.Connection, kind: Kind, notice_id: int, version: Version) -> bool:
    """Whether this change, which is stored already, takes the notice back to where it lately was.

    To be withdrawn and put back is no flip the first time: that is how many sites correct a notice.
    """
    latest = versions.select().where(versions.c.notice_id == notice_id).order_by(versions.c.id.desc()).limit(3)
    rows = connection.execute(latest).all()
    if kind == "changed":
        return len(rows) > 2 and rows[1].seen_at > now() - FLIP_WINDOW and says_the_same(_version(rows[2]), version)
    # It has come back before if a version says what the one before it did.
    pair = rows[1:] if kind == "new" else rows[:2]
    has_come_back = len(pair) == 2 and pair[0].seen_at > now() - FLIP_WINDOW
    return has_come_back and all(says_the_same(_version(row), version) for row in pair)


def _announce(
    connection: sa.Connection,
    kind: Kind,
    run_id: int,
    notice_id: int,
    version_id: int,
    *,
    is_first: bool = False,
    flips: bool = False,
) -> None:
    if flips:
        this = notices.c.id == notice_id
        last_flip = connection.scalar(sa.select(notices.c.flipped_at).where(this))
        connection.execute(notices.update().where(this).values(flipped_at=now()))
        if last_flip and last_flip > now() - FLIP_WINDOW:
            return
    query = sa.select(listings.c.source_id, listings.c.first_run).where(listings.c.notice_id == notice_id)
    listed = connection.execute(query.order_by(listings.c.first_run, listings.c.source_id)).all()
    source_id, first_run = listed[0] if listed else (None, False)
    ids = {"run_id": run_id, "notice_id": notice_id, "version_id": version_id}
    add_change(connection, kind, source_id=source_id, first_run=is_first and first_run, unsteady=flips, **ids)
    for listing in listed:
        note_news(connection, listing.source_id, is_new_record=kind == "new" and not (is_first and listing.first_run))


def _version(row: sa.Row[*tuple[Any, ...]]) -> Version:
    return Version(row.title, row.published_at, row.text, [File(**file) for file in row.files], row.fields)
