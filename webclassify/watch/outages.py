"""What it means that a notice cannot be read: that it is gone, has moved, or that its site is out of order.

Such a site may answer 404, or show one firewall page, at every address. So the notice's neighbours are asked.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from typing import NamedTuple

import sqlalchemy as sa
from scrapy.http import Response

from webclassify.crawling.fetching import Fetcher, body_of
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Gone, Kind, Outcome, Owed, Released, StatusError, VisitError
from webclassify.crawling.visit import Visit
from webclassify.entities import Status
from webclassify.page import UnreadablePageError
from webclassify.page.filetypes import is_file
from webclassify.page.urls import url_key
from webclassify.store.runs import Run
from webclassify.store.tables.base import now
from webclassify.watch.list_walk import ListWalk, Position, request_options
from webclassify.watch.notice_visit import MisfitError
from webclassify.watch.notices.detail import read_notice
from webclassify.watch.notices.lists import ListPage
from webclassify.watch.notices.model import Row, Step
from webclassify.watch.queries import health, listed_rows, tracking

_MOST_ASKED = 3

ReadList = Callable[[Visit, ListWalk, Position, Response], Awaitable[ListPage]]


class _Answer(NamedTuple):
    is_there: bool
    look: int | None = None


class Witnesses:
    """Each is asked once in a run."""

    def __init__(self, fetcher: Fetcher, run: Run, read_list: ReadList) -> None:
        self._fetcher, self._run, self._read_list = fetcher, run, read_list
        self._answers: dict[int, dict[int, _Answer]] = defaultdict(dict)  # by source, and by the row's key
        self._turns: dict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def note_read(self, walk: ListWalk, key: int, look: int) -> None:
        self._answers[walk.source.id].setdefault(key, _Answer(True, look))

    async def verdict_on(self, walk: ListWalk, visit: Visit, error: Gone | StatusError) -> VisitError:
        """For a stored notice that is missing or refused. One that is also taken out of its list is withdrawn."""
        if isinstance(error, StatusError):
            with self._run.database.read() as connection:
                if error.status not in (401, 403) or not listed_rows.is_taken_out(
                    connection, walk.source.id, visit.lead.key
                ):
                    return error
        return Gone(str(error)) if await self._is_site_up(walk, visit) else Owed(str(error))

    async def _is_site_up(self, walk: ListWalk, visit: Visit) -> bool:
        """Whether the list is there, and so is another of its notices."""
        answers = self._answers[walk.source.id]
        if not (rows := self._listed(walk)):  # an earlier run left this notice queued
            rows, is_whole = await self._first_page(walk, visit)
            here = [row for row in rows if url_key(row.url or "") == visit.lead.key]
            if not rows or (not here and any(row.title == visit.lead.anchor for row in rows)):
                return False  # or it has moved, which the next walk will find
            if is_whole and not here:
                return True
        others = _others(rows, walk, visit)
        for row in others:
            if not any(answer.is_there for answer in answers.values()):
                await self._ask(walk, visit, row)
        return not others or any(answer.is_there for answer in answers.values())

    async def is_seen_elsewhere(self, walk: ListWalk, visit: Visit, look: int) -> bool:
        """Whether another notice's address shows a page that looks the same."""
        others = [row for row in _others(self._listed(walk), walk, visit) if row.title != visit.lead.anchor]
        answers = [await self._ask(walk, visit, row) for row in others[:1]]
        return any(answer.look == look for answer in answers)

    def _listed(self, walk: ListWalk) -> list[Row]:
        with self._run.database.read() as connection:
            return listed_rows.listed_in(connection, walk.source.id, self._run.id, 2 * _MOST_ASKED)

    async def _ask(self, walk: ListWalk, visit: Visit, row: Row) -> _Answer:
        answers, url = self._answers[walk.source.id], row.url or ""
        async with self._turns[walk.source.id]:
            if url_key(url) not in answers:
                try:
                    body = body_of(await self._fetcher.get(visit, url, headers={"Referer": walk.source.url}))
                    notice = read_notice([body], row, walk.template, now())
                    answers[url_key(url)] = _Answer(notice.is_recognised and not notice.page.not_found, notice.look)
                except Released:
                    raise
                except (VisitError, UnreadablePageError) as error:
                    answers[url_key(url)] = _Answer(isinstance(error, UnreadablePageError))  # a file, then
        return answers[url_key(url)]

    async def _first_page(self, walk: ListWalk, visit: Visit) -> tuple[list[Row], bool]:
        first = Position(Step(walk.source.url))
        try:
            response = await self._fetcher.get(visit, walk.source.url, **request_options(walk.source, first.step))
        except Gone:
            return [], False
        page = await self._read_list(visit, walk, first, response)
        if page.next and not page.rows and not page.fault:  # its rows come as data, which its own walk will fetch
            raise Released
        return page.rows, not page.next


def save_notice_failure(
    connection: sa.Connection, run_id: int, walk: ListWalk, lead: Lead, error: VisitError
) -> Outcome:
    if not (sighting := listed_rows.last_sighting(connection, walk.source.id, lead.key)):
        return Outcome(Kind.ALIAS)
    if isinstance(error, Gone) and (known := tracking.find_notice(connection, lead.key)):
        if not known.is_removed and _may_have_moved(connection, walk, lead):
            return Outcome(Kind.DISCARDED, "to be looked for in the list")
        tracking.remove(connection, run_id, known)
        listed_rows.note_read(connection, lead.key, walk.arguments.downloads)
        return Outcome(Kind.REMOVED)
    if isinstance(error, MisfitError):
        health.note_fault(connection, walk.source.id, Status.LAYOUT_CHANGED, f"{lead.url}: {error}")
    if error.kind is Kind.TRY_LATER:
        return error.outcome
    is_missed = sighting.is_read or (not sighting.is_archive and walk.turns.is_young(sighting))
    if is_missed and sighting.former_page:
        return Owed(str(error)).outcome
    listed_rows.note_read(connection, lead.key, walk.arguments.downloads)  # a dead link, which waits for its turn
    return error.outcome


def _may_have_moved(connection: sa.Connection, walk: ListWalk, lead: Lead) -> bool:
    """The list has not been read as far as its row, which the next run will do; or a namesake is yet to be read."""
    if (lead.context or {}).get("unseen"):
        health.note(connection, walk.source.id, walked_at=None)
        return True
    return any(not other.notice_id and not other.read_at for other in listed_rows.namesakes(connection, lead.key))


def _others(rows: list[Row], walk: ListWalk, visit: Visit) -> list[Row]:
    def may_ask(url: str) -> bool:
        return not is_file(url) and url_key(url) != visit.lead.key and not walk.arguments.rules.refusal(url)

    return [row for row in rows if row.url and may_ask(row.url)][:_MOST_ASKED]
