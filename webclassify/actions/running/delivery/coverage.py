"""The columns and tasks that a digest covers, and how they are doing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property
from typing import Self

import sqlalchemy as sa

from webclassify.actions.running.board import as_watched, is_overdue, is_paused
from webclassify.actions.running.delivery.report import Health, Trouble
from webclassify.actions.running.delivery.troubles import Reported, due_troubles, ending_of
from webclassify.entities import Digest, Job, Source, State, Task
from webclassify.errors import Cause
from webclassify.store.digests import further_urls, is_being_read
from webclassify.store.jobs import select_jobs
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.watch.queries.home_pages import count_offers

LONGEST_WAIT = timedelta(hours=1)  # of a digest, for a check that is under way


@dataclass(frozen=True)
class Coverage:
    connection: sa.Connection
    tasks: list[Task]  # its own, and those that collect its further sources; paused if all their sources are
    sources: list[Source]  # paused also if all their tasks are
    urls: list[str] | None  # of the sources; None means every one, also of those that are removed

    @classmethod
    def of(cls, connection: sa.Connection, digest: Digest) -> Self:
        tasks, sources = _with_pauses(select_tasks(connection), list_sources(connection))
        if digest.covers_all:
            return cls(connection, [task for task in tasks if task.spider == "collect"], sources, None)
        further = further_urls(connection, digest)
        urls = [*(url for task in tasks if task.id in digest.task_ids for url in task.sources), *further]
        tasks = [task for task in tasks if task.id in digest.task_ids or not set(task.sources).isdisjoint(further)]
        covered = set(urls)
        return cls(connection, tasks, [source for source in sources if source.url in covered], urls)

    @property
    def topic_tasks(self) -> list[Task]:
        return [task for task in self.tasks if task.spider == "topic"]

    def is_being_checked(self, since: datetime) -> bool:
        """Whether a task is due or has lately started, and has not ended since that moment."""
        for task in self.tasks:
            jobs = select_jobs(self.connection, task_id=task.id, limit=2)
            is_due = bool(task.next_run_at and task.next_run_at <= now() and not task.paused)
            is_running = any(job.is_active and now() - job.started_at < LONGEST_WAIT for job in jobs)
            is_stuck = any(job.is_active for job in jobs) and not is_running
            if (is_due or is_running) and not is_stuck and not any((job.finished_at or since) > since for job in jobs):
                return True
        return False

    def troubles(self, before: Reported) -> tuple[list[Trouble], Reported]:
        """Those to tell now; and of those told before, the ones whose column or task is still covered."""
        # What is removed or paused has not recovered, and is forgotten in silence.
        subjects = {source.url for source in self.sources if not source.paused}
        subjects |= {task.name for task in self.tasks if not task.paused}
        reported = {subject: told for subject, told in before.items() if subject in subjects}
        return due_troubles(self._standing, self._mended(reported), reported, now()), reported

    def health(self, repeats: int) -> Health:
        troubled = {trouble.subject for trouble in self._standing}
        columns = as_watched(self.connection, [source for source in self.sources if not source.paused])
        troubled |= {one.source.url for one in columns if one.source.needs_attention or one.failed_check}
        read = {one.source.url: None if one.is_overdue else one.source.checked_at for one in columns}
        for task in self.topic_tasks:
            if not task.paused:
                read[task.name] = None if is_overdue(task.next_run_at) else self._last_success(task)
        others = [moment for subject, moment in read.items() if subject not in troubled]
        well = [moment for moment in others if moment]
        counts = len(well), len(read) - len(others), len(others) - len(well)
        paused = len(self.sources) + len(self.topic_tasks) - len(read)
        return Health(*counts, min(well, default=None), repeats, count_offers(self.connection), paused)

    @cached_property
    def _standing(self) -> list[Trouble]:
        return [*self._failed(), *self._broken()]

    def _ended(self, task: Task) -> list[Job]:
        return [job for job in select_jobs(self.connection, task_id=task.id, limit=3) if not job.is_active]

    def _last_success(self, task: Task) -> datetime | None:
        successes = select_jobs(self.connection, task_id=task.id, state=State.FINISHED, limit=1)
        return successes[0].finished_at if successes else None

    def _broken(self) -> Iterator[Trouble]:
        for source in self.sources:
            if source.is_broken and not source.paused:
                name = source.name or source.url
                yield Trouble(name, source.url, str(source.status), source.problem or "", source.last_success_at)

    def _failed(self) -> Iterator[Trouble]:
        for task in self.tasks:
            ended = self._ended(task)
            is_killed = [job.state for job in ended[:2]] == [State.INTERRUPTED] * 2
            if (is_killed or (ended and ended[0].state in (State.FAILED, State.PARTIAL))) and not task.paused:
                status = f"run {ended[0].verdict or State.FAILED}"
                problem = Cause.KILLED if is_killed else ended[0].problem
                yield Trouble(task.name, None, status, problem or "", self._last_success(task))

    def _mended(self, reported: Reported) -> Iterator[Trouble]:
        """The ends of the reported troubles, unless they still stand. Until its run is over, any column looks well."""
        for source in self.sources:
            if source.url in reported and source.status and not is_being_read(self.connection, source.id):
                yield ending_of(reported[source.url], source.name or source.url, source.url, source.last_success_at)
        for task in self.tasks:
            if task.name in reported and (ended := self._ended(task)) and ended[0].state is State.FINISHED:
                yield ending_of(reported[task.name], task.name, None, ended[0].finished_at)


def _with_pauses(tasks: list[Task], sources: list[Source]) -> tuple[list[Task], list[Source]]:
    paused = {source.url for source in sources if source.paused}
    return (
        [replace(task, paused=True) if task.sources and paused.issuperset(task.sources) else task for task in tasks],
        [replace(one, paused=is_paused(one, [task for task in tasks if one.url in task.sources])) for one in sources],
    )
