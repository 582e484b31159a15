"""The notices that a source lists, and the files that they name, which could not be fetched."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.crawling.verdict import is_refusal
from webclassify.entities import Missing
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.watching import listings, sources, versions
from webclassify.watch.notices.rereading import FIRST_WEEK, RETRY_DAYS

MOST_KEPT = 100

_NEWS_FIRST = listings.c.first_run, listings.c.page, listings.c.published_at.desc()


def note_missing(connection: sa.Connection, source_id: int, crawl_id: int) -> None:
    """Each stays until it has arrived, or has left the list or its notice. Dead links come last, and may be many."""
    found = sorted((one for one, _ in _Search(connection, source_id, crawl_id)), key=lambda one: one.is_dead)
    connection.execute(sources.update().where(sources.c.id == source_id).values(missing=found[:MOST_KEPT] or None))


def dead_links(connection: sa.Connection, source_id: int, crawl_id: int, run_id: int) -> set[str]:
    """Those that this run has asked for in vain. They say nothing of how the run or the source is doing."""
    return {one.url for one, tried_in in _Search(connection, source_id, crawl_id) if one.is_dead and tried_in == run_id}


class _Failure(NamedTuple):
    cause: str
    may_pass: bool
    run_id: int | None = None

    @classmethod
    def of(cls, link: sa.Row[*tuple[Any, ...]]) -> "_Failure":
        return cls(link.outcome, bool(link.owed_since) or is_refusal(link.outcome), link.run_id)


class _Search:
    """Gives each with the run that last tried it.

    One that this crawl has not asked for, as after a spent budget, keeps the cause that it had.
    """

    def __init__(self, connection: sa.Connection, source_id: int, crawl_id: int) -> None:
        self._connection, self._source_id, self._crawl_id = connection, source_id, crawl_id
        self._is_listed = (listings.c.source_id == source_id) & listings.c.page.is_not(None) & ~listings.c.is_deleted
        noted = connection.scalar(sa.select(sources.c.missing).where(sources.c.id == source_id)) or ()
        self._before = {one.url: _Failure(one.cause, not one.is_dead) for one in (Missing(*row) for row in noted)}

    def __iter__(self) -> Iterator[tuple[Missing, int | None]]:
        yield from self._notices()
        yield from self._files()

    def _notices(self) -> Iterator[tuple[Missing, int | None]]:
        query = (
            sa.select(*listings.c["url", "title", "first_run", "first_seen_at", "published_at"])
            .add_columns(*frontier.c["state", "outcome", "owed_since", "run_id"])
            .outerjoin(frontier, (frontier.c.key == listings.c.key) & (frontier.c.crawl_id == self._crawl_id))
            .where(self._is_listed, listings.c.notice_id.is_(None))
            .order_by(*_NEWS_FIRST)
        )
        for row in self._connection.execute(query).all():
            failure = _Failure.of(row) if row.state == "failed" else self._before.get(row.url)
            if failure and row.state != "done":
                is_dead = self._is_dead(failure, row.first_seen_at, row.published_at, is_archive=row.first_run)
                yield Missing(row.url, row.title, failure.cause, is_dead=is_dead), failure.run_id

    def _files(self) -> Iterator[tuple[Missing, int | None]]:
        failed = sa.select(*frontier.c["url", "outcome", "owed_since", "run_id"])
        failed = failed.where(frontier.c.crawl_id == self._crawl_id, frontier.c.state == "missing")
        if not (failures := self._before | {link.url: _Failure.of(link) for link in self._connection.execute(failed)}):
            return
        other = versions.alias()
        latest = sa.select(sa.func.max(other.c.id)).where(other.c.notice_id == listings.c.notice_id).scalar_subquery()
        query = (
            sa.select(*versions.c["notice_id", "title", "files", "published_at"], listings.c.first_run)
            .join_from(listings, versions, versions.c.id == latest)
            .where(self._is_listed)
            .order_by(*_NEWS_FIRST)
        )
        for row in self._connection.execute(query).all():
            for file in row.files:
                if not file["sha256"] and file.get("kind") == "attachment" and (failure := failures.get(file["url"])):
                    edits, seen_at = self._first_named(row.notice_id, file["url"])
                    is_dead = self._is_dead(failure, seen_at, row.published_at, is_archive=row.first_run and not edits)
                    yield Missing(file["url"], file["name"], failure.cause, row.title, is_dead), failure.run_id

    def _first_named(self, notice_id: int, url: str) -> tuple[int, datetime]:
        """After how many edits, and when. A file that an edit brings is news, however old its notice."""
        query = sa.select(*versions.c["files", "seen_at"]).where(versions.c.notice_id == notice_id)
        seen = enumerate(self._connection.execute(query.order_by(versions.c.id)).all())
        return next((edits, one.seen_at) for edits, one in seen if any(file["url"] == url for file in one.files))

    def _is_dead(self, failure: _Failure, seen_at: datetime, published_at: str | None, *, is_archive: bool) -> bool:
        """It has been tried for a month; or it was old when the watching began, and its site says that it is gone."""
        is_old = is_archive and (published_at or "") < (now() - timedelta(FIRST_WEEK)).date().isoformat()
        is_given_up = (is_old and not failure.may_pass) or now() - seen_at > timedelta(RETRY_DAYS)
        return is_given_up and self._has_given_a_notice

    @cached_property
    def _has_given_a_notice(self) -> bool:
        """If not, the fault is not in the links."""
        read = sa.select(listings.c.key).where(listings.c.source_id == self._source_id)
        return self._connection.scalar(read.where(listings.c.notice_id.is_not(None)).limit(1)) is not None
