"""Leave no copy in a SQLite file, or in its log, of the secrets that a migration took out of its rows.

That cannot be done inside the migration's transaction. So a table marks it as owed, and outlasts a crash.
"""

import logging
import sqlite3
from contextlib import closing

import sqlalchemy as sa

logger = logging.getLogger("webclassify")

WAIT_SECONDS = 5.0
_OWED = "webclassify_erasing_owed"


def owe(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {_OWED} (nothing_here INTEGER)")


def is_owed(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite" and sa.inspect(connection).has_table(_OWED)


def erase(path: str) -> None:
    """Write the file anew. If that fails, the results must still open: it stays owed until the next time."""
    try:
        with closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None)) as connection:
            _empty_log(connection)  # or a reader who never leaves would have each try add a whole copy to the log
            connection.execute("VACUUM")
            _empty_log(connection)
            connection.execute(f"DROP TABLE IF EXISTS {_OWED}")
    except sqlite3.OperationalError as error:
        logger.warning(
            "%s may still hold secrets in plain text, as it could not be written anew: %s. This is tried whenever it "
            "is opened. Close the other programs that use it, and leave free disk space of twice its size.",
            *(path, error),
        )


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is using it")
