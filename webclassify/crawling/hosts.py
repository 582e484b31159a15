"""For each host of a crawl: its best queued link, and when it may next be asked."""

from collections.abc import Collection
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.store.database import updated_rows, upsert
from webclassify.store.tables.crawling import frontier, hosts

_OF_CRAWL = hosts.c.crawl_id == sa.bindparam("crawl")
_THE_HOST = _OF_CRAWL & (hosts.c.name == sa.bindparam("host"))
_TOP_PRIORITY = (
    sa.select(frontier.c.priority)
    .where(frontier.c.crawl_id == hosts.c.crawl_id, frontier.c.state == "queued", frontier.c.host == hosts.c.name)
    .order_by(frontier.c.priority.desc())
    .limit(1)
    .scalar_subquery()
)
_REFRESH = hosts.update().where(_THE_HOST).values(best=_TOP_PRIORITY)
_READY_AT = sa.select(*hosts.c["name", "ready_at"]).where(
    _OF_CRAWL, hosts.c.name.in_(sa.bindparam("names", expanding=True))
)
_PAUSE = (
    hosts.update()
    .where(_THE_HOST, hosts.c.ready_at < sa.bindparam("until"))
    .values(ready_at=sa.bindparam("until"), is_down=sa.bindparam("down"))
)
_LEADING = (
    sa.select(hosts.c.name, hosts.c.best, hosts.c.ready_at)
    .where(_OF_CRAWL, hosts.c.best.is_not(None), hosts.c.ready_at <= sa.bindparam("ready_by"))
    .order_by(hosts.c.best.desc(), hosts.c.ready_at)
    .limit(sa.bindparam("count", type_=sa.Integer))
)


class Host(NamedTuple):
    name: str
    best: float
    ready_at: float


class Hosts:
    """Choosing a host first keeps the choice of a link cheap, however many links the busy hosts have."""

    def __init__(self, crawl_id: int) -> None:
        self._crawl_id = crawl_id

    def leading(self, connection: sa.Connection, ready_by: float, count: int) -> list[Host]:
        """The hosts with the best queued links, best first; among equals, the one that has waited longest."""
        rows = connection.execute(_LEADING, {"crawl": self._crawl_id, "ready_by": ready_by, "count": count})
        return list(map(Host._make, rows.all()))

    def refresh(self, connection: sa.Connection, names: Collection[str]) -> None:
        """Call after any change to the queued links of these hosts."""
        if not names:
            return
        keys = [{"crawl": self._crawl_id, "host": name} for name in names]
        if connection.execute(_REFRESH, keys).rowcount < len(keys):
            rows = [{"crawl_id": self._crawl_id, "name": name, "ready_at": 0} for name in names]
            connection.execute(upsert(connection, hosts).on_conflict_do_nothing(), rows)
            connection.execute(_REFRESH, keys)

    def requeue(self, connection: sa.Connection, update: sa.Update, **parameters: Any) -> int:
        """Run an UPDATE that puts links back in the queue or takes them out, and return how many there are."""
        rows = updated_rows(connection, update.returning(frontier.c.host), **parameters)
        self.refresh(connection, {row.host for row in rows})
        return len(rows)

    def ready_at(self, connection: sa.Connection, names: Collection[str]) -> dict[str, float]:
        rows = connection.execute(_READY_AT, {"crawl": self._crawl_id, "names": list(names)})
        return dict.fromkeys(names, 0.0) | dict(rows.all())

    def pause(self, connection: sa.Connection, name: str, until: float, *, is_down: bool = False) -> None:
        self.refresh(connection, [name])  # an attachment's host has no queued link, and so no row yet
        connection.execute(_PAUSE, {"crawl": self._crawl_id, "host": name, "until": until, "down": is_down})

    def forgive(self, connection: sa.Connection) -> None:
        """End the pauses that the hosts did not ask for."""
        ended = hosts.update().where(_OF_CRAWL, hosts.c.is_down).values(ready_at=0, is_down=False)
        connection.execute(ended, {"crawl": self._crawl_id})
