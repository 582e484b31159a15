"""Which jobs checked each source. A source's history is its own, whatever tasks it has been in."""

from collections.abc import Iterable
from dataclasses import replace

import sqlalchemy as sa

from webclassify.entities import Job, Source, State
from webclassify.store.jobs import select_jobs
from webclassify.store.sources import list_sources
from webclassify.store.tables.tasks import jobs, source_checks
from webclassify.store.tables.watching import sources


def add_checks(connection: sa.Connection, job_id: int, checked: Iterable[Source]) -> None:
    if rows := [{"job_id": job_id, "source_id": source.id} for source in checked]:
        connection.execute(source_checks.insert(), rows)


def checked_by(connection: sa.Connection, job_id: int) -> list[Source]:
    urls = sa.select(sources.c.url).join(source_checks).where(source_checks.c.job_id == job_id)
    return list_sources(connection, connection.scalars(urls).all())


def conclude_checks(connection: sa.Connection, job: Job, state: State) -> None:
    """Once the job has ended in this state: what it came to for each source that it got as far as."""
    checked = checked_by(connection, job.id) if state in (State.FINISHED, State.PARTIAL, State.FAILED) else []
    # Unless some source accounts for it, a partial run is so for all: its budget is spent, say.
    is_accounted_for = state is State.PARTIAL and any(source.lacks_something for source in checked)
    for source in checked:
        if source.checked_at and source.checked_at >= job.started_at and (source.lacks_something or is_accounted_for):
            own, problem = _ending(source, job)
            this = (source_checks.c.job_id == job.id) & (source_checks.c.source_id == source.id)
            connection.execute(source_checks.update().where(this).values(state=own.value, problem=problem))


def _ending(source: Source, job: Job) -> tuple[State, str | None]:
    if not source.lacks_something:
        return State.FINISHED, None
    if not (source.last_success_at and source.last_success_at >= job.started_at):
        return State.FAILED, source.problem
    lacking = f"Notices or files that could not be fetched: {len(source.awaited)}."
    return State.PARTIAL, lacking if source.awaited else source.problem


def checks_of(connection: sa.Connection, source_id: int, *, skip: int = 0, limit: int, **equal: object) -> list[Job]:
    """Newest first, each with the state and problem that it had for this source. ``equal`` may name the ``job_id``."""
    query = source_checks.select().filter_by(source_id=source_id, **equal).order_by(source_checks.c.job_id.desc())
    own = {check.job_id: check for check in connection.execute(query.offset(skip).limit(limit))}
    return [
        replace(job, state=State(check.state), problem=check.problem) if (check := own[job.id]).state else job
        for job in select_jobs(connection, ids=own)
    ]


def latest_checks(connection: sa.Connection) -> dict[int, Job]:
    """By source id, as the job as a whole stands."""
    last = sa.select(sa.func.max(source_checks.c.job_id)).where(source_checks.c.source_id == sources.c.id)
    job_ids: dict[int, int] = dict(connection.execute(sa.select(sources.c.id, last.scalar_subquery())).all())
    by_id = {job.id: job for job in select_jobs(connection, ids=set(filter(None, job_ids.values())))}
    return {source_id: by_id[job_id] for source_id, job_id in job_ids.items() if job_id in by_id}


def detach_jobs(connection: sa.Connection, task_id: int) -> None:
    """So that they outlive the task."""
    connection.execute(jobs.update().where(jobs.c.task_id == task_id).values(task_id=None))
