"""What runs write about a source: how it is doing, where its list is, and how far that has been read."""

from dataclasses import dataclass

import sqlalchemy as sa

from webclassify.entities import Status
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import runs
from webclassify.store.tables.watching import sources


@dataclass(frozen=True)
class ListState:
    layout: str | None = None
    first_run_id: int | None = None
    first_day: str = ""
    read_to_end: bool = False
    open_walk: int | None = None


def list_state(connection: sa.Connection, source_id: int) -> ListState | None:
    """None if the source has been deleted."""
    query = sa.select(sources, runs.c.started_at).outerjoin(runs, runs.c.id == sources.c.first_run_id)
    if not (row := connection.execute(query.where(sources.c.id == source_id)).first()):
        return None
    first_day = row.started_at.date().isoformat() if row.started_at else ""
    return ListState(row.layout, row.first_run_id, first_day, row.read_to_end, row.open_walk)


def note_list_found(connection: sa.Connection, source_id: int, run_id: int, layout: str | None) -> None:
    _update(
        connection,
        source_id,
        **{"status": Status.NOTHING_NEW.value, "problem": None, "checked_at": now(), "last_success_at": now()},
        **{"layout": layout, "open_walk": run_id, "first_run_id": sa.func.coalesce(sources.c.first_run_id, run_id)},
    )


def note_list_read(connection: sa.Connection, source_id: int, open_walk: int | None, *, to_end: bool) -> None:
    _update(connection, source_id, open_walk=open_walk, **({"read_to_end": True} if to_end else {}))


def note_fault(connection: sa.Connection, source_id: int, status: Status, problem: str | None) -> None:
    _update(connection, source_id, status=status.value, problem=problem, checked_at=now())


def note_news(connection: sa.Connection, source_id: int, *, is_new_record: bool) -> None:
    """A fault that the run has found stays."""
    status = sa.case((sources.c.status == Status.NOTHING_NEW.value, Status.OK.value), else_=sources.c.status)
    _update(connection, source_id, status=status, **({"last_new_at": now()} if is_new_record else {}))


def forget_layout(connection: sa.Connection, source_id: int) -> None:
    _update(connection, source_id, layout=None)


def _update(connection: sa.Connection, source_id: int, **values: object) -> None:
    connection.execute(sources.update().where(sources.c.id == source_id).values(values))
