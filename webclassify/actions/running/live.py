"""Background crawls as a person follows them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from webclassify.actions.running.jobs import list_jobs
from webclassify.crawling.progress import Progress, latest_rows, progress_of, queue_head
from webclassify.entities import Job
from webclassify.store.database import Database
from webclassify.store.runs import find_crawl

RECENT_JOBS = 60
ROWS_SHOWN = 8


@dataclass(frozen=True)
class LiveCrawl:
    """``progress`` is None until the job's process has joined its run."""

    job: Job
    arguments: dict[str, str]
    progress: Progress | None = None
    latest: Sequence[Any] = ()
    queue: Sequence[Any] = ()

    @property
    def seeds(self) -> list[str]:
        return self.arguments.get("seeds", "").split()


def recent_crawls(database: Database, spider: str) -> list[LiveCrawl]:
    """Each crawl with its latest job, newest first, without counts."""
    latest: dict[str, Job] = {}
    for job in list_jobs(database, spider=spider, limit=RECENT_JOBS):
        latest.setdefault(job.crawl, job)
    return [LiveCrawl(job, _arguments(database, job)) for job in latest.values()]


def follow(database: Database, job: Job) -> LiveCrawl:
    arguments = _arguments(database, job)
    if job.run_id is None:
        return LiveCrawl(job, arguments)
    with database.read() as connection:
        return LiveCrawl(
            job,
            arguments,
            progress_of(connection, job.run_id),
            latest_rows(connection, job.run_id, ROWS_SHOWN),
            queue_head(connection, job.crawl_id, ROWS_SHOWN),
        )


def _arguments(database: Database, job: Job) -> dict[str, str]:
    saved = find_crawl(database, job.crawl)
    return saved.arguments if saved else {}
