"""Digests: who is told what, and how far each has been told."""

from collections.abc import Iterator
from dataclasses import asdict, replace

import sqlalchemy as sa

from webclassify.entities import Digest, Job
from webclassify.schedules import Schedule
from webclassify.store.counters import next_id
from webclassify.store.secret_values import conceal, reveal
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.tasks import digests, jobs
from webclassify.store.tables.watching import changes, notices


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
    concerned = digests.c.task_id == (job.task_id or 0)
    if job.spider == "collect":
        concerned |= digests.c.task_id.is_(None)
    connection.execute(digests.update().where(concerned, digests.c.schedule.is_(None)).values(due_at=now()))


def last_page_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(documents.c.id))) or 0


def page_of_change(connection: sa.Connection, change_id: int) -> int | None:
    query = sa.select(notices.c.document_id).join_from(changes, notices).where(changes.c.id == change_id)
    document_id: int | None = connection.scalar(query)
    return document_id


def attached_texts(connection: sa.Connection, document_id: int | None) -> Iterator[str]:
    """The name and the text of each file that the page has."""
    query = sa.select(page_files.c.name, kept_files.c.text).join_from(page_files, kept_files)
    query = query.where(page_files.c.document_id == document_id, page_files.c.replaced_at.is_(None))
    for row in connection.execute(query).all():
        yield from row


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
