"""Open the result database, and give out its connections and transactions."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Self

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import postgresql, sqlite

from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.files.paths import typed_path
from webclassify.store import erasing, migrate
from webclassify.store.file_folders import follow_moved_files
from webclassify.store.tables.documents import owed_repairs

DEFAULT_URL = "sqlite:///webclassify.db"
SQLITE_WAIT_SECONDS = 60
CONNECT_SECONDS = 10
SECRET_OPTIONS = ("password", "sslpassword")  # of a URL's query
_LOCK_SPACE = 0x77636C73  # keeps our advisory locks apart from other programs'
_SCHEMA_LOCK = 0
_DEADLOCK = "40P01"
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class Database:
    """One result database, with its schema up to date."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine = engine
        self.is_sqlite = engine.dialect.name == "sqlite"

    @classmethod
    def open(cls, url: str | None = None, *, create: bool = True) -> Self:
        """Open ``url``, else ``WEBCLASSIFY_DB``, else the default. Without ``create``, a SQLite file must exist."""
        database = cls(_engine(resolve_url(url)))
        if database.is_sqlite and not create and not Path(database.location).exists():
            raise UserError(f"There is no database at {database.location}. Run a crawl first, or name one with --db.")
        try:
            database._update_schema()
        except sa.exc.DBAPIError as error:
            raise database._unavailable(error) from error
        with suppress(DatabaseUnavailableError, sa.exc.ProgrammingError):  # one who may only read still can
            database._repair()
            follow_moved_files(database)
        return database

    @property
    def url(self) -> str:
        """With its password, for opening it again. Show ``location`` instead."""
        return self.engine.url.render_as_string(hide_password=False)

    @property
    def location(self) -> str:
        """Where the database is, for people: never with a password."""
        url = self.engine.url
        return str(url.database) if self.is_sqlite else url.difference_update_query(SECRET_OPTIONS).render_as_string()

    @contextmanager
    def read(self) -> Iterator[sa.Connection]:
        """A connection for queries. It never blocks a writer."""
        try:
            with self.engine.connect() as connection:
                yield connection
        except (sa.exc.OperationalError, sa.exc.InterfaceError) as error:
            if getattr(error.orig, "sqlstate", None) == _DEADLOCK:
                raise  # the database is well, and the transaction can be tried again
            raise self._unavailable(error) from error

    @contextmanager
    def write(self, lock: int | None = None) -> Iterator[sa.Connection]:
        """A transaction. Those that name the same ``lock`` take turns; on SQLite all do."""
        with self.read() as connection, connection.begin():
            if self.is_sqlite:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
            elif lock is not None:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_SPACE, lock)))
            yield connection

    def close(self) -> None:
        self.engine.dispose()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _update_schema(self) -> None:
        with self.read() as connection:
            is_current = migrate.is_current(connection)
        if not is_current:
            with self.write(_SCHEMA_LOCK) as connection:
                migrate.upgrade(connection)
        with self.read() as connection:
            is_owed = erasing.is_owed(connection)
        if is_owed:
            erasing.erase(self.location)

    def _repair(self) -> None:
        with self.read() as connection:
            is_owed = connection.scalar(sa.select(owed_repairs.c.name).limit(1))
        if is_owed:
            from webclassify.store.repair import repair  # it needs the whole store, and is seldom needed

            with self.write(_SCHEMA_LOCK) as connection:
                repair(connection)

    def _unavailable(self, error: sa.exc.DBAPIError) -> DatabaseUnavailableError:
        cause = str(error.orig).strip().splitlines()[0]
        return DatabaseUnavailableError(f"Cannot use the database {self.location}: {cause}")


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can take an ON CONFLICT clause."""
    return sqlite.insert(table) if connection.dialect.name == "sqlite" else postgresql.insert(table)


def resolve_url(text: str | None) -> sa.URL:
    """The URL that is meant, whole: with its driver, or with its file's absolute path."""
    examples = "Write sqlite:///pages.db or postgresql://user:password@host/name."
    try:
        url = sa.make_url(text or os.environ.get("WEBCLASSIFY_DB") or DEFAULT_URL)
    except (sa.exc.ArgumentError, ValueError):
        # The text is not repeated: it may hold a password.
        raise UserError(f"The database is not given as a SQLAlchemy URL. {examples}") from None
    if url.get_backend_name() in ("postgresql", "postgres"):
        return url if "+" in url.drivername else url.set(drivername="postgresql+psycopg")
    if url.get_backend_name() != "sqlite":
        raise UserError(f"{url.get_backend_name()} databases are not supported. {examples}")
    if url.host or url.database in (None, "", ":memory:"):
        raise UserError(f"A SQLite URL needs a file name after three slashes. {examples}")
    return url.set(database=str(typed_path(str(url.database)).resolve()))


def _engine(url: sa.URL) -> sa.Engine:
    create = partial(sa.create_engine, url, json_serializer=_json_text, json_deserializer=from_json)
    if url.get_backend_name() == "sqlite" and sqlite3.sqlite_version_info < (3, 35):  # for RETURNING
        raise UserError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and webclassify needs 3.35 or later. "
            "Use a Python that brings its own, as those of uv and conda do, or use PostgreSQL."
        )
    try:
        if url.get_backend_name() != "sqlite":
            engine = create(connect_args={"connect_timeout": CONNECT_SECONDS, **_KEEPALIVES})
            sa.event.listen(engine, "connect", _configure_postgresql)
            return engine
        wait = float(str(url.query.get("timeout", SQLITE_WAIT_SECONDS)))
        engine = create(connect_args={"isolation_level": None, "timeout": wait})
    except ValueError as error:
        raise UserError(f"An option of the database's URL cannot be read: {error}.") from None
    except (ImportError, sa.exc.NoSuchModuleError) as error:
        raise UserError(
            f"No driver for {url.drivername} is installed. For PostgreSQL, install webclassify's 'postgres' extra."
        ) from error
    sa.event.listen(engine, "connect", _configure_sqlite)
    return engine


def _json_text(value: object) -> str:
    """Every queued link carries JSON, and this writes it several times quicker than the standard module."""
    return to_json(value).decode()


def _configure_postgresql(connection: Any, _: object) -> None:
    # A node that loses power would otherwise hold its crawl's lock for two hours.
    connection.cursor().execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
    connection.commit()


def _configure_sqlite(connection: Any, _: object) -> None:
    # With a write-ahead log, readers never block the crawl and a commit need not wait for the disk.
    connection.executescript("PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA foreign_keys=ON;")
    # Index pages are written over and over. A longer log copies each to the file once, not ten times.
    connection.execute("PRAGMA wal_autocheckpoint=10000")
