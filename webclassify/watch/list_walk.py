"""The way through a source's list: what each page adds, and where to stop."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any, Self
from urllib.parse import quote

import sqlalchemy as sa

from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Gone, Kind, VisitError
from webclassify.entities import Source, Status
from webclassify.page.urls import url_key
from webclassify.store.records import Record, save_records
from webclassify.store.tables.base import now
from webclassify.templates import Template
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.notices.diff import Version
from webclassify.watch.notices.lists import Layout, ListPage, read_list
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.queries import health, listed_rows, tracking

# News goes first: a first page, a row never seen before, the page after such a row. The rest waits ``_in_turn``.
FIRST_PAGE_PRIORITY, NEW_PRIORITY, ONWARD_PRIORITY = 4.0, 3.0, 2.0
_DUE_DELAY, _LIST_DELAY, _REREAD_DELAY = 0.0, 0.25, 0.5
RETRY_DAYS = 30  # for a notice that left the list before it could be read
_STALE_PAGES = 2  # a server may answer every number past the end with the last page


@dataclass(frozen=True)
class Position:
    """Where a walk stands. It travels in the lead, so that it is committed with the page before."""

    step: Step
    requests: int = 0
    pages: int = 0  # that had rows
    stale: int = 0  # pages on end whose rows the run had all seen
    layout: str | None = None
    walk: int = 0  # the run that read the first page
    run: int = 0  # the run that read the page before this one
    open_before: int | None = None  # an earlier walk that broke off, so that a page with nothing new proves nothing
    may_have_gap: bool = False  # it found new rows after a break, in which others may have moved up a page

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values: dict[str, Any] = saved | {"step": Step.from_json(saved["step"])}
        return cls(**values)

    def problem(self, cause: str | None) -> str:
        return f"page {self.pages + 1} of the list: {cause}" if self.pages else f"{cause}"


@dataclass(frozen=True)
class ListWalk:
    source: Source
    template: Template | None
    arguments: CollectArguments
    broken_off: tuple[Position, ...] = ()  # where earlier walks stood in the queue, if this run has a budget

    def first_lead(self, run_id: int, *, goes_first: bool) -> Lead:
        priority = FIRST_PAGE_PRIORITY if goes_first else _in_turn(run_id, _LIST_DELAY)
        return self._lead_to(Position(Step(self.source.url)), priority)

    def _lead_to(self, position: Position, priority: float) -> Lead:
        # By its place in the walk: pages may share a URL, and a URL may hold another page tomorrow.
        key = url_key(f"list {position.requests} of {self.source.url}")
        context = {"source": self.source.id, "list": asdict(position)}
        return Lead(position.step.url, key, priority, parent_url=self.source.url, context=context)

    def read(self, connection: sa.Connection, position: Position, reply: Reply) -> ListPage:
        state = health.list_state(connection, self.source.id) or health.ListState()
        layout = Layout.from_text(position.layout or state.layout)
        return read_list(
            reply, self.template, layout, lambda rows: listed_rows.lists_any(connection, self.source.id, rows)
        )

    def advance(self, connection: sa.Connection, run_id: int, position: Position, page: ListPage) -> list[Lead]:
        """Record a page, and return what it leads to."""
        if not (state := health.list_state(connection, self.source.id)):
            return []
        if page.fault and not page.rows:
            if position.pages and (position.step.is_data or page.fault == "suddenly empty"):
                return self._stop(connection, run_id, position, to_end=True)
            health.note_fault(connection, self.source.id, Status(page.fault), position.problem(page.problem))
            return []
        if page.next and not page.rows and page.next.number == position.step.number:  # the rows are yet to be fetched
            return [self._same_page(position, page.next)]
        layout = page.layout.to_text() if page.layout else None
        if not position.pages:
            position = replace(position, layout=layout, walk=run_id, run=run_id, open_before=state.open_walk)
            health.note_list_found(connection, self.source.id, run_id, layout)
            if page.fault:
                health.note_fault(connection, self.source.id, Status(page.fault), page.problem)
        # The archive is no news, even if the first run did not get to the end of it.
        is_archive = position.pages > 0 and not state.read_to_end
        old_before = "9" if state.first_run_id in (None, run_id) else state.first_day if is_archive else ""
        seen = listed_rows.note_rows(connection, self.source.id, self.source.url, run_id, page.rows, old_before)
        self._save_keyed_rows(connection, run_id, [row for row in page.rows if not row.url])
        fresh = [sighting for sighting in seen if not sighting.is_repeat]
        leads = self._leads(fresh, position.walk)
        has_news = any(sighting.is_new for sighting in fresh)
        if has_news and position.run != run_id:
            position = replace(position, may_have_gap=True)
        stale = position.stale + 1 if seen and not fresh else 0
        if not page.next or stale >= _STALE_PAGES:
            return leads + self._stop(connection, run_id, position, to_end=True)
        if not has_news and self._is_behind_another(position):
            open_walk = position.walk if position.may_have_gap else position.open_before
            health.note_list_read(connection, self.source.id, open_walk, to_end=False)
            return leads
        if fresh and self._has_gone_far_enough(fresh, position, state):
            return leads + self._stop(connection, run_id, position, to_end=False)
        onward = replace(
            position, step=page.next, requests=position.requests + 1, pages=position.pages + 1, stale=stale, run=run_id
        )
        return [*leads, self._lead_to(onward, ONWARD_PRIORITY if has_news else _in_turn(position.walk, _LIST_DELAY))]

    def fail(self, connection: sa.Connection, run_id: int, position: Position, error: VisitError) -> list[Lead] | None:
        """What follows a page that could not be fetched; None if that is a fault of the source."""
        if (step := position.step.otherwise) and error.kind is Kind.FAILED:  # a wrong guess, and no outage
            return [self._same_page(position, step)]
        if position.pages and isinstance(error, Gone):
            return self._stop(connection, run_id, position, to_end=True)
        health.note_fault(connection, self.source.id, Status.DOWN, position.problem(str(error)))
        return None

    def _same_page(self, position: Position, step: Step) -> Lead:
        priority = ONWARD_PRIORITY if position.pages else FIRST_PAGE_PRIORITY
        return self._lead_to(replace(position, step=step, requests=position.requests + 1), priority)

    def _is_behind_another(self, position: Position) -> bool:
        """Then the budget goes to the walk that is ahead, or none would ever reach the end."""
        return any(other.walk < position.walk and other.pages > position.pages for other in self.broken_off)

    def _has_gone_far_enough(
        self, fresh: Sequence[listed_rows.Sighting], position: Position, state: health.ListState
    ) -> bool:
        arguments = self.arguments
        if arguments.since and all((sighting.row.published_at or "9") < arguments.since for sighting in fresh):
            return True
        if any(sighting.is_new or not sighting.row.url for sighting in fresh):
            return False
        if arguments.quick and position.open_before is None:
            return True
        is_old = all(sighting.day < _days_ago(arguments.reread_days) for sighting in fresh)
        return is_old and state.read_to_end and position.open_before is None

    def _stop(self, connection: sa.Connection, run_id: int, position: Position, *, to_end: bool) -> list[Lead]:
        """Only their own pages can tell whether the notices that were not listed are gone."""
        source_id = self.source.id
        if position.run != run_id and not listed_rows.listed_any_in(connection, source_id, run_id):
            return []  # the page at which it broke off is missing, and the whole site may be
        open_walk = (health.list_state(connection, source_id) or health.ListState()).open_walk
        is_whole = open_walk == position.walk and not position.may_have_gap
        health.note_list_read(connection, source_id, None if is_whole else open_walk, to_end=to_end)
        unlisted = listed_rows.unsighted(connection, source_id, position.walk if self.arguments.max_pages else run_id)
        wanted = [one for one in unlisted if not one.is_due or one.day >= _days_ago(RETRY_DAYS)]
        return self._leads(wanted, position.walk)

    def _leads(self, sightings: Sequence[listed_rows.Sighting], walk: int) -> list[Lead]:
        arguments, leads = self.arguments, []
        for sighting in sightings:
            row = sighting.row
            is_wanted = sighting.is_due or (not arguments.quick and sighting.day >= _days_ago(arguments.reread_days))
            is_allowed = row.url and (not self.template or self.template.urls.allows(row.url))
            if row.url and is_wanted and is_allowed and arguments.in_range(row.published_at):
                delay = _DUE_DELAY if sighting.is_due else _REREAD_DELAY
                priority = NEW_PRIORITY if sighting.is_new else _in_turn(walk, delay)
                context = {"source": self.source.id, "row": asdict(row)}
                leads.append(Lead(row.url, url_key(row.url), priority, 0, row.title, self.source.url, context))
        return leads

    def _save_keyed_rows(self, connection: sa.Connection, run_id: int, rows: Sequence[Row]) -> None:
        url, name = self.source.url, self.template.name if self.template else ""
        rows = [row for row in rows if self.arguments.in_range(row.published_at)]
        save_records(connection, [Record(url, name, row.key or "", row.fields, run_id) for row in rows])
        for row in rows:
            key, version = listed_rows.row_key(url, row), Version(row.title, row.published_at, "", [], row.fields)
            tracking.track(connection, run_id, key, f"{url}#{quote(row.title)}", version, key=key)


def request_options(source: Source, step: Step) -> dict[str, Any]:
    """For Scrapy's ``Request``."""
    meta = {"cookiejar": source.id, "render": source.render and not step.is_data and step.body is None}
    method = "GET" if step.body is None else "POST"
    return {"method": method, "body": step.body or "", "headers": step.headers(source.url), "meta": meta}


def _in_turn(walk: int, delay: float) -> float:
    """A priority below that of whatever earlier walks have left, so that a budget starves nothing."""
    return 1 / (1 + walk + delay)


def _days_ago(days: int | None) -> str:
    return "" if days is None else (now() - timedelta(days)).date().isoformat()
