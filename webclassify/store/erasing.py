"""Leave no copy in a SQLite file, or in its log, of deleted text or of the secrets that a migration took out.

``secure_delete`` overwrites nearly all of it, but not the scraps that moving a row has left in a page that is in use.
Only writing the file anew ends those. A migration cannot do that inside its transaction, so a table marks it as owed,
and outlasts a crash.
"""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from webclassify.errors import UserError

logger = logging.getLogger("webclassify")

WAIT_SECONDS = 5.0
QUICK_BYTES = 500_000_000  # a file of this size is written anew in seconds
_OWED = "webclassify_erasing_owed"


def owe(connection: sa.Connection) -> None:
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {_OWED} (nothing_here INTEGER)")


def is_owed(connection: sa.Connection) -> bool:
    return connection.dialect.name == "sqlite" and sa.inspect(connection).has_table(_OWED)


def erase(path: str) -> None:
    """Write the file anew. If that fails, the results must still open: it stays owed until the next time."""
    try:
        with _connect(path) as connection:
            _write_anew(connection)
            connection.execute(f"DROP TABLE IF EXISTS {_OWED}")
    except sqlite3.OperationalError as error:
        logger.warning(
            "%s may still hold secrets in plain text, as it could not be written anew: %s. This is tried whenever it "
            "is opened. Close the other programs that use it, and leave free disk space of twice its size.",
            *(path, error),
        )


def erase_deleted(path: str, *, is_patient: bool) -> None:
    """Write the file anew, if it is small or the user ``is_patient``. Raise ``UserError`` if something may be left."""
    try:
        with _connect(path) as connection:
            _empty_log(connection)
            if not is_patient and Path(path).stat().st_size > QUICK_BYTES:
                raise UserError(
                    "The deleted text is overwritten, but scraps of it may stay in the database's file, which is too "
                    "large to be written anew now. The next webclassify delete or webclassify prune does that."
                )
            _write_anew(connection)
    except sqlite3.OperationalError as error:
        raise UserError(
            f"The rows are deleted, but the database's file keeps its size and may still hold their text: {error}."
        ) from error


def _connect(path: str) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=WAIT_SECONDS, isolation_level=None))


def _write_anew(connection: sqlite3.Connection) -> None:
    _empty_log(connection)  # or a reader who never leaves would have each try add a whole copy to the log
    connection.execute("VACUUM")
    _empty_log(connection)


def _empty_log(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
        raise sqlite3.OperationalError("another program is using it")
