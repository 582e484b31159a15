"""Digests: who is told what, and how far each has been told."""

from collections.abc import Collection, Sequence
from dataclasses import asdict, replace
from datetime import datetime, timedelta

import sqlalchemy as sa

from webclassify.entities import Digest, Job
from webclassify.schedules import Schedule
from webclassify.store.counters import next_id
from webclassify.store.database import upsert
from webclassify.store.secret_values import conceal, reveal
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.tasks import digest_marks, digests, robot_turns, task_sources
from webclassify.store.tables.watching import listings, sources

STORY_MEMORY = timedelta(days=60)
_LONGEST_QUEUE = timedelta(minutes=2)  # a turn further off was booked by a clock that has since been set back


def select_digests(connection: sa.Connection, **equal: object) -> list[Digest]:
    query = digests.select().where(*(digests.c[name] == value for name, value in equal.items()))
    return [
        replace(
            Digest(**row),
            schedule=row["schedule"] and Schedule(**row["schedule"]),
            target=reveal(row["target"]),
            secret=row["secret"] and reveal(row["secret"]),
        )
        for row in connection.execute(query.order_by(digests.c.id)).mappings()
    ]


def due_digest_names(connection: sa.Connection) -> list[str]:
    """A lease that ran out is that of a sender who died: its delivery is due again."""
    due = sa.func.coalesce(digests.c.busy_until, digests.c.due_at) <= now()
    return list(connection.scalars(sa.select(digests.c.name).where(due).order_by(digests.c.id)))


def save_digest(connection: sa.Connection, digest: Digest) -> Digest:
    values = asdict(digest) | {
        "id": digest.id or next_id(connection, digests),
        "target": conceal(digest.target) if "://" in digest.target else digest.target,
        "secret": digest.secret and conceal(digest.secret),
    }
    statement = digests.update().where(digests.c.id == digest.id) if digest.id else digests.insert()
    connection.execute(statement.values(values))
    return select_digests(connection, id=values["id"])[0]


def update_digest(connection: sa.Connection, digest_id: int, **values: object) -> None:
    connection.execute(digests.update().where(digests.c.id == digest_id).values(**values))


def delete_digest(connection: sa.Connection, digest_id: int) -> None:
    connection.execute(digests.delete().where(digests.c.id == digest_id))


def make_due_after(connection: sa.Connection, job: Job) -> None:
    """Make due the digests that follow each run, of those that this job may have news for."""
    own = connection.scalars(sa.select(task_sources.c.source_id).where(task_sources.c.task_id == (job.task_id or 0)))
    source_ids = {*own, *_checked_by(connection, job.run_id or 0)}
    _make_due(connection, job.task_id, source_ids, is_collect=job.spider == "collect")


def make_due_after_run(connection: sa.Connection, run_id: int) -> list[str]:
    """The same after a run that is no job's. Return the digests' names."""
    source_ids = set(_checked_by(connection, run_id))
    return _make_due(connection, None, source_ids, is_collect=bool(source_ids))


def make_due_by(connection: sa.Connection, digest_id: int, moment: datetime | None) -> None:
    """For one that follows each run, in case no run comes before then."""
    waiting = (digests.c.id == digest_id, digests.c.schedule.is_(None), digests.c.due_at.is_(None))
    connection.execute(digests.update().where(*waiting).values(due_at=moment))


def _checked_by(connection: sa.Connection, run_id: int) -> Sequence[int]:
    """The sources that were looked at since this run of ``collect`` began."""
    began = sa.select(runs.c.started_at).join(crawls).where(runs.c.id == run_id, crawls.c.spider == "collect")
    return connection.scalars(sa.select(sources.c.id).where(sources.c.checked_at >= began.scalar_subquery())).all()


def _make_due(connection: sa.Connection, task_id: int | None, source_ids: set[int], *, is_collect: bool) -> list[str]:
    sharing = sa.select(task_sources.c.task_id).where(task_sources.c.source_id.in_(source_ids))
    task_ids = {*connection.scalars(sharing), task_id}
    query = sa.select(*digests.c["name", "task_ids", "source_ids"]).where(digests.c.schedule.is_(None))
    names = [
        name
        for name, own_tasks, own_sources in connection.execute(query.order_by(digests.c.id))
        if task_ids & {*own_tasks} or source_ids & {*own_sources} or (is_collect and not own_tasks + own_sources)
    ]
    connection.execute(digests.update().where(digests.c.name.in_(names)).values(due_at=now()))
    return names


def take_turn(connection: sa.Connection, robot: int, pause_seconds: float) -> float:
    """Book the robot's next turn, among all digests and processes, and return the seconds until then."""
    moment = now()
    booked = connection.scalar(sa.select(robot_turns.c.ready_at).where(robot_turns.c.key == robot)) or moment
    turn = booked if moment < booked < moment + _LONGEST_QUEUE else moment
    values = {"ready_at": turn + timedelta(seconds=pause_seconds)}
    insert = upsert(connection, robot_turns).values(key=robot, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["key"], set_=values))
    return (turn - moment).total_seconds()


def further_urls(connection: sa.Connection, digest: Digest) -> list[str]:
    """Of the sources that the digest covers besides its tasks'."""
    return list(connection.scalars(sa.select(sources.c.url).where(sources.c.id.in_(digest.source_ids))))


def is_being_read(connection: sa.Connection, source_id: int) -> bool:
    latest = sa.select(sa.func.max(listings.c.run_id)).where(listings.c.source_id == source_id).scalar_subquery()
    return bool(connection.scalar(sa.select(runs.c.id).where(runs.c.id == latest, runs.c.finished_at.is_(None))))


def marks(connection: sa.Connection, digest: Digest) -> set[str]:
    return set(connection.scalars(sa.select(digest_marks.c.mark).where(digest_marks.c.digest_id == digest.id)))


def add_marks(connection: sa.Connection, digest_id: int, told: Collection[str]) -> None:
    if rows := [{"digest_id": digest_id, "mark": mark, "told_at": now()} for mark in told]:
        is_there = connection.scalar(sa.select(digests.c.id).where(digests.c.id == digest_id))
        if is_there:  # or it was removed while it was being sent
            connection.execute(upsert(connection, digest_marks).on_conflict_do_nothing(), rows)


def forget_marks(connection: sa.Connection, digest_id: int) -> None:
    """Once its positions have passed all that it has told, only the stories need remembering."""
    mark = digest_marks.c.mark
    is_passed = sa.or_(*map(mark.startswith, ("change ", "kept ", "pending ")))
    is_passed |= digest_marks.c.told_at < now() - STORY_MEMORY
    connection.execute(digest_marks.delete().where(digest_marks.c.digest_id == digest_id, is_passed))
