"""Start a crawl in the background, follow it, stop it and read its log.

Nothing has to stay up to watch a job. Whoever looks at one next sees that its process has ended, and records how.
"""

import re
import subprocess
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from webclassify.actions.running.nodes import Node
from webclassify.actions.running.processes import LocalProcess, NodeProcess, process_of
from webclassify.crawling.arguments import CrawlArguments
from webclassify.crawling.confinement import confined_settings
from webclassify.crawling.plan import CrawlPlan, plan_crawl
from webclassify.entities import Job, Locked, State, Status, Verdict
from webclassify.errors import Cause, UserError
from webclassify.find.arguments import TopicArguments
from webclassify.learn.sites import load_state
from webclassify.store import jobs as store
from webclassify.store.database import Database
from webclassify.store.digests import make_due_after
from webclassify.store.harmless import harmless_log
from webclassify.store.jobs import LOCK
from webclassify.store.source_checks import checked_by, conclude_checks
from webclassify.store.tables.base import now
from webclassify.store.tasks import set_next_run
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.queries.changes import count_changes
from webclassify.watch.queries.health import note_fault

SPIDERS: dict[str, type[CrawlArguments]] = {
    "topic": TopicArguments,
    "collect": CollectArguments,
    "site": CrawlArguments,
}
STOP_GRACE = timedelta(seconds=60)
LONGEST_SILENCE = timedelta(minutes=3)
_POLL_SECONDS = 0.2
_STATES: dict[str | None, State] = {Verdict.PARTIAL: State.PARTIAL, Verdict.FAILED: State.FAILED}
_ERROR_LINE = re.compile(r"(?:\w*Error|[\d :-]+ (?:ERROR|CRITICAL)): (.+)")


class AlreadyRunningError(UserError):
    """The crawl, or the task, has a job that has not ended."""


def start_job(
    database: Database,
    spider: str,
    arguments: Mapping[str, str],
    *,
    settings: Mapping[str, object] | None = None,
    node: str | None = None,
) -> Job:
    """Check the spider's arguments, start it here or on the scrapyd at ``node``, and return at once."""
    plan = plan_crawl(spider, arguments_class(spider), {**arguments, "db": database.url})
    # An argument that holds for one run, such as ``quick``, is not among those that a crawl keeps.
    given = {name: text for name, text in arguments.items() if name not in ("db", "crawl")}
    return start_planned(database, replace(plan, as_text=given | plan.as_text), settings=settings, node=node)


def start_planned(
    database: Database, plan: CrawlPlan[Any], *, settings: Mapping[str, object] | None = None, node: str | None = None
) -> Job:
    """The plan's arguments take the place of all that the crawl had."""
    own, node = confined_settings(checked_settings(settings or {})), checked_node(node)
    list_jobs(database, crawl=plan.name, active=True)
    with database.write(LOCK) as connection:
        require_idle(connection, f"The crawl {plan.name!r}", crawl=plan.name)
        job = store.add_job(connection, plan.name, plan.spider, plan.as_text, settings=own, node=node)
    return launch(database, job)


def resume_job(database: Database, job_id: int, changes: Mapping[str, str] | None = None) -> Job:
    """A new job that goes on with the same crawl. After a finished one, it starts the crawl's next run."""
    job = resumable_job(database, job_id)
    return start_job(
        database, job.spider, {**(changes or {}), "crawl": job.crawl}, settings=job.settings, node=job.node
    )


def resumable_job(database: Database, job_id: int) -> Job:
    job = get_job(database, job_id)
    if job.task_id:
        raise UserError(f"Job {job.id} belongs to a task. Run the task to go on with it.")
    return unlocked_job(job)


def unlocked_job(job: Job) -> Job:
    if job.locked:
        raise UserError(
            f"Job {job.id} has secrets {job.locked}. Give them to: webclassify job start {job.spider} "
            f"-a crawl={job.crawl}"
        )
    return job


def get_job(database: Database, job_id: int) -> Job:
    if not 0 < job_id < 2**31 or not (found := list_jobs(database, id=job_id)):
        raise UserError(f"There is no job {job_id}.")
    return found[0]


def list_jobs(database: Database, *, active: bool = False, limit: int | None = None, **equal: Any) -> list[Job]:
    """Newest first, as they stand now. ``equal`` names fields: ``spider="topic"``, or ``task_id=None`` for one-offs."""
    with database.read() as connection:
        found = store.select_jobs(connection, active=active, limit=limit, **equal)
    changed = [job for job in found if job.is_active and _attend(database, job)]
    if not changed:
        return found
    with database.read() as connection:
        return store.select_jobs(connection, active=active, limit=limit, **equal)


def stop_job(database: Database, job_id: int) -> Job:
    """Ask it to stop as Ctrl-C would, and return at once. The crawl can be resumed."""
    if get_job(database, job_id).is_active:
        with database.write(LOCK) as connection:
            store.update_active_job(connection, job_id, state=State.STOPPING)
    return get_job(database, job_id)


def wait_for_job(database: Database, job_id: int) -> Job:
    while (job := get_job(database, job_id)).is_active:
        time.sleep(_POLL_SECONDS)
    return job


def job_log(database: Database, job_id: int) -> str:
    """The last megabyte. That of a process on another machine can be read once it has ended."""
    job = get_job(database, job_id)
    if job.is_active and (process := process_of(job)) and (log := process.log()):
        return harmless_log(log, job.settings)
    with database.read() as connection:
        return store.saved_log(connection, job_id)


