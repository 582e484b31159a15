"""The watched columns: how each is fetched, and how it is doing."""

from collections.abc import Collection
from dataclasses import fields, replace
from typing import Any

import sqlalchemy as sa

from webclassify.entities import ENTER_AGAIN, Missing, Source, Status
from webclassify.page.urls import url_key
from webclassify.store.counters import next_id
from webclassify.store.database import upsert
from webclassify.store.secret_values import conceal, conceal_values, reveal, reveal_values
from webclassify.store.tables.watching import sources

_SELECT = sa.select(*(sources.c[declared.name] for declared in fields(Source))).order_by(sources.c.id)


def save_source(connection: sa.Connection, source: Source) -> Source:
    """Add the source, or replace the options of the one with its URL. Its health and history stay."""
    key = url_key(source.url)
    options = {
        **{"name": source.name, "template": source.template, "render": source.render, "paused": source.paused},
        **{"headers": conceal_values(source.headers), "cookies": conceal_values(source.cookies)},
        "proxy": source.proxy and conceal(source.proxy),
    }
    known_id = connection.scalar(sa.select(sources.c.id).where(sources.c.key == key))
    source_id = known_id or next_id(connection, sources)
    insert = upsert(connection, sources).values(id=source_id, key=key, url=source.url, **options)
    # Another template or a browser finds the list in another place.
    is_read_alike = sources.c.template.is_not_distinct_from(source.template) & (sources.c.render == source.render)
    layout = sa.case((is_read_alike, sources.c.layout))
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=options | {"layout": layout}))
    if not source.locked:
        was_locked = (sources.c.key == key) & sources.c.problem.contains(ENTER_AGAIN)
        connection.execute(sources.update().where(was_locked).values(status=None, problem=None))
    return list_sources(connection, [source.url])[0]


def source_of(connection: sa.Connection, url: str) -> Source:
    """Added if there is none."""
    known = get_source(connection, url)
    return known if known and not Source(url).headers else save_source(connection, known or Source(url))


def get_source(connection: sa.Connection, url: str) -> Source | None:
    """With the password that the URL holds, if any."""
    known = next(iter(list_sources(connection, [url])), None)
    return known and replace(known, headers=known.headers | Source(url).headers)


def list_sources(connection: sa.Connection, urls: Collection[str] | None = None) -> list[Source]:
    """All sources, or those of these URLs, oldest first."""
    query = _SELECT if urls is None else _SELECT.where(sources.c.key.in_([url_key(url) for url in urls]))
    return [_source(dict(row)) for row in connection.execute(query).mappings()]


def move_source(connection: sa.Connection, source_id: int, url: str) -> None:
    """It keeps its tasks and its history, so what has appeared meanwhile is news. A template would not fit there."""
    afresh = dict.fromkeys(
        ("template", "layout", "walked_at", "dead_page", "status", "problem", "missing", "checked_at")
    )
    connection.execute(sources.update().where(sources.c.id == source_id).values(key=url_key(url), url=url, **afresh))


def delete_source(connection: sa.Connection, url: str) -> bool:
    """Whether there was one. What was collected from it stays."""
    return bool(connection.execute(sources.delete().where(sources.c.key == url_key(url))).rowcount)


def _source(row: dict[str, Any]) -> Source:
    row["status"] = row["status"] and Status(row["status"])
    row["missing"] = tuple(Missing(*one) for one in row["missing"] or ())
    row |= {name: reveal_values(row[name]) for name in ("headers", "cookies")}
    row["proxy"] = row["proxy"] and reveal(row["proxy"])
    source = Source(**row)
    return replace(source, status=Status.LOCKED, problem=source.locked) if source.locked else source
