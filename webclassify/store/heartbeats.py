"""When a scheduler last showed that it lives."""

from datetime import datetime

import sqlalchemy as sa

from webclassify.store.database import upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.tasks import heartbeats


def beat(connection: sa.Connection) -> None:
    insert = upsert(connection, heartbeats).values(name="scheduler", beat_at=now())
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"beat_at": now()}))


def last_beat(connection: sa.Connection) -> datetime | None:
    last: datetime | None = connection.scalar(sa.select(heartbeats.c.beat_at))
    return last
