"""Keep downloaded files, and say which of them a page has."""

import hashlib
import io
import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any, NamedTuple

import sqlalchemy as sa

from webclassify.attachments import read_attachment
from webclassify.attachments.kinds import extension_of
from webclassify.attachments.limits import MAX_SECONDS
from webclassify.attachments.names import safe_name
from webclassify.attachments.reading import can_read_more
from webclassify.files.writing import replacing
from webclassify.store.database import Database, upsert
from webclassify.store.facts import read_files_again
from webclassify.store.lost_files import lost_urls
from webclassify.store.search_index import index_pages
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents


class Attachment(NamedTuple):
    """A file of a page. ``etag`` and ``last_modified`` are the reply's headers, for a conditional request."""

    url: str
    name: str
    sha256: str
    etag: str | None = None
    last_modified: str | None = None


_CURRENT = (
    sa.select(page_files.c.id, *(page_files.c[name] for name in Attachment._fields))
    .where(page_files.c.document_id == sa.bindparam("document"), page_files.c.replaced_at.is_(None))
    .order_by(page_files.c.id)
)


def keep_file(
    database: Database,
    folder: Path,
    data: bytes | IO[bytes],
    name: str,
    *,
    is_illustration: bool = False,
    before: str | None = None,
) -> str:
    """Put a download in ``folder``, store its text, and return its SHA-256. ``data`` may be an open file.

    If the file that was there ``before`` has the same text, that one stands: servers stamp a file at each download.
    Bytes seen before are read again only if what they needed has been installed since. It may block for a minute and
    commits by itself, so call it in a thread and outside a transaction. It raises ``UserError`` if the folder or the
    database cannot be written.
    """
    file: Any = io.BytesIO(data) if isinstance(data, bytes) else data
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    this_file = kept_files.c.sha256 == sha256
    with database.read() as connection:
        query = sa.select(kept_files.c.folder, kept_files.c.path, kept_files.c.unread, kept_files.c.text).where(
            this_file
        )
        known = connection.execute(query).first()
    if (
        known
        and before
        and before != sha256
        and known.text
        and not known.unread
        and _says(database, before, known.text)
    ):
        return before
    if known and not can_read_more(known.unread, is_illustration=is_illustration):
        if not Path(known.folder, known.path).exists():
            _copy(file, folder / known.path)
            with database.write() as connection:
                connection.execute(kept_files.update().where(this_file).values(folder=str(folder)))
        return sha256
    reading = read_attachment(file, name, is_illustration=is_illustration)
    if before and not known and reading.text and not reading.unread and _says(database, before, reading.text):
        return before
    if not extension_of(name) and reading.kind != "unknown":
        name = f"{name}.{reading.kind}"
    path = known.path if known else f"{sha256[:2]}/{sha256}/{safe_name(name)}"
    _copy(file, folder / path)
    values = reading._asdict() | {"size": size, "folder": str(folder), "path": path}
    with database.write() as connection:
        insert = upsert(connection, kept_files).values(sha256=sha256, **values)
        latest = {name: insert.excluded[name] for name in values}  # not sent twice: the text may be long
        connection.execute(insert.on_conflict_do_update(index_elements=["sha256"], set_=latest))
        if known and reading.text:
            _index_holders(connection, sha256)
    return sha256


def reread_file(database: Database, sha256: str, *, seconds: float = MAX_SECONDS) -> bool:
    """Read a kept file as files are read today, and return whether that gave anything new.

    The stored text stays if less is read now, for want of time or of a program. It raises ``OSError`` if the file is
    not in its folder.
    """
    this_file = kept_files.c.sha256 == sha256
    with database.read() as connection:
        known = connection.execute(kept_files.select().where(this_file)).one()
    with Path(known.folder, known.path).open("rb") as file:
        reading = read_attachment(file, known.path, seconds=seconds)
    if reading == (known.kind, known.text, known.unread) or (
        reading.unread and len(reading.text) < len(known.text) / 2
    ):
        return False
    with database.write() as connection:
        connection.execute(kept_files.update().where(this_file).values(reading._asdict()))
        _index_holders(connection, sha256)
    return True


def _says(database: Database, sha256: str, text: str) -> bool:
    """Whether that file is in its folder and has this text. An earlier release may have read it otherwise."""
    with database.read() as connection:
        kept = connection.execute(kept_files.select().where(kept_files.c.sha256 == sha256)).one()
    try:
        with Path(kept.folder, kept.path).open("rb") as file:
            return bool(kept.text == text or read_attachment(file, kept.path).text == text)
    except OSError:
        return False


def _copy(file: IO[bytes], path: Path) -> None:
    file.seek(0)
    with replacing(path) as draft, draft.open("wb") as copy:
        shutil.copyfileobj(file, copy)


def _index_holders(connection: sa.Connection, sha256: str) -> None:
    holders = sa.select(page_files.c.document_id).where(page_files.c.sha256 == sha256).distinct()
    for document_id in connection.scalars(holders).all():
        index_pages(connection, [document_id])
        read_files_again(connection, document_id)


def current_attachments(connection: sa.Connection, document_id: int) -> dict[str, Attachment]:
    """What the page has now, by URL. Hand one back to ``set_attachments`` after a 304 or a failed download.

    One that is lost from its folder comes without ``etag`` and ``last_modified``, so that it is asked for whole.
    """
    rows = connection.execute(_CURRENT, {"document": document_id}).all()
    lost = lost_urls(connection, document_id) if rows else ()
    return {row.url: Attachment(*(row[1:4] if row.url in lost else row[1:])) for row in rows}


def attachments_at(connection: sa.Connection, key: int) -> dict[str, Attachment]:
    """Those of the page with this URL key, if it is stored."""
    document_id = connection.scalar(sa.select(documents.c.id).where(documents.c.key == key))
    return current_attachments(connection, document_id) if document_id else {}


def set_attachments(connection: sa.Connection, document_id: int, attachments: Iterable[Attachment]) -> bool:
    """Make these, each kept by ``keep_file``, the page's attachments. Return whether its files' contents changed.

    The versions that it had stay in the table and the folder, but leave the ``attachments`` view.
    """
    wanted = {attachment.url: attachment for attachment in attachments}
    had = connection.execute(_CURRENT, {"document": document_id}).all()
    changed = {row.sha256 for row in had} != {attachment.sha256 for attachment in wanted.values()}
    searched_differs = {(row.name, row.sha256) for row in had} != {(a.name, a.sha256) for a in wanted.values()}
    for row in had:
        this_row = page_files.update().where(page_files.c.id == row.id)
        if row.url not in wanted or wanted[row.url].sha256 != row.sha256:
            connection.execute(this_row.values(replaced_at=now()))
        elif (same_file := wanted.pop(row.url)) != row[1:]:
            connection.execute(this_row.values(same_file._asdict()))
    if wanted:
        added = {"document_id": document_id, "attached_at": now()}
        connection.execute(page_files.insert(), [attachment._asdict() | added for attachment in wanted.values()])
    if searched_differs:
        index_pages(connection, [document_id])
    return changed