def job_counts(database: Database, job: Job) -> dict[str, int]:
    """Of the job's run, so with those of any job that it resumed: requests, new, changed and removed."""
    with database.read() as connection:
        requests, stored = store.run_totals(connection, job)
        changes = count_changes(connection, job.run_id or 0)
    return {"requests": requests} | changes | ({} if job.spider == "collect" else {"new": stored})


def state_after(verdict: str | None) -> State:
    """That of a job whose run has ended so."""
    return _STATES.get(verdict, State.FINISHED)


def arguments_class(spider: str) -> type[CrawlArguments]:
    if spider not in SPIDERS:
        raise UserError(f"There is no spider {spider!r}. Name one of {', '.join(SPIDERS)}.")
    return SPIDERS[spider]


def checked_settings(settings: Mapping[str, object]) -> dict[str, str]:
    for name in settings:
        if not re.fullmatch(r"[A-Z][A-Z0-9_]*", name):
            raise UserError(f"A Scrapy setting has a name such as DOWNLOAD_DELAY, not {name!r}.")
    return {name: value if isinstance(value, Locked) else str(value) for name, value in settings.items()}


def checked_node(url: str | None) -> str | None:
    return Node(url).url if url and not isinstance(url, Locked) else url or None


def require_idle(connection: sa.Connection, what: str, **equal: Any) -> None:
    """Call it under ``LOCK``, in the transaction that adds the job."""
    if running := store.select_jobs(connection, active=True, **equal):
        raise AlreadyRunningError(f"{what} is running, as job {running[0].id}. Wait for it, or stop it.")


def launch(database: Database, job: Job) -> Job:
    """Give a job that was just added its process. If that cannot be done, the job has failed."""
    child = None
    try:
        if job.locked:
            raise UserError(f"The task has secrets {job.locked}.")
        if job.node:
            handle = NodeProcess.launch(job, database.url)
        else:
            handle, child = LocalProcess.launch(job, database.url)
    except UserError as error:
        _conclude(database, job.id, f"Error: {error}\n")
        return get_job(database, job.id)
    with database.write(LOCK) as connection:
        store.update_active_job(connection, job.id, handle=handle)
        job = store.select_jobs(connection, id=job.id)[0]
    if child:
        threading.Thread(target=_reap, args=(database, job.id, child), daemon=True).start()
    return job


def _reap(database: Database, job_id: int, child: subprocess.Popen[bytes]) -> None:
    child.wait()
    with suppress(UserError):
        get_job(database, job_id)


def _attend(database: Database, job: Job) -> bool:
    """Record the job's end, or pass on a request to stop. Return whether its record has changed."""
    process, trouble = process_of(job), None
    try:
        alive = process.is_alive() if process else None
    except UserError as error:
        alive, trouble = None, str(error)
    if is_news := trouble != job.problem:
        with database.write(LOCK) as connection:
            store.update_active_job(connection, job.id, problem=trouble)
    if process and alive:
        if job.state is State.STOPPING:
            _signal(database, job, process)
        return is_news
    if alive is None:
        # Out of reach, so the crawl's own heartbeat must tell.
        with database.read() as connection:
            last_heard = store.run_finished_at(connection, job) or store.last_sign_of_life(connection, job)
        if now() - last_heard < LONGEST_SILENCE:
            return is_news
    _conclude(database, job.id, process.log() if process and not trouble else "")
    if process:
        process.clean_up()
    return True


def _signal(database: Database, job: Job, process: LocalProcess | NodeProcess) -> None:
    """Once, however many are looking: Scrapy takes a second signal as an order to drop everything."""
    if job.signalled_at and now() - job.signalled_at < STOP_GRACE:
        return
    with database.write(LOCK) as connection:
        if not store.select_jobs(connection, id=job.id, signalled_at=job.signalled_at):
            return
        store.update_active_job(connection, job.id, signalled_at=now())
    with suppress(UserError):
        process.stop(force=job.signalled_at is not None)


def _conclude(database: Database, job_id: int, log: str) -> None:
    with database.write(LOCK) as connection:
        for job in store.select_jobs(connection, active=True, id=job_id):
            log = harmless_log(log.replace("\0", ""), job.settings)
            error = _ERROR_LINE.fullmatch(log.rstrip().rpartition("\n")[2])
            finished_at = store.run_finished_at(connection, job)
            verdict, problem = store.run_verdict(connection, job)
            # A site is learned after its run has ended.
            is_done = finished_at and not (job.spider == "site" and load_state(connection, job.crawl).is_behind)
            if job.state is State.STOPPING and not is_done:
                state = State.STOPPED
            elif error:
                state, problem = State.FAILED, error[1]
            elif is_done:
                state = state_after(verdict)
            else:
                state, problem = State.INTERRUPTED, job.problem  # such as a node that is out of reach
            ending = {"run_id": job.run_id, "finished_at": finished_at or now(), "problem": problem, "log": log}
            store.update_active_job(connection, job.id, state=state, **ending)
            conclude_checks(connection, job, state)
            make_due_after(connection, job)
            if job.task_id and state is State.INTERRUPTED:
                _after_interruption(connection, job.task_id, job.id)


def _after_interruption(connection: sa.Connection, task_id: int, job_id: int) -> None:
    """It is taken up again at once, but not twice running: the crawl itself may be what brings it down."""
    earlier = store.select_jobs(connection, task_id=task_id, limit=2)[1:]
    if not earlier or earlier[0].state is not State.INTERRUPTED:
        set_next_run(connection, task_id, now())
        return
    for source in checked_by(connection, job_id):
        note_fault(connection, source.id, Status.DOWN, Cause.KILLED)
