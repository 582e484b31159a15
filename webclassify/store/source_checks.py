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
    checked = checked_by(connection, job.id) if state in (State.FINISHED, State.PARTIAL) else []
    # Unless some source accounts for it, a partial run is so for all: its budget is spent, say.
    well = State.FINISHED if any(source.lacks_something for source in checked) else state
    for source in checked:
        if source.checked_at and source.checked_at >= job.started_at:
            is_read = source.last_success_at and source.last_success_at >= job.started_at
            own = State.FAILED if not is_read else State.PARTIAL if source.lacks_something else well
            this = (source_checks.c.job_id == job.id) & (source_checks.c.source_id == source.id)
            connection.execute(source_checks.update().where(this).values(state=own.value))


def checks_of(connection: sa.Connection, source_id: int, *, skip: int = 0, limit: int, **equal: object) -> list[Job]:
    """Newest first, each in the state that it came to for this source. ``equal`` may name the ``job_id``."""
    query = sa.select(*source_checks.c["job_id", "state"]).filter_by(source_id=source_id, **equal)
    found = connection.execute(query.order_by(source_checks.c.job_id.desc()).offset(skip).limit(limit)).all()
    return [
        replace(job, state=State(state or job.state))
        for job_id, state in found
        for job in select_jobs(connection, id=job_id)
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
