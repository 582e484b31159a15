"""Tasks: what is crawled again and again, and when."""

from collections import defaultdict
from dataclasses import asdict, replace
from datetime import datetime

import sqlalchemy as sa

from webclassify.entities import Task
from webclassify.errors import UserError
from webclassify.names import checked_name
from webclassify.schedules import Schedule
from webclassify.store.database import inserted_id
from webclassify.store.secret_values import conceal_launch, reveal, reveal_values
from webclassify.store.sources import source_of
from webclassify.store.tables.tasks import digests, task_sources, tasks
from webclassify.store.tables.watching import sources
from webclassify.translation import NO_NAMES


def select_tasks(connection: sa.Connection, **equal: object) -> list[Task]:
    """Oldest first. ``equal`` names columns and their values."""
    conditions = [tasks.c[name] == value for name, value in equal.items()]
    members = sa.select(tasks.c.id, sources.c.url).select_from(task_sources.join(tasks).join(sources))
    urls = defaultdict(list)
    for task_id, url in connection.execute(members.where(*conditions).order_by(sources.c.id)):
        urls[task_id].append(url)
    return [
        replace(
            Task(**row),
            schedule=Schedule(**row["schedule"]),
            sources=tuple(urls[row["id"]]),
            settings=reveal_values(row["settings"]),
            node=row["node"] and reveal(row["node"]),
        )
        for row in connection.execute(tasks.select().where(*conditions).order_by(tasks.c.id)).mappings()
    ]


def find_task(connection: sa.Connection, name: str) -> Task:
    if not (found := select_tasks(connection, name=checked_name(name, "task"))):
        known = ", ".join(task.name for task in select_tasks(connection)) or NO_NAMES
        raise UserError(f"There is no task named {name!r}. The tasks are: {known}.")
    return found[0]


def due_task_ids(connection: sa.Connection, moment: datetime) -> list[int]:
    """The one that has waited longest is first."""
    query = sa.select(tasks.c.id).where(tasks.c.next_run_at <= moment, ~tasks.c.paused)
    return list(connection.scalars(query.order_by(tasks.c.next_run_at, tasks.c.id)))


def save_task(connection: sa.Connection, task: Task) -> Task:
    """Add the task, or replace the one with its id. A URL that is no source yet becomes one."""
    values = asdict(task) | conceal_launch(task.settings, task.node)
    task_id, urls = values.pop("id"), values.pop("sources")
    if task_id:
        connection.execute(tasks.update().where(tasks.c.id == task_id).values(values))
    else:
        task_id = inserted_id(connection, tasks.insert().values(values))
    connection.execute(task_sources.delete().where(task_sources.c.task_id == task_id))
    if ids := {source_of(connection, url).id for url in urls}:
        connection.execute(task_sources.insert(), [{"task_id": task_id, "source_id": source_id} for source_id in ids])
    return select_tasks(connection, id=task_id)[0]


def set_next_run(connection: sa.Connection, task_id: int, moment: datetime | None) -> None:
    connection.execute(tasks.update().where(tasks.c.id == task_id, ~tasks.c.paused).values(next_run_at=moment))


def delete_task(connection: sa.Connection, task_id: int) -> None:
    """Its jobs go with it, and the digests that cover nothing else."""
    for digest in connection.execute(sa.select(*digests.c["id", "task_ids", "source_ids"])).all():
        this, others = digests.c.id == digest.id, [other for other in digest.task_ids if other != task_id]
        if task_id in digest.task_ids:
            kept = digests.update().where(this).values(task_ids=others)
            connection.execute(kept if others or digest.source_ids else digests.delete().where(this))
    connection.execute(tasks.delete().where(tasks.c.id == task_id))
