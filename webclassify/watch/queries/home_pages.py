"""Keep home pages, the turn of each to be looked at, and the columns that were found on it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from webclassify.entities import Source
from webclassify.page.urls import url_key
from webclassify.store.database import upsert
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tables.home_pages import found_columns, home_pages
from webclassify.store.tables.watching import listings
from webclassify.watch.discovery.choice import successor
from webclassify.watch.discovery.links import is_same_host
from webclassify.watch.discovery.model import Column, Survey
from webclassify.watch.notices.model import Row

LOOK_AGAIN, TRY_AGAIN = timedelta(30), timedelta(1)

_ROWS_KEPT = 30


@dataclass(frozen=True)
class Found:
    id: int
    column: Column
    moved_from: str | None
    is_offered: bool
    is_watched: bool


@dataclass(frozen=True)
class Home:
    """``words`` are the subject by which its columns are ticked."""

    url: str
    name: str = ""
    words: list[str] = field(default_factory=list)
    render: bool = False
    public_only: bool = False
    task_id: int | None = None
    # What only a look writes
    looked_at: datetime | None = None
    due_at: datetime | None = None
    problem: str | None = None
    untried: int = 0
    id: int = 0
    found: list[Found] = field(default_factory=list)

    @property
    def is_waiting(self) -> bool:
        """For a look to begin, or to end."""
        return bool(self.due_at and self.due_at <= now())

    @property
    def offers(self) -> list[Found]:
        return [found for found in self.found if found.is_offered]


def save_home(connection: sa.Connection, home: Home) -> int:
    """Add it, or replace the options that are given. Either way a look is due."""
    options = {"name": home.name, "words": home.words, "render": home.render, "task_id": home.task_id}
    new = {"key": url_key(home.url), "url": home.url, "public_only": home.public_only, "untried": 0, "due_at": now()}
    insert = upsert(connection, home_pages).values(options | new)
    given = {name: value for name, value in options.items() if value}
    changes = given | {"due_at": now()} | ({"public_only": True} if home.public_only else {})
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=changes))
    return int(connection.execute(sa.select(home_pages.c.id).where(home_pages.c.key == new["key"])).scalar_one())


def list_homes(connection: sa.Connection, ids: Collection[int] | None = None) -> list[Home]:
    """Oldest first, each with the columns that it has now."""
    chosen = sa.true() if ids is None else home_pages.c.id.in_(ids)
    watched = {url_key(source.url) for source in list_sources(connection)}
    found: dict[int, list[Found]] = defaultdict(list)
    query = sa.select(found_columns).join(home_pages).where(chosen, ~found_columns.c.is_gone)
    for row in connection.execute(query.order_by(found_columns.c.id)):
        column = Column(row.url, row.name, [Row(*values) for values in row.rows], row.same_as)
        moved_from = row.moved_from if row.moved_from and url_key(row.moved_from) in watched else None
        is_watched = row.key in watched
        found[row.home_id].append(Found(row.id, column, moved_from, row.is_offered and not is_watched, is_watched))
    columns = (home_pages.c[one.name] for one in fields(Home) if one.name != "found")
    rows = connection.execute(sa.select(*columns).where(chosen).order_by(home_pages.c.id)).mappings()
    return [Home(**row, found=found[row["id"]]) for row in rows]


def due_home_ids(connection: sa.Connection) -> list[int]:
    return list(connection.scalars(sa.select(home_pages.c.id).where(_is_due()).order_by(home_pages.c.due_at)))


def claim(connection: sa.Connection, home_id: int, how_long: timedelta) -> bool:
    """Take its turn, if that has come and no other process has it."""
    update = home_pages.update().where(home_pages.c.id == home_id, _is_due()).values(busy_until=now() + how_long)
    return bool(connection.execute(update).rowcount)


def change_home(connection: sa.Connection, home_id: int, **values: Any) -> bool:
    return bool(connection.execute(home_pages.update().where(home_pages.c.id == home_id).values(values)).rowcount)


def delete_home(connection: sa.Connection, home_id: int) -> None:
    connection.execute(home_pages.delete().where(home_pages.c.id == home_id))


def note_failure(connection: sa.Connection, home_id: int, problem: str) -> None:
    change_home(connection, home_id, problem=problem, due_at=now() + TRY_AGAIN, busy_until=None)


def note_survey(connection: sa.Connection, home: Home, survey: Survey) -> None:
    """What was never seen before is offered. A look that missed some pages takes nothing away, and is made again."""
    due_at = now() + (TRY_AGAIN if survey.problem else LOOK_AGAIN)
    said = {"name": home.name or survey.name, "problem": survey.problem, "untried": survey.untried + survey.unanswered}
    if not change_home(connection, home.id, **said, looked_at=now(), due_at=due_at, busy_until=None):
        return  # it was forgotten meanwhile
    own = found_columns.c.home_id == home.id
    if survey.columns and not (survey.problem or survey.unanswered):
        connection.execute(found_columns.update().where(own).values(is_gone=True))
    moves = _moves(connection, survey)
    told = dict(connection.execute(sa.select(found_columns.c.key, found_columns.c.moved_from).where(own)).all())
    for column in survey.columns:
        key, moved_from = url_key(column.url), moves.get(column.url)
        rows = [(row.url, row.title, row.published_at) for row in column.rows[:_ROWS_KEPT]]
        values = {"url": column.url, "name": column.name, "rows": rows, "same_as": column.same_as, "is_gone": False}
        values |= {"moved_from": moved_from} | (
            {"is_offered": True} if moved_from and told.get(key) != moved_from else {}
        )
        insert = upsert(connection, found_columns).values({"home_id": home.id, "key": key, "is_offered": True} | values)
        connection.execute(insert.on_conflict_do_update(index_elements=["home_id", "key"], set_=values))


def close_offers(connection: sa.Connection, ids: Collection[int]) -> None:
    connection.execute(found_columns.update().where(found_columns.c.id.in_(ids)).values(is_offered=False))


def count_offers(connection: sa.Connection) -> int:
    query = sa.select(found_columns.c.key).where(found_columns.c.is_offered, ~found_columns.c.is_gone)
    return len(set(connection.scalars(query)) - {url_key(source.url) for source in list_sources(connection)})


def _is_due() -> sa.ColumnElement[bool]:
    return (home_pages.c.due_at <= now()) & (home_pages.c.busy_until.is_(None) | (home_pages.c.busy_until < now()))


def _moves(connection: sa.Connection, survey: Survey) -> dict[str, str]:
    """By its new URL, the old one of each watched column that is broken and that the site no longer links to."""
    sources = [source for source in list_sources(connection) if is_same_host(source.url, survey.url)]
    watched, linked = ({url_key(one.url) for one in some} for some in (sources, survey.columns))
    free = [column for column in survey.columns if url_key(column.url) not in watched and not column.same_as]
    gone = (source for source in sources if source.is_broken and url_key(source.url) not in linked)
    pairs = ((successor(_as_last_seen(connection, source), free), source) for source in gone)
    return {column.url: source.url for column, source in pairs if column}


def _as_last_seen(connection: sa.Connection, source: Source) -> Column:
    newest = listings.c.published_at.desc().nulls_last(), listings.c.first_seen_at.desc()
    query = sa.select(listings.c.url, listings.c.title).where(listings.c.source_id == source.id).order_by(*newest)
    rows: Sequence[Any] = connection.execute(query.limit(_ROWS_KEPT)).all()
    name = connection.scalar(sa.select(found_columns.c.name).where(found_columns.c.key == url_key(source.url)).limit(1))
    return Column(source.url, name or source.name, [Row(*row) for row in rows])
