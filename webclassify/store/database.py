"""Open the result database, and give out its connections and transactions."""

import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite

from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.store import erasing, migrate
from webclassify.store.dialects import BY_SCHEME, dialect_of
from webclassify.store.file_folders import follow_moved_files

T = TypeVar("T")

DEFAULT_URL = "sqlite:///webclassify.db"
SECRET_OPTIONS = ("password", "passwd", "sslpassword", "ssl_key_password")  # of a URL's query
_SCHEMA_LOCK = 0


class Database:
    """One result database, with its schema up to date."""

    def __init__(self, engine: sa.Engine) -> None:
        self.engine, self.dialect = engine, dialect_of(engine)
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
            if self.dialect.is_deadlock(error):
                raise  # the database is well, and the transaction can be tried again
            raise self._unavailable(error) from error

    @contextmanager
    def write(self, lock: int | None = None) -> Iterator[sa.Connection]:
        """A transaction. Those that name the same ``lock`` take turns; on SQLite and MySQL all do."""
        with self.read() as connection, self.dialect.transaction(connection, lock):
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
            is_owed = self.dialect.tables_that_lost_rows(connection)
        if is_owed:
            from webclassify.store.repair import repair  # it needs the whole store, and is seldom needed

            with self.write(_SCHEMA_LOCK) as connection:
                repair(connection)

    def _unavailable(self, error: sa.exc.DBAPIError) -> DatabaseUnavailableError:
        return DatabaseUnavailableError(self.dialect.explain(error, self.location))


def retry_on_clash(transaction: Callable[[], T]) -> T:
    """Run it once more if another has stored one of its keys at the same moment, or deadlocked with it."""
    try:
        return transaction()
    except (sa.exc.IntegrityError, sa.exc.OperationalError):
        return transaction()


def upsert(connection: sa.Connection, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
    """An INSERT that can take an ON CONFLICT clause, with no WHERE. On MySQL, a clash of any unique key counts."""
    return dialect_of(connection).insert(table)


def inserted_id(connection: sa.Connection, insert: sa.Insert, row: Mapping[str, Any] | None = None) -> int:
    """In place of RETURNING, which MySQL lacks. Not for an upsert."""
    key: Any = connection.execute(insert, row).inserted_primary_key
    return int(key[0])


def updated_rows(connection: sa.Connection, update: sa.Executable, **parameters: Any) -> Sequence[Any]:
    """Run an UPDATE under its rows' lock, and give its RETURNING, which must name no column that it sets."""
    return dialect_of(connection).updated(connection, update, parameters)


def resolve_url(text: str | None) -> sa.URL:
    """The URL that is meant, whole: with its driver, or with its file's absolute path."""
    try:
        url = sa.make_url(text or os.environ.get("WEBCLASSIFY_DB") or DEFAULT_URL)
    except (sa.exc.ArgumentError, ValueError):
        # The text is not repeated: it may hold a password.
        raise UserError(
            "The database is not given as a SQLAlchemy URL. "
            "Write sqlite:///pages.db, postgresql://user:password@host/name or mysql://user:password@host/name."
        ) from None
    if (scheme := url.get_backend_name()) not in BY_SCHEME:
        raise UserError(
            f"{scheme} databases are not supported. "
            "Write sqlite:///pages.db, postgresql://user:password@host/name or mysql://user:password@host/name."
        )
    if "@" in (url.host or ""):  # the rest of a password, which would be shown as the host
        raise UserError("The database's URL has a second @. In a password, write it as %40.")
    return BY_SCHEME[scheme].whole_url(url)


def _engine(url: sa.URL) -> sa.Engine:
    try:
        return BY_SCHEME[url.get_backend_name()].engine(url)
    except ValueError as error:
        raise UserError(f"An option of the database's URL cannot be read: {error}.") from None
