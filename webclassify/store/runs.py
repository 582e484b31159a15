"""A crawl's runs, and the workers that share one."""

import os
import socket
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Self

import psutil
import sqlalchemy as sa

from webclassify.entities import Verdict
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.store.crawls import crawl_name, own_runs
from webclassify.store.database import Database, inserted_id, upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import crawls, runs, workers

SILENCE_OF_THE_DEAD = timedelta(seconds=60)

_SPEND = (
    runs.update()
    .where(runs.c.id == sa.bindparam("run"), sa.or_(runs.c.budget.is_(None), runs.c.spent < runs.c.budget))
    .values(spent=runs.c.spent + 1)
)


@dataclass(frozen=True)
class SavedCrawl:
    id: int
    name: str
    spider: str
    arguments: dict[str, str]


def find_crawl(database: Database, name: str) -> SavedCrawl | None:
    """By its name, or by the title that it was given."""
    query = sa.select(*crawls.c["id", "name", "spider", "arguments"])
    with database.read() as connection:
        row = connection.execute(query.where(crawls.c.name == crawl_name(connection, name))).first()
    return SavedCrawl(*row) if row else None


def name_for(database: Database, typed: str, spider: str) -> str:
    """The name to ``join`` by, for a ``--crawl`` that may be new, or a name, or a title."""
    if not (taken := find_crawl(database, typed)):
        return typed
    if taken.spider != spider:
        raise UserError(f"The crawl {typed!r} belongs to the {taken.spider} spider. Choose another name with --crawl.")
    return taken.name


def list_runs(connection: sa.Connection, limit: int, offset: int) -> list[dict[str, Any]]:
    """Newest first."""
    told = runs.c["started_at", "finished_at", "verdict", "problem"]
    query = sa.select(runs.c.id, crawls.c.name.label("crawl"), crawls.c.spider, *told, runs.c.spent.label("requests"))
    query = query.join_from(runs, crawls).order_by(runs.c.id.desc()).limit(limit).offset(offset)
    return [row._asdict() for row in connection.execute(query)]


def running_crawls(connection: sa.Connection) -> set[str]:
    rows = connection.execute(sa.select(workers, crawls.c.name).select_from(workers.join(runs).join(crawls)))
    return {row.name for row in rows if _is_alive(row)}


@dataclass
class Run:
    """This process's part in one run of a crawl."""

    database: Database
    crawl_name: str
    crawl_id: int
    worker_id: str
    id: int = 0
    resumed: bool = False
    is_alone: bool = True  # when it joined
    seat: int = 0  # under which it saves what only it has learnt
    budget: int | None = None
    budget_spent: bool = False
    _failure: str | None = None

    @classmethod
    def join(cls, database: Database, name: str, spider: str, arguments: Mapping[str, str], budget: int | None) -> Self:
        """Join the crawl's unfinished run, or start a new one. Other workers' budget and arguments hold."""
        with database.write() as connection:
            crawl = {"name": name, "spider": spider, "arguments": arguments, "state": {}, "created_at": now()}
            connection.execute(upsert(connection, crawls).values(crawl).on_conflict_do_nothing())
            crawl_id = connection.execute(sa.select(crawls.c.id).where(crawls.c.name == name)).scalar_one()
        run = cls(database, name, crawl_id, uuid.uuid4().hex[:12])
        with run.transaction() as connection:
            unfinished = own_runs(crawl_id).where(runs.c.finished_at.is_(None))
            run.id = connection.scalar(unfinished) or 0
            run.resumed = bool(run.id)
            if not run.resumed:
                fresh = runs.insert().values(crawl_id=crawl_id, spent=0, started_at=now())
                run.id = inserted_id(connection, fresh)
            run.is_alone = not run.living_workers(connection)
            if run.is_alone:
                connection.execute(runs.update().where(runs.c.id == run.id).values(budget=budget))
                connection.execute(crawls.update().where(crawls.c.id == crawl_id).values(arguments=arguments))
            run.budget = connection.scalar(sa.select(runs.c.budget).where(runs.c.id == run.id))
            taken = set(connection.scalars(sa.select(workers.c.seat).where(workers.c.run_id == run.id)))
            run.seat = min(set(range(len(taken) + 1)) - taken)
            run.report_alive(connection)
        return run

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """The workers of a crawl write in turn, so that no two of them can deadlock or take the same link.

        Once the database has failed, every later write fails at once, and none waits out its time limit again.
        """
        if self._failure:
            raise DatabaseUnavailableError(self._failure)
        try:
            with self.database.write(lock=self.crawl_id) as connection:
                yield connection
        except DatabaseUnavailableError as error:
            self._failure = str(error)
            raise

    def spend(self, connection: sa.Connection) -> bool:
        """Pay for one request, if the budget allows."""
        self.budget_spent = not connection.execute(_SPEND, {"run": self.id}).rowcount
        return not self.budget_spent

    def report_alive(self, connection: sa.Connection) -> None:
        own = {"id": self.worker_id, "run_id": self.id, "seat": self.seat, "pid": os.getpid()}
        insert = upsert(connection, workers).values(**own, machine=socket.gethostname(), seen_at=now())
        connection.execute(insert.on_conflict_do_update(index_elements=["id"], set_={"seen_at": now()}))

    def living_workers(self, connection: sa.Connection) -> list[str]:
        """The run's workers, after striking off those that have fallen silent or whose process is gone."""
        rows = connection.execute(workers.select().where(workers.c.run_id == self.id)).all()
        living = [row.id for row in rows if _is_alive(row)]
        if len(living) < len(rows):
            connection.execute(workers.delete().where(workers.c.run_id == self.id, workers.c.id.not_in(living)))
        return living

    def leave(self, connection: sa.Connection, verdict: Verdict | None, problem: str | None = None) -> bool:
        """Whether this worker is the last to leave. That one ends the run, if it has come to a verdict."""
        was_counted = connection.execute(workers.delete().where(workers.c.id == self.worker_id)).rowcount
        is_last = bool(was_counted) and not self.living_workers(connection)
        if verdict and is_last:
            ending = {"finished_at": now(), "verdict": verdict.value, "problem": problem}
            connection.execute(runs.update().where(runs.c.id == self.id).values(ending))
        return is_last

    def load_state(self, connection: sa.Connection) -> dict[str, Any]:
        return dict(connection.execute(sa.select(crawls.c.state).where(crawls.c.id == self.crawl_id)).scalar_one())

    def save_state(self, connection: sa.Connection, **entries: Any) -> None:
        state = self.load_state(connection) | entries
        connection.execute(crawls.update().where(crawls.c.id == self.crawl_id).values(state=state))


def _is_alive(worker: sa.Row[Any]) -> bool:
    if now() - worker.seen_at > SILENCE_OF_THE_DEAD:
        return False
    return bool(worker.machine != socket.gethostname() or psutil.pid_exists(worker.pid))
