"""What the store asks of each kind of database, with the answers that most of them share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from pydantic_core import from_json, to_json
from sqlalchemy.dialects import postgresql, sqlite

from webclassify.errors import UserError
from webclassify.store.tables.documents import owed_repairs

CONNECT_SECONDS = 10


class TooLargeError(UserError):
    """The database cannot take this value. It is well, and takes others."""


class Dialect(ABC):
    schemes: tuple[str, ...]  # of its URLs
    snapshot_name: str
    enforces_foreign_keys = False  # also against a DELETE that is made by hand
    indexes_foreign_keys = False

    @abstractmethod
    def whole_url(self, url: sa.URL) -> sa.URL:
        """With its driver, or with its file's absolute path."""

    @abstractmethod
    def engine(self, url: sa.URL) -> sa.Engine: ...

    @abstractmethod
    def transaction(self, connection: sa.Connection, lock: int | None) -> AbstractContextManager[object]:
        """Those that name the same ``lock`` take turns."""

    @abstractmethod
    def lock_tables(self, connection: sa.Connection, *tables: sa.Table) -> None:
        """Keep all other writers out of them, until the transaction ends."""

    @abstractmethod
    def those_in(self, connection: sa.Connection, column: sa.Column[int], numbers: list[int]) -> Iterable[int]:
        """The numbers that an indexed column holds, without reading every row of a number that has many."""

    @abstractmethod
    def snapshot(self, connection: sa.Connection, target: Path, location: str) -> sa.URL | None:
        """Write the database as it is at one moment to a file. Return its URL, if it can be opened as it is."""

    def insert(self, table: sa.Table) -> sqlite.Insert | postgresql.Insert:
        return sqlite.insert(table)

    def updated(self, connection: sa.Connection, update: Any, parameters: dict[str, Any]) -> Sequence[Any]:
        return connection.execute(update, parameters).all()

    def joined(self, connection: sa.Connection, ids: sa.Select[Any]) -> str:
        """The ``id`` column in its order, with spaces. One text is several times quicker to fetch than many rows."""
        return connection.scalar(sa.select(sa.func.aggregate_strings(sa.cast(ids.subquery().c.id, sa.Text), " "))) or ""

    def keep_ids_in_order(self, connection: sa.Connection) -> bool:
        """Have the ids that this transaction is given become visible before any later ones. Return whether it can."""
        return False

    def tables_that_lost_rows(self, connection: sa.Connection) -> set[str]:
        """To a DELETE that was made by hand."""
        return set(connection.scalars(sa.select(owed_repairs.c.name)))

    def migrating(self, connection: sa.Connection) -> AbstractContextManager[object]:
        return nullcontext()

    def is_deadlock(self, error: sa.exc.DBAPIError) -> bool:
        return False

    def explain(self, error: sa.exc.DBAPIError, location: str) -> str:
        cause = str(error.orig).strip().splitlines()[0]
        return f"Cannot use the database {location}: {cause}"


def create_engine(url: sa.URL, **options: Any) -> sa.Engine:
    return sa.create_engine(url, json_serializer=_json_text, json_deserializer=from_json, **options)


def _json_text(value: object) -> str:
    """Every queued link carries JSON, and this writes it several times quicker than the standard module."""
    return to_json(value).decode()
