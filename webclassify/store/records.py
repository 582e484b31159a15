"""Write and read what templates extracted. Each run keeps its own records."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import sqlalchemy as sa

from webclassify.store.database import upsert
from webclassify.store.tables.records import extracted

_ROWS_AT_ONCE = 200


class Record(NamedTuple):
    """``key`` names the thing described, from run to run: a list row's key, or the URL of a page of its own."""

    url: str
    template: str
    key: str
    fields: dict[str, list[str]]
    run_id: int


def save_records(connection: sa.Connection, records: Iterable[Record]) -> None:
    """A record replaces one of the same run, template, URL and key, so a page that is read twice counts once."""
    rows = {(record.run_id, _digest(record)): record for record in records}
    if rows:
        insert = upsert(connection, extracted)
        connection.execute(
            insert.on_conflict_do_update(
                index_elements=["run_id", "digest"], set_={"fields": insert.excluded["fields"]}
            ),
            [record._asdict() | {"digest": digest} for (_, digest), record in rows.items()],
        )


def read_records(
    connection: sa.Connection, *, template: str | None = None, run_id: int | None = None, key: str | None = None
) -> Iterator[Record]:
    """Stream the records that match every filter given, oldest first."""
    filters = {"template": template, "run_id": run_id, "key": key}
    query = (
        sa.select(*(extracted.c[name] for name in Record._fields))
        .where(*(extracted.c[name] == value for name, value in filters.items() if value is not None))
        .order_by(extracted.c.id)
    )
    with connection.execute(query.execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
        yield from (Record(*row) for row in rows)


def _digest(record: Record) -> int:
    identity = json.dumps([record.template, record.url, record.key]).encode()
    return int.from_bytes(hashlib.blake2b(identity, digest_size=8).digest(), "big", signed=True)
