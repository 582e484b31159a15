"""The record of each crawl that was started in the background."""

from collections.abc import Collection, Mapping
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webclassify.entities import ACTIVE, Job, State
from webclassify.store.database import inserted_id, upsert
from webclassify.store.run_pages import count_new
from webclassify.store.secret_values import conceal_launch, reveal, reveal_values
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, runs, workers
from webclassify.store.tables.tasks import jobs

LOCK = -1  # for ``Database.write``: those who change jobs, tasks or digests take turns. Crawls use their ids.


_LATEST_RUN = (
    sa.select(sa.func.max(runs.c.id))
    .where(runs.c.crawl_id == jobs.c.crawl_id)
    .where(sa.or_(runs.c.finished_at.is_(None), runs.c.finished_at >= jobs.c.started_at))
    .scalar_subquery()
)
_DERIVED: dict[str, sa.ColumnElement[Any]] = {
    "crawl": crawls.c.name,
    "spider": crawls.c.spider,
    "run_id": sa.case((jobs.c.finished_at.is_(None), _LATEST_RUN), else_=jobs.c.run_id),
}
_SELECT = (
    sa.select(
        *(_DERIVED[part.name].label(part.name) if part.name in _DERIVED else jobs.c[part.name] for part in fields(Job))
    )
    .join_from(jobs, crawls)
    .order_by(jobs.c.id.desc())
)


def select_jobs(
    connection: sa.Connection,
    *,
    active: bool = False,
    ids: Collection[int] | None = None,
    limit: int | None = None,
    **equal: Any,
) -> list[Job]:
    """Newest first. ``equal`` names fields of ``Job`` and their values."""
    query = _SELECT.where(*(_SELECT.selected_columns[name] == value for name, value in equal.items()))
    if active:
        query = query.where(jobs.c.state.in_(ACTIVE))
    if ids is not None:
        query = query.where(jobs.c.id.in_(ids))
    return [
        replace(
            Job(**row),
            state=State(row["state"]),
            settings=reveal_values(row["settings"]),
            node=row["node"] and reveal(row["node"]),
        )
        for row in connection.execute(query.limit(limit)).mappings()
    ]


def add_job(
    connection: sa.Connection,
    crawl: str,
    spider: str,
    arguments: Mapping[str, str],
    *,
    settings: Mapping[str, str],
    node: str | None = None,
    task_id: int | None = None,
) -> Job:
    """The arguments are saved with the crawl, where the process finds them by the crawl's name."""
    connection.execute(
        upsert(connection, crawls)
        .values(name=crawl, spider=spider, arguments=arguments, state={}, created_at=now())
        .on_conflict_do_update(index_elements=["name"], set_={"arguments": arguments})
    )
    crawl_id = connection.execute(sa.select(crawls.c.id).where(crawls.c.name == crawl)).scalar_one()
    values = {"task_id": task_id, **conceal_launch(settings, node)}
    insert = jobs.insert().values(crawl_id=crawl_id, state=State.RUNNING, started_at=now(), handle={}, **values)
    return select_jobs(connection, id=inserted_id(connection, insert))[0]


def update_active_job(connection: sa.Connection, job_id: int, **values: object) -> bool:
    """Whether it was still active: the record of an ended job never changes."""
    update = jobs.update().where(jobs.c.id == job_id, jobs.c.state.in_(ACTIVE))
    return bool(connection.execute(update.values(**values)).rowcount)


def saved_log(connection: sa.Connection, job_id: int) -> str:
    return connection.scalar(sa.select(jobs.c.log).where(jobs.c.id == job_id)) or ""


def run_finished_at(connection: sa.Connection, job: Job) -> datetime | None:
    moment: datetime | None = connection.scalar(sa.select(runs.c.finished_at).where(runs.c.id == job.run_id))
    return moment


def run_verdict(connection: sa.Connection, job: Job) -> tuple[str | None, str | None]:
    """With what is owed, and why."""
    row = connection.execute(sa.select(runs.c.verdict, runs.c.problem).where(runs.c.id == job.run_id)).first()
    return (row.verdict, row.problem) if row else (None, None)


def run_totals(connection: sa.Connection, job: Job) -> tuple[int, int]:
    """The requests that the job's run has made, and the pages that it has added to its crawl."""
    spent = connection.scalar(sa.select(runs.c.spent).where(runs.c.id == job.run_id))
    return spent or 0, count_new(connection, job.crawl_id, job.run_id or 0)


def last_sign_of_life(connection: sa.Connection, job: Job) -> datetime:
    seen = connection.scalar(sa.select(sa.func.max(workers.c.seen_at)).where(workers.c.run_id == job.run_id))
    return max(seen or job.started_at, job.started_at)
