"""PostgreSQL."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from webclassify.errors import UserError
from webclassify.store.dialects.base import CONNECT_SECONDS, Dialect, create_engine

_LOCK_SPACE = 0x77636C73  # keeps our advisory locks apart from other programs'
_ORDER_LOCK = 0x77636C7363686E67
_DEADLOCK = "40P01"
_KEEPALIVES = {"keepalives_idle": 30, "keepalives_interval": 10, "keepalives_count": 3}


class PostgreSQL(Dialect):
    schemes = ("postgresql", "postgres")
    snapshot_name = "webclassify.dump"
    enforces_foreign_keys = True

    def whole_url(self, url: sa.URL) -> sa.URL:
        return url if "+" in url.drivername else url.set(drivername="postgresql+psycopg")

    def engine(self, url: sa.URL) -> sa.Engine:
        try:
            engine = create_engine(url, connect_args={"connect_timeout": CONNECT_SECONDS, **_KEEPALIVES})
        except (ImportError, sa.exc.NoSuchModuleError) as error:
            raise UserError(
                f"No driver for {url.drivername} is installed. For PostgreSQL, install webclassify's 'postgres' extra."
            ) from error
        sa.event.listen(engine, "connect", _configure)
        return engine

    @contextmanager
    def transaction(self, connection: sa.Connection, lock: int | None) -> Iterator[None]:
        with connection.begin():
            if lock is not None:
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_LOCK_SPACE, lock)))
            yield

    def lock_tables(self, connection: sa.Connection, *tables: sa.Table) -> None:
        connection.exec_driver_sql(f"LOCK TABLE {', '.join(table.name for table in tables)} IN EXCLUSIVE MODE")

    def those_in(self, connection: sa.Connection, column: sa.Column[int], numbers: list[int]) -> Iterable[int]:
        given = "SELECT value::bigint FROM json_array_elements_text(CAST(:numbers AS json))"
        is_held = f"EXISTS (SELECT 1 FROM {column.table} WHERE {column} = value::bigint)"
        return connection.scalars(sa.text(f"{given} WHERE {is_held}"), {"numbers": str(numbers)})

    def snapshot(self, connection: sa.Connection, target: Path, location: str) -> None:
        """For ``pg_restore``. The password goes by the environment, as every user can see a command line."""
        if not (program := shutil.which("pg_dump")):
            raise UserError(
                "A PostgreSQL database is backed up with pg_dump, which is not on the PATH. Install PostgreSQL's "
                "client programs (apt-get install postgresql-client), in the server's version or a later one."
            )
        url = connection.engine.url
        password = url.password or url.query.get("password")
        public = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
        done = subprocess.run(
            [program, "--format=custom", "--no-password", f"--file={target}", f"--dbname={public.render_as_string()}"],
            env=os.environ | ({"PGPASSWORD": str(password)} if password else {}),
            capture_output=True,
            text=True,
            errors="replace",
        )
        if done.returncode:
            raise UserError(f"pg_dump could not copy {location}: {' '.join(done.stderr.split())}")

    def insert(self, table: sa.Table) -> postgresql.Insert:
        return postgresql.insert(table)

    def keep_ids_in_order(self, connection: sa.Connection) -> bool:
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_ORDER_LOCK)))
        return True

    def is_deadlock(self, error: sa.exc.DBAPIError) -> bool:
        return getattr(error.orig, "sqlstate", None) == _DEADLOCK


def _configure(connection: Any, _: object) -> None:
    # A node that loses power would otherwise hold its crawl's lock for two hours.
    connection.cursor().execute("; ".join(f"SET tcp_{name} = {value}" for name, value in _KEEPALIVES.items()))
    connection.commit()
