"""MySQL and MariaDB. The modules beside this one are imported only when such a database is opened."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.store.dialects.base import Dialect, create_engine
from webclassify.store.tables.documents import documents, page_traits
from webclassify.store.tables.results import search_batches, search_queue

IDLE_SECONDS = 8 * 3600
PAGES_PROBED = 1000
_IDLE_SECONDS_WITH_LOCK = 300  # a node that loses power would otherwise hold the lock for hours
_DEADLOCK, _NO_ACCESS, _WRONG_PASSWORD, _UNKNOWN_DATABASE = 1213, 1044, 1045, 1049


class MySQL(Dialect):
    schemes = ("mysql", "mariadb")
    snapshot_name = "webclassify.sql"
    indexes_foreign_keys = True

    def whole_url(self, url: sa.URL) -> sa.URL:
        """The one driver serves both, whichever the URL names."""
        if not url.database:
            raise UserError("A MySQL URL needs the database's name. Write mysql://user:password@host/name.")
        return url.set(drivername="mysql+pymysql")

    def engine(self, url: sa.URL) -> sa.Engine:
        try:
            from webclassify.store.dialects import mysql_connection, mysql_sql
        except ImportError as error:
            raise UserError(
                "No driver for MySQL and MariaDB is installed. Install webclassify's 'mysql' extra."
            ) from error
        # The default isolation would hide what others commit meanwhile.
        # Servers, proxies and firewalls drop idle connections, which the ping finds out.
        engine = create_engine(url, isolation_level="READ COMMITTED", pool_pre_ping=True)
        sa.event.listen(engine, "do_connect", mysql_connection.connect)
        mysql_sql.install(engine.dialect)
        return engine

    @contextmanager
    def transaction(self, connection: sa.Connection, lock: int | None) -> Iterator[None]:
        """All take turns, as on SQLite. InnoDB locks each row that a scan meets, so different crawls would deadlock.

        The lock is the connection's, so it outlasts the commits of a migration. Its name is server-wide.
        """
        name = f"webclassify {hashlib.sha256(str(connection.engine.url.database).encode()).hexdigest()[:32]}"
        try:
            with connection.begin():
                if not connection.exec_driver_sql(f"SELECT GET_LOCK('{name}', {IDLE_SECONDS})").scalar():
                    raise DatabaseUnavailableError("Another process has kept the database locked for too long.")
                connection.exec_driver_sql(f"SET wait_timeout = {_IDLE_SECONDS_WITH_LOCK}")
                yield
        finally:
            if not connection.invalidated:
                connection.exec_driver_sql(f"SET @released = RELEASE_LOCK('{name}'), wait_timeout = {IDLE_SECONDS}")

    def lock_tables(self, connection: sa.Connection, *tables: sa.Table) -> None:
        """Every transaction has them all."""

    def those_in(self, connection: sa.Connection, column: sa.Column[int], numbers: list[int]) -> Iterable[int]:
        return connection.scalars(sa.select(column).where(column.in_(numbers)).distinct())

    def snapshot(self, connection: sa.Connection, target: Path, location: str) -> None:
        from webclassify.store.dialects.mysql_dump import dump

        dump(connection, target, location)

    def updated(self, connection: sa.Connection, update: Any, parameters: dict[str, Any]) -> Sequence[Any]:
        """An UPDATE returns no rows here, so they are read before it."""
        rows = connection.execute(sa.select(*update.exported_columns).where(update.whereclause), parameters).all()
        if rows:
            connection.execute(update, parameters)
        return rows

    def joined(self, connection: sa.Connection, ids: sa.Select[Any]) -> str:
        """GROUP_CONCAT would lose the order, and cut a long text short without an error."""
        return " ".join(map(str, connection.scalars(ids).all()))

    def tables_that_lost_rows(self, connection: sa.Connection) -> set[str]:
        """Few users may make triggers, and TRUNCATE fires none. So deleted pages are known by what they leave.

        This runs at every opening, so it looks only at the oldest pages, and at the newest, whose ids may come again.
        """
        page = page_traits.c.document_id
        ends = (sa.select(page).order_by(order).limit(PAGES_PROBED).subquery() for order in (page, page.desc()))
        signs = [sa.select(end).where(~sa.exists().where(documents.c.id == end.c.document_id)) for end in ends]
        if not connection.scalar(sa.select(documents.c.id).limit(1)):
            signs += [sa.select(*table.primary_key) for table in (search_queue, search_batches)]
        return {documents.name} if any(connection.execute(sign.limit(1)).first() for sign in signs) else set()

    def migrating(self, connection: sa.Connection) -> AbstractContextManager[object]:
        from webclassify.store.dialects.mysql_migrating import migrating

        return migrating(connection)

    def is_deadlock(self, error: sa.exc.DBAPIError) -> bool:
        return _code_and_cause(error)[0] == _DEADLOCK

    def explain(self, error: sa.exc.DBAPIError, location: str) -> str:
        code, cause = _code_and_cause(error)
        if code == _WRONG_PASSWORD:
            return (
                f"Cannot use the database {location}: {cause}. Check the user and the password. "
                "In a URL, write @ as %40 and % as %25, or leave the password out and set MYSQL_PWD."
            )
        if code in (_UNKNOWN_DATABASE, _NO_ACCESS):
            return (
                f"Cannot use the database {location}: {cause}. Check its name, or make it with CREATE DATABASE "
                "and GRANT ALL on it to the user."
            )
        return f"Cannot use the database {location}: {cause}"


def _code_and_cause(error: sa.exc.DBAPIError) -> tuple[object, str]:
    arguments = getattr(error.orig, "args", None) or (None,)
    return arguments[0], str(arguments[-1] or "the connection is lost")
