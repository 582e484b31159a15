"""The scheduler: starts the tasks, sends the digests and looks at the sites whose time has come.

What is due is kept in the database, so that several processes can share it and see each other's edits.
"""

import logging
import math
import threading
import time
from collections.abc import Callable
from typing import Self

from webclassify.actions.running.delivery.sending import send_due_digests
from webclassify.actions.running.jobs import list_jobs, stop_job, wait_for_job
from webclassify.actions.running.tasks import run_if_due
from webclassify.entities import Job, State
from webclassify.errors import UserError
from webclassify.store.database import Database
from webclassify.store.heartbeats import beat
from webclassify.store.jobs import LOCK
from webclassify.store.tables.base import now
from webclassify.store.tasks import due_task_ids, set_next_run
from webclassify.watch.queries.home_pages import due_home_ids

logger = logging.getLogger("webclassify.scheduler")

PARALLEL_TASKS = 4
_BEAT_SECONDS = 30


class Scheduler:
    """Works in threads of its own from ``start`` to ``stop``, or in a ``with`` block. Several may share a database."""

    def __init__(self, database: Database, *, parallel: int = PARALLEL_TASKS, tick_seconds: float = 2) -> None:
        self._database = database
        self._parallel = parallel
        self._started: dict[int, Job] = {}
        self._stopping = threading.Event()
        self._threads = [
            threading.Thread(target=self._repeat, args=(work, tick_seconds), daemon=True)
            # Apart, so that a slow webhook or site holds up no task.
            for work in (self._run_tasks, self._send_digests, self._look_at_sites)
        ]
        self._beat_at = -math.inf

    def start(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def stop(self) -> None:
        """Stop the crawls that it started, and wait for them. Their tasks are due again, so they resume next time."""
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        running = self._still_running()
        for job in running:
            logger.info("Stopping job %d", job.id)
            stop_job(self._database, job.id)
            if job.task_id and job.state is State.RUNNING:
                with self._database.write(LOCK) as connection:
                    set_next_run(connection, job.task_id, now())
        for job in running:
            wait_for_job(self._database, job.id)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _repeat(self, work: Callable[[], None], seconds: float) -> None:
        last_problem = ""
        while not self._stopping.is_set():
            try:
                work()
            except UserError as error:
                # Such as a database that is restarting: the next round tries again.
                if str(error) != last_problem:
                    logger.warning("%s", error)
                last_problem = str(error)
            except Exception:
                logger.exception("A round of the scheduler failed")
            self._stopping.wait(seconds)

    def _run_tasks(self) -> None:
        if time.monotonic() - self._beat_at > _BEAT_SECONDS:
            with self._database.write() as connection:
                beat(connection)
            self._beat_at = time.monotonic()
        busy = {job.task_id for job in list_jobs(self._database, active=True) if job.task_id}
        self._note_endings()
        with self._database.read() as connection:
            due = [task_id for task_id in due_task_ids(connection, now()) if task_id not in busy]
        for task_id in due:
            if self._stopping.is_set() or sum(not job.node for job in self._started.values()) >= self._parallel:
                return
            if job := run_if_due(self._database, task_id):
                logger.info("Started job %d, of the crawl %s", job.id, job.crawl)
                self._started[job.id] = job

    def _send_digests(self) -> None:
        for name, outcome in send_due_digests(self._database, self._stopping, patiently=True):
            if isinstance(outcome, UserError):
                logger.warning("Digest %s: %s", name, outcome)
            elif outcome:
                logger.info("Digest %s: delivered %d", name, outcome)

    def _look_at_sites(self) -> None:
        with self._database.read() as connection:
            due = due_home_ids(connection)
        if due:
            from webclassify.actions.running.home_pages import look_at_due  # it imports Scrapy

            look_at_due(self._database, self._stopping)

    def _note_endings(self) -> None:
        for job_id in self._started.keys() - {job.id for job in self._still_running()}:
            del self._started[job_id]
            for job in list_jobs(self._database, id=job_id):
                logger.info("Job %d %s%s", job.id, job.state, f": {job.problem}" if job.problem else "")

    def _still_running(self) -> list[Job]:
        return [job for job_id in self._started for job in list_jobs(self._database, id=job_id, active=True)]
