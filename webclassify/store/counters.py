"""Numbers that are given out once, even after the thing that bore one is removed."""

import sqlalchemy as sa

from webclassify.store.database import upsert
from webclassify.store.tables.counters import counters


def next_number(connection: sa.Connection, name: str, highest: int) -> int:
    """From 1 on. An old browser tab or script that names a removed thing must not reach the next one added.

    It is also above the ``highest`` in use, which may come from an older release that is still running.
    """
    insert = upsert(connection, counters).values(name=name, last=highest + 1)
    following = sa.case((counters.c.last > highest, counters.c.last), else_=highest) + 1
    connection.execute(insert.on_conflict_do_update(index_elements=["name"], set_={"last": following}))
    number: int = connection.execute(sa.select(counters.c.last).where(counters.c.name == name)).scalar_one()
    return number


def next_id(connection: sa.Connection, table: sa.Table) -> int:
    return next_number(connection, table.name, connection.scalar(sa.select(sa.func.max(table.c.id))) or 0)
