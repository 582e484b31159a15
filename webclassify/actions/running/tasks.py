"""Create, edit, pause, run and delete tasks."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

import sqlalchemy as sa

from webclassify.actions.running import jobs
from webclassify.crawling.confinement import confined_settings, confined_task
from webclassify.crawling.seeds import checked_url
from webclassify.entities import ALL_DAYS, Job, Source, Task
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.store import tasks as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK, add_job
from webclassify.store.source_checks import add_checks, detach_jobs
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import find_task

_SET_BY_THE_TASK = {
    "topic": ("db", "crawl"),
    "collect": ("db", "crawl", "seeds", "reread_days", "quick", "scheduled"),
}


class AllPausedError(UserError):
    def __init__(self, task: Task) -> None:
        super().__init__(f"Every source of the task {task.name!r} is paused. Resume one first.")


def create_task(database: Database, task: Task) -> Task:
    """``Task(name, Schedule.parse(every="1h"), sources=(url,))``, or with ``spider="topic"`` and ``arguments``."""
    task = confined_task(_checked(task), None)
    with database.write(LOCK) as connection:
        _require_free_name(connection, task)
        first_time = None if task.paused else task.schedule.first_time(now())
        return store.save_task(connection, replace(task, next_run_at=first_time))


def edit_task(database: Database, name: str, edit: Callable[[Task], Task]) -> Task:
    """Save what ``edit`` makes of the task, such as ``lambda task: replace(task, quick=True)``."""
    with database.write(LOCK) as connection:
        before = find_task(connection, name)
        task = confined_task(_checked(replace(edit(before), id=before.id, spider=before.spider)), before)
        _require_free_name(connection, task)
        if (task.schedule, task.paused) != (before.schedule, before.paused):
            task = replace(task, next_run_at=None if task.paused else task.schedule.next_after(now()))
        return store.save_task(connection, task)


def pause_task(database: Database, name: str) -> Task:
    """A run that is under way goes on to its end."""
    return edit_task(database, name, lambda task: replace(task, paused=True))


def resume_task(database: Database, name: str) -> Task:
    """The times that passed during the pause are not made up for."""
    return edit_task(database, name, lambda task: replace(task, paused=False))


def delete_task(database: Database, name: str, *, keep_jobs: bool = False) -> None:
    """Stop it, and delete it with its history and digests. Its sources, and what it collected, stay."""
    task = pause_task(database, name)
    for job in jobs.list_jobs(database, task_id=task.id, active=True):
        jobs.wait_for_job(database, jobs.stop_job(database, job.id).id)
    with database.write(LOCK) as connection:
        jobs.require_idle(connection, f"The task {task.name!r}", task_id=task.id)
        if keep_jobs:
            detach_jobs(connection, task.id)
        store.delete_task(connection, task.id)


def get_task(database: Database, name: str) -> Task:
    with database.read() as connection:
        return find_task(connection, name)


def list_tasks(database: Database) -> list[Task]:
    with database.read() as connection:
        return store.select_tasks(connection)


def why_turns_pass(database: Database, task: Task) -> str | None:
    """Why it checks nothing when it is due, though it has sources."""
    with database.read() as connection:
        sources = list_sources(connection, task.sources) if task.sources else []
    return str(AllPausedError(task)) if sources and all(source.paused for source in sources) else None


def task_history(database: Database, name: str, limit: int | None = None) -> list[Job]:
    """Newest first."""
    return jobs.list_jobs(database, task_id=get_task(database, name).id, limit=limit)


def run_task(database: Database, name: str, also: Source | None = None) -> Job:
    """Start it now, paused or not, and return at once. This counts for a time that is due.

    Of its sources that are paused, only ``also`` is checked.
    """
    jobs.list_jobs(database, task_id=get_task(database, name).id, active=True)
    with database.write(LOCK) as connection:
        job = _add_job(connection, find_task(connection, name), now(), also=also)
    return jobs.launch(database, job)


def run_if_due(database: Database, task_id: int) -> Job | None:
    """Start it if it is still due, has something to crawl and is not running. However many times passed, once."""
    moment = now()
    with database.write(LOCK) as connection:
        if task_id not in store.due_task_ids(connection, moment):
            return None
        [task] = store.select_tasks(connection, id=task_id)
        try:
            job = _add_job(connection, task, moment, is_scheduled=True)
        except AllPausedError:
            store.set_next_run(connection, task.id, task.schedule.next_after(moment))
            return None
        except UserError:
            return None
    return jobs.launch(database, job)


def run_again(database: Database, task: Task) -> None:
    """Have a scheduler start it as soon as the run that is under way has ended, unless it is paused."""
    with database.write(LOCK) as connection:
        store.set_next_run(connection, task.id, now())


def _add_job(
    connection: sa.Connection, task: Task, moment: datetime, *, is_scheduled: bool = False, also: Source | None = None
) -> Job:
    jobs.require_idle(connection, f"The task {task.name!r}", task_id=task.id)
    checked = [one for one in list_sources(connection, task.sources) if not one.paused or (also and one.id == also.id)]
    if task.spider == "collect":
        if not task.sources:
            raise UserError(f"The task {task.name!r} has no source. Add one first.")
        if not checked:
            raise AllPausedError(task)
        own = {"seeds": "\n".join(source.url for source in checked), "reread_days": str(task.reread_days)}
        own |= {name: "yes" for name, is_so in (("quick", task.quick), ("scheduled", is_scheduled)) if is_so}
        crawl, arguments = f"task-{task.id}", task.arguments | own
    else:
        # A queue is ordered by its topic, so a task whose topic is edited needs another crawl.
        parsed = jobs.arguments_class(task.spider).parse(task.arguments)
        crawl, arguments = parsed.default_name(f"task-{task.id}"), task.arguments
    if task.next_run_at and task.next_run_at <= moment:
        store.set_next_run(connection, task.id, task.schedule.next_after(moment))
    settings = confined_settings(task.settings)
    job = add_job(connection, crawl, task.spider, arguments, task_id=task.id, settings=settings, node=task.node)
    add_checks(connection, job.id, checked)
    return job


def _require_free_name(connection: sa.Connection, task: Task) -> None:
    if any(other.id != task.id for other in store.select_tasks(connection, name=task.name)):
        raise NameTakenError("task", task.name)


def _checked(task: Task) -> Task:
    """With what the arguments' files hold, so that the task runs from any folder and on any node."""
    if task.spider not in _SET_BY_THE_TASK:
        raise UserError(f"A task runs the collect or the topic spider, not {task.spider!r}.")
    if taken := [name for name in _SET_BY_THE_TASK[task.spider] if name in task.arguments]:
        raise UserError(f"A {task.spider} task sets {taken[0]} itself, from its own options. Leave that argument out.")
    if not 0 <= task.reread_days <= ALL_DAYS:
        raise UserError(f"The re-read window is from 0 to {ALL_DAYS:,} days, not {task.reread_days}.")
    if task.spider == "topic" and (task.sources or "seeds" not in task.arguments):
        raise UserError("A topic task has seeds in place of sources: -a seeds=https://example.com/news/")
    sources, saved = tuple(checked_url(url.strip()) for url in task.sources), {}
    if task.arguments:
        parsed = jobs.arguments_class(task.spider).parse(task.arguments)
        saved = replace(parsed, seeds=parsed.seeds or sources).to_save(task.arguments)
    return replace(
        task,
        name=checked_name(task.name, "task"),
        sources=sources,
        arguments={name: saved[name] for name in (*task.arguments, "logins") if name in saved},
        settings=jobs.checked_settings(task.settings),
        node=jobs.checked_node(task.node),
    )
