"""How the watched columns are doing, and what they have brought."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from webclassify.actions.running.jobs import list_jobs
from webclassify.entities import Job, Source, Task
from webclassify.store.database import Database
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.watch.queries import board as store
from webclassify.watch.queries.board import Headline
from webclassify.watch.queries.changes import count_changes


@dataclass(frozen=True)
class Watched:
    """A source with the tasks that collect it, and those of their jobs that are under way."""

    source: Source
    tasks: list[Task]
    running: list[Job]

    @property
    def is_paused(self) -> bool:
        return bool(self.tasks) and all(task.paused for task in self.tasks)


def watched_columns(database: Database) -> list[Watched]:
    """The broken ones first, then the newest."""
    active = {job.task_id: job for job in list_jobs(database, active=True)}
    tasks = defaultdict(list)
    with database.read() as connection:
        for task in select_tasks(connection, spider="collect"):
            for url in task.sources:
                tasks[url].append(task)
        sources = sorted(list_sources(connection), key=lambda source: (not source.is_broken, -source.id))
    return [
        Watched(source, tasks[source.url], [active[task.id] for task in tasks[source.url] if task.id in active])
        for source in sources
    ]


def notice_counts(database: Database, columns: Sequence[Watched]) -> dict[int, int]:
    """By source id."""
    with database.read() as connection:
        return store.count_notices(connection, [column.source.id for column in columns])


def count_news(database: Database, days: int) -> int:
    with database.read() as connection:
        return store.count_news(connection, now() - timedelta(days))


def headlines(
    database: Database, limit: int, *, before: int | None = None, source_id: int | None = None, **equal: object
) -> list[Headline]:
    """Newest first. ``equal`` may name a change's ``id``, ``kind`` or ``run_id``."""
    with database.read() as connection:
        return store.headlines(connection, limit, before=before, source_id=source_id, **equal)


def runs_of(database: Database, column: Watched, *, skip: int, limit: int) -> list[tuple[Job, dict[str, int]]]:
    """Newest first, each with how many notices it found new, changed and removed."""
    jobs = [job for task in column.tasks for job in list_jobs(database, task_id=task.id, limit=skip + limit)]
    shown = sorted(jobs, key=lambda job: -job.id)[skip : skip + limit]
    with database.read() as connection:
        return [(job, count_changes(connection, job.run_id or 0)) for job in shown]
