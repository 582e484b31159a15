"""Crawls as a person follows them, and finds them again."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webclassify.actions.running.jobs import list_jobs, state_after
from webclassify.crawling import totals
from webclassify.crawling.progress import queue_head
from webclassify.crawling.verdict import is_refusal
from webclassify.entities import ACTIVE, Job, State
from webclassify.store import crawls as store
from webclassify.store.crawls import Crawl
from webclassify.store.database import Database
from webclassify.store.jobs import select_jobs
from webclassify.store.runs import running_crawls

ROWS_SHOWN = 8


@dataclass(frozen=True)
class Standing:
    """A crawl over all its runs. ``job`` is its latest, and None if it has only been run from a terminal."""

    crawl: Crawl
    job: Job | None
    run: Any  # the latest, if there is one
    state: State
    problem: str | None
    started_at: datetime
    kept: int
    failures: dict[str, int]  # by cause

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def failed(self) -> int:
        return sum(self.failures.values())

    @property
    def was_refused(self) -> bool:
        return any(map(is_refusal, self.failures))


@dataclass(frozen=True)
class LiveCrawl(Standing):
    """``progress`` is None until the crawl's first process has joined a run."""

    job: Job
    progress: totals.Totals | None
    labels: dict[str | None, int]
    latest: Sequence[Any]
    queue: Sequence[Any]
    failed_links: Sequence[Any]

    @property
    def has_more_labels(self) -> bool:
        return self.kept > totals.LABELS_COUNTED


def latest_standings(
    database: Database, crawls: Iterable[Crawl], limit: int | None = None, skip: int = 0
) -> list[Standing]:
    """Those that ran last come first."""
    list_jobs(database, active=True)  # records the end of any that has died
    with database.read() as connection:
        started, running = store.last_starts(connection), running_crawls(connection)
        found = sorted(crawls, key=lambda crawl: started.get(crawl.id) or crawl.created_at, reverse=True)
        return [_standing(connection, crawl, running) for crawl in found[skip:][:limit]]


def standing_of(database: Database, crawl: Crawl) -> Standing:
    list_jobs(database, crawl_id=crawl.id, active=True)
    with database.read() as connection:
        return _standing(connection, crawl, running_crawls(connection))


def follow(database: Database, crawl: Crawl) -> LiveCrawl:
    """One of its jobs has just been looked up. Its own ``job`` may be a later one."""
    with database.read() as connection:
        standing = _standing(connection, crawl, running_crawls(connection))
        return LiveCrawl(
            **vars(standing),
            progress=totals.totals_of(connection, crawl.id) if standing.run else None,
            labels=totals.latest_labels(connection, crawl.id),
            latest=totals.latest_pages(connection, crawl.id, ROWS_SHOWN),
            queue=queue_head(connection, crawl.id, ROWS_SHOWN),
            failed_links=totals.failed_links(connection, crawl.id, ROWS_SHOWN),
        )


def failed_links(database: Database, crawl: Crawl, limit: int, skip: int = 0) -> Sequence[Any]:
    with database.read() as connection:
        return totals.failed_links(connection, crawl.id, limit, skip)


def _standing(connection: sa.Connection, crawl: Crawl, running: set[str]) -> Standing:
    job, run = (
        next(iter(select_jobs(connection, crawl_id=crawl.id, limit=1)), None),
        store.latest_run(connection, crawl.id),
    )
    kept, failures = store.count_kept(connection, crawl.id), totals.standing_failures(connection, crawl.id)
    # A terminal may have run it since its last job.
    has_run_since = job and job.finished_at and run and (run.finished_at or run.started_at) > job.finished_at
    if job and (job.is_active or not (has_run_since or crawl.name in running)):
        state, problem, started_at = job.state, job.problem, job.started_at
    elif run and run.finished_at:
        state, problem, started_at = state_after(run.verdict), run.problem, run.started_at
    else:
        state = State.RUNNING if crawl.name in running else State.STOPPED
        problem, started_at = None, run.started_at if run else crawl.created_at
    if state is State.FINISHED and not kept and any(map(is_refusal, failures)):
        state = State.PARTIAL  # its last run had nothing left to fail at
    return Standing(crawl, job, run, state, problem, started_at, kept, failures)
