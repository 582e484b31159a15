"""The watched columns: how each is fetched, and how it is doing."""

from collections.abc import Collection
from dataclasses import dataclass, field, fields
from datetime import datetime
from enum import StrEnum
from typing import Any

import sqlalchemy as sa

from webclassify.page.urls import url_key
from webclassify.store.database import upsert
from webclassify.store.tables.watching import sources

_OPTIONS = ("name", "template", "render", "headers", "cookies", "proxy")


class Status(StrEnum):
    OK = "ok"
    NOTHING_NEW = "nothing new"
    LAYOUT_CHANGED = "layout changed"
    SUDDENLY_EMPTY = "suddenly empty"
    NO_LIST = "no list"  # none has ever been found on its page
    DOWN = "down"


@dataclass(frozen=True)
class Source:
    """A column, known by the URL of its first list page. ``template`` is a stored template's name, or a file."""

    url: str
    name: str = ""
    template: str | None = None
    render: bool = False
    # These may hold secrets, so they stay out of repr(), and with it out of logs.
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    cookies: dict[str, str] = field(default_factory=dict, repr=False)
    proxy: str | None = field(default=None, repr=False)
    # Health, which only a run writes
    status: Status | None = None
    problem: str | None = None
    checked_at: datetime | None = None
    last_success_at: datetime | None = None
    last_new_at: datetime | None = None
    id: int = 0

    @property
    def is_broken(self) -> bool:
        return self.status not in (None, Status.OK, Status.NOTHING_NEW)


_SELECT = sa.select(*(sources.c[declared.name] for declared in fields(Source))).order_by(sources.c.id)


def save_source(connection: sa.Connection, source: Source) -> Source:
    """Add the source, or replace the options of the one with its URL. Its health and history stay."""
    options = {name: getattr(source, name) for name in _OPTIONS}
    insert = upsert(connection, sources).values(key=url_key(source.url), url=source.url, **options)
    # Another template or a browser finds the list in another place.
    is_read_alike = sources.c.template.is_not_distinct_from(source.template) & (sources.c.render == source.render)
    layout = sa.case((is_read_alike, sources.c.layout))
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=options | {"layout": layout}))
    return list_sources(connection, [source.url])[0]


def source_of(connection: sa.Connection, url: str) -> Source:
    """Added if there is none."""
    return get_source(connection, url) or save_source(connection, Source(url))


def get_source(connection: sa.Connection, url: str) -> Source | None:
    return next(iter(list_sources(connection, [url])), None)


def list_sources(connection: sa.Connection, urls: Collection[str] | None = None) -> list[Source]:
    """All sources, or those of these URLs, oldest first."""
    query = _SELECT if urls is None else _SELECT.where(sources.c.key.in_([url_key(url) for url in urls]))
    return [_source(dict(row)) for row in connection.execute(query).mappings()]


def delete_source(connection: sa.Connection, url: str) -> bool:
    """Whether there was one. What was collected from it stays."""
    return bool(connection.execute(sources.delete().where(sources.c.key == url_key(url))).rowcount)


def _source(row: dict[str, Any]) -> Source:
    row["status"] = row["status"] and Status(row["status"])
    return Source(**row)
