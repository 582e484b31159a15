"""Digests: who is told what, and how far each has been told."""

from dataclasses import asdict, dataclass, field, replace
from datetime import datetime

import sqlalchemy as sa

from webclassify.schedules import Schedule
from webclassify.store.jobs import Job
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.tasks import digests, jobs


@dataclass(frozen=True)
class Digest:
    """Without a ``task_id`` it covers every source. Without a ``schedule`` it goes out after each run."""

    name: str
    target: str = field(repr=False)  # a file, or a webhook's URL, which holds its token
    format: str = ""
    secret: str | None = field(default=None, repr=False)
    task_id: int | None = None
    keywords: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=lambda: ["new", "changed", "removed"])
    schedule: Schedule | None = None
    # What only a delivery writes
    position: int = 0
    reported: list[str] = field(default_factory=list)
    due_at: datetime | None = None
    busy_until: datetime | None = None
    delivered_at: datetime | None = None
    failures: int = 0
    problem: str | None = None
    id: int = 0


def select_digests(connection: sa.Connection, **equal: object) -> list[Digest]:
    query = digests.select().where(*(digests.c[name] == value for name, value in equal.items()))
    return [
        replace(Digest(**row), schedule=row["schedule"] and Schedule(**row["schedule"]))
        for row in connection.execute(query.order_by(digests.c.id)).mappings()
    ]


def due_digest_names(connection: sa.Connection) -> list[str]:
    """A lease that ran out is that of a sender who died: its delivery is due again."""
    due = sa.func.coalesce(digests.c.busy_until, digests.c.due_at) <= now()
    return list(connection.scalars(sa.select(digests.c.name).where(due).order_by(digests.c.id)))


def save_digest(connection: sa.Connection, digest: Digest) -> Digest:
    values = asdict(digest)
    digest_id = values.pop("id")
    statement = digests.update().where(digests.c.id == digest_id) if digest_id else digests.insert()
    return select_digests(connection, id=connection.scalar(statement.values(values).returning(digests.c.id)))[0]


def update_digest(connection: sa.Connection, digest_id: int, **values: object) -> None:
    connection.execute(digests.update().where(digests.c.id == digest_id).values(**values))


def delete_digest(connection: sa.Connection, digest_id: int) -> None:
    connection.execute(digests.delete().where(digests.c.id == digest_id))


def make_due_after(connection: sa.Connection, job: Job) -> None:
    """Make due the digests that follow each run, of those that this job may have news for."""
    concerned = digests.c.task_id == (job.task_id or 0)
    if job.spider == "collect":
        concerned |= digests.c.task_id.is_(None)
    connection.execute(digests.update().where(concerned, digests.c.schedule.is_(None)).values(due_at=now()))


def last_page_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(documents.c.id))) or 0


def pages_of_task(connection: sa.Connection, task_id: int, *, after: int, limit: int) -> list[sa.RowMapping]:
    """The originals that a topic task's ended jobs stored, without those of its first run."""
    first_run = connection.scalar(sa.select(sa.func.min(jobs.c.run_id)).where(jobs.c.task_id == task_id)) or 0
    later_runs = sa.select(jobs.c.run_id).where(jobs.c.task_id == task_id, jobs.c.run_id > first_run)
    label = sa.func.coalesce(documents.c.corrected_label, documents.c.label).label("label")
    query = sa.select(
        *documents.c["id", "url", "title", "site", "published_at", "fetched_at", "summary", "text"], label
    )
    query = query.where(
        documents.c.id > after, documents.c.run_id.in_(later_runs), documents.c.duplicate_of_id.is_(None)
    )
    return list(connection.execute(query.order_by(documents.c.id).limit(limit)).mappings())
