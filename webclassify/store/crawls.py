"""Crawls as people know them. A run finds its crawl by the ``name``, and people call it by its ``title``.

A name that the user gave stays for good. One that was made up ends with its subject's, and follows when that changes.
"""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.documents import crawl_pages
from webclassify.store.tables.tasks import tasks
from webclassify.store.tables.watching import sources
from webclassify.translation import NO_NAMES

_OF_A_TASK = re.compile(r"task-(\d+)(?:-[0-9a-f]{8}.*)?")
_DELETED = re.compile(r"\(deleted crawl \d+\)")
_SOUGHT = ("subject", "topic", "keywords", "describe")
_LONGEST_PART = 40


@dataclass(frozen=True)
class Crawl:
    """Unless it has a ``given_title``, its ``title`` says what it seeks and where."""

    id: int
    name: str
    spider: str
    title: str
    given_title: str | None
    task: str | None  # the name of the one that runs it
    created_at: datetime
    arguments: dict[str, str] = field(repr=False)

    @property
    def seeds(self) -> list[str]:
        return self.arguments.get("seeds", "").split()


def select_crawls(connection: sa.Connection) -> dict[str, Crawl]:
    """By name, oldest first. No two of one spider have the same title."""
    task_names = {str(task.id): task.name for task in connection.execute(sa.select(tasks.c.id, tasks.c.name))}
    columns = dict(connection.execute(sa.select(sources.c.url, sources.c.name)).all())
    query = sa.select(*crawls.c["id", "name", "spider", "title", "created_at", "arguments"]).order_by(crawls.c.id)
    rows = [row for row in connection.execute(query) if not _DELETED.fullmatch(row.name)]
    found, uses = {}, Counter((row.spider, row.title) for row in rows)
    for row in rows:
        of_task = _OF_A_TASK.fullmatch(row.name)
        task = task_names.get(of_task[1]) if of_task else None
        if not (title := row.title):
            title = task or (_described(row, columns) if is_made_up(row.name, row.spider) else row.name)
            uses[row.spider, title] += 1
            title += f" ({uses[row.spider, title]})" * (uses[row.spider, title] > 1)
        found[row.name] = Crawl(row.id, row.name, row.spider, title, row.title, task, row.created_at, row.arguments)
    return found


def is_made_up(name: str, spider: str) -> bool:
    """From the crawl's arguments or its task, as the user gave it none."""
    return bool(_OF_A_TASK.fullmatch(name) or re.fullmatch(rf"{re.escape(spider)}-[0-9a-f]{{8}}([-.].*)?", name))


def crawl_name(connection: sa.Connection, typed: str) -> str:
    """The name of the crawl that was given this title. Any other text is taken for a name."""
    query = sa.select(crawls.c.name).where((crawls.c.name == typed) | (crawls.c.title == typed))
    names = connection.scalars(query).all()
    return typed if typed in names or not names else names[0]


def crawl_id_of(connection: sa.Connection, typed: str) -> int:
    """By its name, or by the title that it was given."""
    if found := connection.scalar(sa.select(crawls.c.id).where(crawls.c.name == crawl_name(connection, typed))):
        return int(found)
    latest = [
        crawl.given_title or crawl.name + f" ({crawl.title})" * (crawl.title != crawl.name)
        for crawl in select_crawls(connection).values()
    ]
    raise UserError(f"There is no crawl {typed!r}. The latest are: {', '.join(latest[-10:]) or NO_NAMES}.")


def set_title(connection: sa.Connection, crawl_id: int, title: str | None) -> None:
    connection.execute(crawls.update().where(crawls.c.id == crawl_id).values(title=title))


def count_kept(connection: sa.Connection, crawl_id: int) -> int:
    return connection.execute(sa.select(sa.func.count()).where(crawl_pages.c.crawl_id == crawl_id)).scalar_one()


def latest_run(connection: sa.Connection, crawl_id: int) -> sa.Row[Any] | None:
    return connection.execute(
        runs.select().where(runs.c.crawl_id == crawl_id).order_by(runs.c.id.desc()).limit(1)
    ).first()


def last_starts(connection: sa.Connection) -> dict[int, datetime]:
    """When the latest run of each crawl began."""
    latest = sa.select(sa.func.max(runs.c.id)).where(runs.c.crawl_id == crawls.c.id).scalar_subquery()
    query = sa.select(runs.c.crawl_id, runs.c.started_at).where(
        runs.c.id.in_(sa.select(latest.correlate(crawls)).select_from(crawls))
    )
    return dict(connection.execute(query).all())


def own_runs(crawl: int | sa.Select[int]) -> sa.Select[int]:
    """Of the crawl with this id, or of all that a query of ids gives."""
    return sa.select(runs.c.id).where(
        runs.c.crawl_id == crawl if isinstance(crawl, int) else runs.c.crawl_id.in_(crawl)
    )


def deleted_name(crawl_id: int) -> str:
    return f"(deleted crawl {crawl_id})"


def _described(crawl: sa.Row[Any], columns: Mapping[str, str]) -> str:
    """Such as ``体育 · example.com/sports +2``, which reads the same in every language."""
    first, *others = crawl.arguments.get("seeds", "").split() or [crawl.name]
    column = columns.get(first) if crawl.spider == "collect" else None
    place = column or unquote(re.sub(r"^\w+://(www\.)?", "", first)).rstrip("/")
    parts = [" ".join(text.split()) for text in (*(crawl.arguments.get(name, "") for name in _SOUGHT), place) if text]
    short = [part if len(part) <= _LONGEST_PART else f"{part[: _LONGEST_PART - 1]}…" for part in parts]
    return " · ".join(short) + f" +{len(others)}" * bool(others)
