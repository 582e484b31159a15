"""How the watched columns are doing, and what they have brought."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

import sqlalchemy as sa

from webclassify.actions.running.jobs import list_jobs
from webclassify.entities import Job, Source, State, Task
from webclassify.store.database import Database
from webclassify.store.source_checks import checks_of, latest_checks
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.watch.queries import board as store
from webclassify.watch.queries.board import FIRST_CHECK, Headline, Listed

__all__ = ["FIRST_CHECK"]

OVERDUE = timedelta(hours=6)  # of a check, which may have to wait for others


@dataclass(frozen=True)
class Watched:
    """A source with the tasks that collect it, and the last job that was to check it."""

    source: Source
    tasks: list[Task]
    last_check: Job | None

    @property
    def running(self) -> Job | None:
        return self.last_check if self.last_check and self.last_check.is_active else None

    @property
    def group(self) -> Task | None:
        """A task that it shares with other sources."""
        return next((task for task in self.tasks if len(task.sources) > 1), None)

    @property
    def is_paused(self) -> bool:
        return is_paused(self.source, self.tasks)

    @property
    def next_check(self) -> datetime | None:
        times = [task.next_run_at for task in self.tasks if task.next_run_at]
        return None if self.is_paused else min(times, default=None)

    @property
    def is_waiting(self) -> bool:
        return bool(self.next_check and self.next_check <= now() and not self.running and not self.is_overdue)

    @property
    def is_overdue(self) -> bool:
        """The one rule, for the board, ``/health`` and digests. A check that has passed it over was not its turn."""
        if not self.next_check or self.running:
            return False
        turns: list[datetime | None] = [self.next_check]
        if self.is_passed_over and (last := self.source.checked_at):
            turns += [task.schedule.next_after(last) for task in self.tasks if not task.paused]
        return is_overdue(min(filter(None, turns)))

    @property
    def is_passed_over(self) -> bool:
        """Its last check has ended before it got to it."""
        job, checked_at = self.last_check, self.source.checked_at
        return bool(job and not job.is_active and not (checked_at and checked_at >= job.started_at))

    @property
    def failed_check(self) -> Job | None:
        """The last one, if it broke down before it reached the source, which then still looks as well as it was."""
        job = self.last_check
        return job if job and self.is_passed_over and job.state in (State.FAILED, State.INTERRUPTED) else None

    @property
    def needs_attention(self) -> bool:
        return not self.is_paused and (self.source.needs_attention or self.is_overdue or bool(self.failed_check))


def is_overdue(turn: datetime | None) -> bool:
    return bool(turn and turn <= now() - OVERDUE)


def is_paused(source: Source, its_tasks: Sequence[Task]) -> bool:
    """Alone, or with all of its tasks."""
    return source.paused or (bool(its_tasks) and all(task.paused for task in its_tasks))


def watched_columns(database: Database) -> list[Watched]:
    """Those that need attention first, then the newest."""
    list_jobs(database, active=True)  # notes those that have ended
    with database.read() as connection:
        columns = as_watched(connection, list_sources(connection))
    return sorted(columns, key=lambda column: (not column.needs_attention, -column.source.id))


def as_watched(connection: sa.Connection, sources: Sequence[Source]) -> list[Watched]:
    tasks = defaultdict(list)
    for task in select_tasks(connection, spider="collect"):
        for url in task.sources:
            tasks[url].append(task)
    checks = latest_checks(connection)
    return [Watched(source, tasks[source.url], checks.get(source.id)) for source in sources]


def notice_counts(database: Database, columns: Sequence[Watched]) -> dict[int, int]:
    """By source id."""
    with database.read() as connection:
        return store.count_notices(connection, [column.source.id for column in columns])


def count_news(database: Database, days: int) -> int:
    with database.read() as connection:
        return store.count_news(connection, now() - timedelta(days))


def headlines(database: Database, limit: int, **which: Any) -> list[Headline]:
    """The latest first. ``which`` may give a change's ``id``, ``kind``, ``run_id`` or ``source_id``, and ``skip``."""
    with database.read() as connection:
        return store.headlines(connection, limit, **which)


def listed_notices(database: Database, source: Source, *, skip: int, limit: int) -> list[Listed]:
    """Newest first."""
    with database.read() as connection:
        return store.listed_notices(connection, source.id, limit, skip=skip)


def checks(database: Database, source: Source, **which: Any) -> list[tuple[Job, dict[str, int]]]:
    """Newest first, each with its changes to this source by kind. Give a ``limit``, and ``skip`` or a ``job_id``."""
    with database.read() as connection:
        jobs = checks_of(connection, source.id, **which)
        return [(job, store.count_kinds(connection, source.id, job.run_id or 0)) for job in jobs]
