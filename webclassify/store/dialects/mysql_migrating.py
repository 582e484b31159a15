"""Migrate a MySQL database, in which each change of the schema commits by itself.

A migration that was cut short is run again from its start. A journal names the changes that were begun, and only those
may find their work done. So a table of the user's own that has one of our names is never taken for ours.
A change of rows in plain SQL is made once. One that has parameters must bear being made again.
"""

import hashlib
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import pymysql
import sqlalchemy as sa
from pymysql.constants import ER

from webclassify.store.migrate import VERSION_TABLE

JOURNAL = "webclassify_migrating"
_INDEXED_BEGINNING = 100  # characters
_DONE_ALREADY = (
    *(ER.TABLE_EXISTS_ERROR, ER.DUP_FIELDNAME, ER.DUP_KEYNAME, ER.BAD_TABLE_ERROR, ER.CANT_DROP_FIELD_OR_KEY),
    4092,  # MariaDB's for a view that is gone
)
_LONG_TEXTS = sa.text(
    "SELECT column_name FROM information_schema.columns"
    " WHERE table_schema = database() AND table_name = :name AND data_type = 'longtext'"
)


@contextmanager
def migrating(connection: sa.Connection) -> Iterator[None]:
    connection.exec_driver_sql(f"CREATE TABLE IF NOT EXISTS {JOURNAL} (step CHAR(64) PRIMARY KEY) ENGINE=InnoDB")
    hooks: list[tuple[Any, str, Any]] = [
        (connection, "before_execute", _index_beginnings),
        (connection.engine, "do_execute", partial(_journalled, Counter())),
    ]
    for hook in hooks:
        sa.event.listen(*hook)
    try:
        yield
    finally:
        for hook in hooks:
            sa.event.remove(*hook)
    connection.exec_driver_sql(f"DROP TABLE {JOURNAL}")


def _journalled(met: Counter[str], cursor: Any, statement: str, parameters: Any, _: object) -> bool:
    """Return whether the statement has been dealt with. ``met`` counts those of the migration so far."""
    verb = statement.split(maxsplit=1)[0].upper()
    changes_rows = verb in ("INSERT", "UPDATE", "DELETE") and not parameters
    if changes_rows and VERSION_TABLE in statement:  # the migration's end
        met.clear()
        cursor.execute(f"DELETE FROM {JOURNAL}")
        return False
    if not changes_rows and verb not in ("CREATE", "ALTER", "DROP"):
        return False
    met[statement] += 1
    step = hashlib.sha256(f"{met[statement]} {statement}".encode()).hexdigest()
    # This row is committed together with changed rows, but just before a change of the schema.
    is_first_try = cursor.execute(f"INSERT IGNORE INTO {JOURNAL} VALUES (%s)", [step])
    try:
        if is_first_try or not changes_rows:
            cursor.execute(statement, parameters)
    except pymysql.MySQLError as error:
        if is_first_try and cursor.connection.open:
            cursor.execute(f"DELETE FROM {JOURNAL} WHERE step = %s", [step])
            cursor.connection.commit()
        if is_first_try or error.args[0] not in _DONE_ALREADY:
            raise
    return True


def _index_beginnings(connection: sa.Connection, statement: Any, *_: object) -> None:
    if isinstance(statement, sa.schema.CreateIndex):
        index: Any = statement.element
        texts = connection.scalars(_LONG_TEXTS, {"name": index.table.name}).all()
        if lengths := {name: _INDEXED_BEGINNING for name in texts if name in index.columns}:
            index.dialect_options["mysql"]["length"] = lengths
