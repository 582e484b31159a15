"""SQLite: one file, and one writer at a time."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.files.paths import typed_path
from webclassify.store.dialects.base import Dialect, create_engine

WAIT_SECONDS = 60


class SQLite(Dialect):
    schemes = ("sqlite",)
    snapshot_name = "webclassify.db"

    def whole_url(self, url: sa.URL) -> sa.URL:
        if url.host or url.database in (None, "", ":memory:"):
            raise UserError("A SQLite URL needs a file name after three slashes. Write sqlite:///pages.db.")
        return url.set(database=str(typed_path(str(url.database)).resolve()))

    def engine(self, url: sa.URL) -> sa.Engine:
        if sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
            raise UserError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and webclassify needs 3.35 or later. "
                "Use a Python that brings its own, as those of uv and conda do, or use PostgreSQL."
            )
        wait = float(str(url.query.get("timeout", WAIT_SECONDS)))
        # The connection used last is used next: a write by one empties the page cache of the others.
        engine = create_engine(url, connect_args={"isolation_level": None, "timeout": wait}, pool_use_lifo=True)
        sa.event.listen(engine, "connect", _configure)
        return engine

    @contextmanager
    def transaction(self, connection: sa.Connection, lock: int | None) -> Iterator[None]:
        with connection.begin():
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield

    def lock_tables(self, connection: sa.Connection, *tables: sa.Table) -> None:
        """Every transaction has them all."""

    def those_in(self, connection: sa.Connection, column: sa.Column[int], numbers: list[int]) -> Iterable[int]:
        is_held = f"EXISTS (SELECT 1 FROM {column.table} WHERE {column} = value)"
        return connection.exec_driver_sql(f"SELECT value FROM json_each(?) WHERE {is_held}", (str(numbers),)).scalars()

    def snapshot(self, connection: sa.Connection, target: Path, location: str) -> sa.URL:
        try:
            connection.connection.cursor().execute("VACUUM INTO ?", (str(target),))
        except sqlite3.Error as error:
            raise UserError(f"Cannot copy {location}: {error}.") from None
        return sa.URL.create("sqlite", database=str(target))


def _configure(connection: Any, _: object) -> None:
    # With a write-ahead log, readers never block the crawl and a commit need not wait for the disk.
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;")
    # Index pages are written over and over. A longer log copies each to the file once, not ten times.
    connection.execute("PRAGMA wal_autocheckpoint=10000")
    # Always, since an update frees a copy of the text too. Only some builds have this on by themselves.
    connection.execute("PRAGMA secure_delete=ON")
