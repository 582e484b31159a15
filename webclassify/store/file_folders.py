"""Where a database's files are, also after it has been moved or copied."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from webclassify.attachments.names import safe_name
from webclassify.files.paths import typed_path
from webclassify.store.tables.attachments import kept_files

if TYPE_CHECKING:
    from webclassify.store.database import Database

_SAMPLE = 20  # files, by which a folder is known again


def files_folder(database: "Database", setting: str | None = None) -> Path:
    """The ``setting``, else the variable ``WEBCLASSIFY_FILES``, else ``news.files`` for a database called news.

    That is beside a SQLite file, and in the working folder for PostgreSQL.
    """
    if chosen := setting or os.environ.get("WEBCLASSIFY_FILES"):
        return typed_path(chosen).resolve()
    if database.is_sqlite:
        return Path(database.location).with_name(f"{Path(database.location).stem}.files")
    return Path(f"{safe_name(database.engine.url.database or 'webclassify')}.files").resolve()


def follow_moved_files(database: "Database") -> None:
    """Record where the files are now. The ``attachments`` view gives absolute paths, for any program to open."""
    with database.read() as connection:
        moves = [
            {"file": sha256, "place": str(place)}
            for folder in _folders(connection)
            for sha256, place in _moved_from(connection, folder, _likely_places(database, folder))
        ]
    if moves:
        with database.write() as connection:
            this_file = kept_files.update().where(kept_files.c.sha256 == sa.bindparam("file"))
            connection.execute(this_file.values(folder=sa.bindparam("place")), moves)


def _folders(connection: sa.Connection) -> Iterator[str]:
    """One step in the index for each, where DISTINCT would read all of it."""
    folder = ""
    while folder := connection.scalar(sa.select(sa.func.min(kept_files.c.folder)).where(kept_files.c.folder > folder)):
        yield folder


def _likely_places(database: "Database", folder: str) -> list[Path]:
    """A copy of a database takes the files beside it, even while the original's are still there."""
    old, own, places = Path(folder), files_folder(database), []
    if old == own:
        return []
    if database.is_sqlite:
        names = [name for name in folder.replace("\\", "/").split("/") if name]  # it may have come from Windows
        places = [Path(database.location).parent.joinpath(*names[start:]) for start in range(len(names))]
    if old in places and is_there(old):
        return []
    if database.is_sqlite or not is_there(old):
        places.append(own)
    return [place for place in places if place != old and is_there(place)]


def _moved_from(connection: sa.Connection, folder: str, places: list[Path]) -> list[tuple[str, Path]]:
    files = sa.select(kept_files.c.sha256, kept_files.c.path).where(kept_files.c.folder == folder)
    for place in places:
        if any(is_there(place, file.path) for file in connection.execute(files.limit(_SAMPLE)).all()):
            return [(file.sha256, place) for file in connection.execute(files) if is_there(place, file.path)]
    return []


def is_there(folder: str | Path, path: str = "") -> bool:
    """``Path.exists`` would raise for a folder of another user's."""
    return os.access(Path(folder, path), os.F_OK)
