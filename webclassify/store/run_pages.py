"""Which pages each run kept. A page's row names only the run that stored it last, which may be another crawl's."""

from collections.abc import Iterable
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from webclassify.entities import State
from webclassify.store.crawls import own_runs
from webclassify.store.database import upsert
from webclassify.store.tables.crawling import frontier, runs
from webclassify.store.tables.documents import documents, run_pages
from webclassify.store.tables.marks import Standing, judged_pages
from webclassify.store.tables.tasks import jobs

_RUN = sa.bindparam("run", type_=sa.Integer)
_KEPT = (
    sa.select(_RUN, documents.c.id, sa.func.coalesce(documents.c.run_id, 0) == _RUN)
    .where(documents.c.id.in_(sa.bindparam("pages", expanding=True)))
    .order_by(documents.c.id)
)


def note_run_pages(connection: sa.Connection, run_id: int, document_ids: Iterable[int | None]) -> None:
    """Call it once their rows are written."""
    if pages := list(filter(None, document_ids)):
        insert = upsert(connection, run_pages).from_select(["run_id", "document_id", "is_stored"], _KEPT)
        connection.execute(insert.on_conflict_do_nothing(), {"run": run_id, "pages": pages})


def stored_in(run_id: int, *columns: sa.ColumnElement[Any]) -> sa.Select[*tuple[Any, ...]]:
    """A query of the pages that the run stored."""
    pages = sa.select(*columns).select_from(run_pages.join(documents, documents.c.id == run_pages.c.document_id))
    return pages.where(run_pages.c.run_id == run_id, run_pages.c.is_stored)


def count_new(connection: sa.Connection, crawl_id: int, run_id: int) -> int:
    """The pages that the run stored, and no earlier run of its crawl."""
    earlier = run_pages.alias()
    was_kept = sa.exists().where(
        earlier.c.document_id == run_pages.c.document_id,
        (earlier.c.run_id + 0).in_(own_runs(crawl_id).where(runs.c.id < run_id)),
    )
    query = sa.select(sa.func.count()).where(run_pages.c.run_id == run_id, run_pages.c.is_stored, ~was_kept)
    return connection.execute(query).scalar_one()


def last_kept_id(connection: sa.Connection) -> int:
    return connection.scalar(sa.select(sa.func.max(run_pages.c.id))) or 0


def last_kept_before(connection: sa.Connection, moment: datetime) -> int:
    """The id just below those of the runs that began or ended since then."""
    recent = sa.select(runs.c.id).where(sa.func.coalesce(runs.c.finished_at, runs.c.started_at) >= moment)
    first = connection.scalar(sa.select(sa.func.min(run_pages.c.id)).where(run_pages.c.run_id.in_(recent)))
    return first - 1 if first else last_kept_id(connection)


def pages_of_task(connection: sa.Connection, task_id: int, *, after: int, limit: int) -> list[sa.RowMapping]:
    """What a topic task has kept since its first run, in the order of ``kept_id``.

    A page is left out if the task had kept it before, or its original, or another copy of that; or if
    the task had read it before, and wants it only now that its options or its subject have been edited; or if
    marks have set it aside since.
    """
    of_task = jobs.c.task_id == task_id
    own_crawls = sa.select(jobs.c.crawl_id).where(of_task)
    first_run = sa.select(sa.func.min(jobs.c.run_id)).where(of_task, jobs.c.state != State.FAILED).scalar_subquery()
    earlier, copy, group = run_pages.alias(), documents.alias(), sa.func.coalesce(*documents.c["duplicate_of_id", "id"])
    was_kept = sa.exists().where(earlier.c.id < run_pages.c.id, (earlier.c.run_id + 0).in_(own_runs(own_crawls)))
    was_read = sa.exists().where(
        frontier.c.crawl_id.in_(own_crawls),
        frontier.c.key == documents.c.key,
        frontier.c.is_brought_back | ((frontier.c.state == "done") & (frontier.c.run_id < run_pages.c.run_id)),
    )
    is_set_aside = sa.exists().where(
        judged_pages.c.crawl_id.in_(own_crawls),
        judged_pages.c.key == documents.c.key,
        judged_pages.c.standing == Standing.SET_ASIDE.value,
    )
    label = sa.func.coalesce(documents.c.corrected_label, documents.c.label).label("label")
    query = sa.select(
        *documents.c["id", "url", "title", "site", "published_at", "fetched_at", "summary", "text"],
        *(label, run_pages.c.id.label("kept_id")),
    ).join_from(run_pages, documents, documents.c.id == run_pages.c.document_id)
    query = query.where(
        run_pages.c.id > after,
        (run_pages.c.run_id + 0).in_(own_runs(own_crawls).where(runs.c.id > first_run)),
        ~was_read,
        ~is_set_aside,
        ~was_kept.where(earlier.c.document_id == group),
        ~was_kept.where(earlier.c.document_id == copy.c.id, copy.c.duplicate_of_id == group),
    )
    return list(connection.execute(query.order_by(run_pages.c.id).limit(limit)).mappings())
