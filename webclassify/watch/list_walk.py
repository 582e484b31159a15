"""The way through a source's list: what each page adds, and where to stop."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any, Self
from urllib.parse import quote

import sqlalchemy as sa

from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Gone, Kind, Outcome, VisitError
from webclassify.entities import Source, Status
from webclassify.errors import Cause
from webclassify.page.urls import url_key
from webclassify.store.records import Record, save_records
from webclassify.templates import Template
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.notices.addresses import checked_page
from webclassify.watch.notices.diff import Version
from webclassify.watch.notices.lists import Layout, ListPage, read_list
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.notices.rereading import Sighting, Turns
from webclassify.watch.queries import health, listed_rows, tracking
from webclassify.watch.queries.health import ListState

# News goes first: a first page, a row never seen before, the page after such a row. The rest waits ``_in_turn``.
FIRST_PAGE_PRIORITY, NEW_PRIORITY, ONWARD_PRIORITY = 4.0, 3.0, 2.0
_DUE_DELAY, _LIST_DELAY, _REREAD_DELAY = 0.0, 0.25, 0.5
_STALE_PAGES = 2  # a server may answer every number past the end with the last page
_WHOLE_WALK_EVERY = timedelta(days=28)
_EVER = "9"  # after every date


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
    page_size: int = 0  # the most rows of a page so far
    follows_short_page: bool = False
    is_another_list: bool = False  # than the source had before

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values: dict[str, Any] = saved | {"step": Step.from_json(saved["step"])}
        return cls(**values)

    def problem(self, cause: str | None) -> str:
        return f"page {self.pages + 1} of the list: {cause}" if self.pages else f"{cause}"

    def after(self, page: ListPage, step: Step, run_id: int, stale: int) -> Self:
        sizes = {
            "page_size": max(self.page_size, len(page.rows)),
            "follows_short_page": len(page.rows) < self.page_size,
        }
        onward: dict[str, Any] = {"requests": self.requests + 1, "pages": self.pages + 1, **sizes}
        return replace(self, step=step, stale=stale, run=run_id, **onward)


@dataclass(frozen=True)
class ListWalk:
    source: Source
    template: Template | None
    arguments: CollectArguments
    turns: Turns
    broken_off: tuple[Position, ...] = ()  # where earlier walks stood in the queue, if this run has a budget

    def first_lead(self, run_id: int, *, goes_first: bool) -> Lead:
        priority = FIRST_PAGE_PRIORITY if goes_first else _in_turn(run_id, _LIST_DELAY)
        return self._lead_to(Position(Step(self.source.url)), priority)

    def read(self, connection: sa.Connection, position: Position, reply: Reply) -> ListPage:
        layout = Layout.from_text(position.layout or self._state(connection).layout)
        page = read_list(
            reply, self.template, layout, lambda rows: bool(listed_rows.count_listed(connection, self.source.id, rows))
        )
        is_chosen = bool(self.template and self.template.list)
        return checked_page(self.source.url, reply, page, is_first=not position.requests, is_chosen=is_chosen)

    def advance(self, connection: sa.Connection, run_id: int, position: Position, page: ListPage) -> Outcome:
        """Record a page, and say what it leads to."""
        health.note_tried(connection, self.source.id, run_id)
        if not (state := health.list_state(connection, self.source.id)):
            return _read([])
        if page.fault and not page.rows:
            return self._without_rows(connection, run_id, position, page)
        if page.next and not page.rows and page.next.number == position.step.number:  # the rows are yet to be fetched
            return _read([self._same_page(position, page.next)], page)
        if not position.pages:
            position = self._begin(connection, run_id, position, page, state)
        if page.fault:
            health.note_fault(connection, self.source.id, Status(page.fault), position.problem(page.problem))
        old_before = self._archive_before(run_id, position, page, state)
        rows = {listed_rows.row_key(self.source.url, row): row for row in page.rows}
        seen = listed_rows.note_rows(
            connection, self.source.id, rows, run_id=run_id, page=position.pages + 1, old_before=old_before
        )
        self._save_keyed_rows(connection, run_id, [one.row for one in seen if not one.row.url and not one.is_deleted])
        fresh = [sighting for sighting in seen if not sighting.is_repeat]
        if any(sighting.has_moved for sighting in fresh):  # so have the others, then
            health.note(connection, self.source.id, walked_at=None)
        leads = self._leads(fresh, position.walk, on_first_page=not position.pages)
        return _read(leads + self._onward(connection, run_id, position, page, seen), page)

    def fail(self, connection: sa.Connection, run_id: int, position: Position, error: VisitError) -> Outcome:
        """Of a page that could not be fetched. What is owed is the walk: this page may hold other rows by then."""
        health.note_tried(connection, self.source.id, run_id)
        if (step := position.step.otherwise) and error.kind is Kind.FAILED:  # a wrong guess, and no outage
            return _read([self._same_page(position, step)])
        if isinstance(error, Gone) and self._ends_before(connection, position):
            return _read(self._stop(connection, run_id, position, to_end=position.follows_short_page))
        if isinstance(error, Gone) and position.pages:
            health.note(connection, self.source.id, dead_page=position.pages + 1)
        return self._break_off(connection, run_id, position, Status.DOWN, str(error))

    def _state(self, connection: sa.Connection) -> ListState:
        return health.list_state(connection, self.source.id) or ListState()

    def _lead_to(self, position: Position, priority: float) -> Lead:
        # By its place in the walk: pages may share a URL, and a URL may hold another page tomorrow.
        key = url_key(f"list {position.requests} of {self.source.url}")
        context = {"source": self.source.id, "list": asdict(position)}
        return Lead(position.step.url, key, priority, parent_url=self.source.url, context=context)

    def _same_page(self, position: Position, step: Step) -> Lead:
        priority = ONWARD_PRIORITY if position.pages else FIRST_PAGE_PRIORITY
        return self._lead_to(replace(position, step=step, requests=position.requests + 1), priority)

    # A page with rows

    def _begin(
        self, connection: sa.Connection, run_id: int, position: Position, page: ListPage, state: ListState
    ) -> Position:
        before, layout = Layout.from_text(state.layout), page.layout.to_text() if page.layout else None
        is_elsewhere = not before or not page.layout or before.place != page.layout.place
        is_another = bool(state.last_success_at) and is_elsewhere
        is_another = is_another and 2 * listed_rows.count_listed(connection, self.source.id, page.rows) < len(page.rows)
        health.note_list_found(connection, self.source.id, run_id, layout)
        if is_another:
            health.note(connection, self.source.id, read_to_end=False, walked_at=None)
        began: dict[str, Any] = {"walk": run_id, "run": run_id, "open_before": state.open_walk}
        return replace(position, layout=layout, is_another_list=is_another, **began)

    def _archive_before(self, run_id: int, position: Position, page: ListPage, state: ListState) -> str:
        """News is what has appeared since the source was first tried. Where no run has looked, the date must tell."""
        if state.first_run_id == run_id:
            return _EVER
        if position.pages:
            has_looked = state.read_to_end
        elif state.last_success_at:
            has_looked = not position.is_another_list
        else:  # it said that it was empty, as a page also does before its script has filled it
            has_looked = state.dead_page == 1 and not page.next and not self.source.render
        return "" if has_looked else (state.watched_since or self.turns.now).date().isoformat()

    def _onward(
        self, connection: sa.Connection, run_id: int, position: Position, page: ListPage, seen: Sequence[Sighting]
    ) -> list[Lead]:
        fresh = [sighting for sighting in seen if not sighting.is_repeat]
        has_news = any(sighting.is_new for sighting in fresh)
        if has_news and position.run != run_id:
            position = replace(position, may_have_gap=True)
        stale = position.stale + 1 if seen and not fresh else 0
        if not page.next or stale >= _STALE_PAGES:
            return self._stop(connection, run_id, position, to_end=page.fault != "pages unread")
        if not has_news and self._is_behind_another(position):
            open_walk = position.walk if position.may_have_gap else position.open_before
            health.note(connection, self.source.id, open_walk=open_walk)
            return []
        state = self._state(connection)
        if fresh and self._is_past_the_wanted(fresh, position, state):
            return self._stop(connection, run_id, position, to_end=False)
        if fresh and self._has_nothing_behind(fresh, position, state):
            # Rows of this page's former place may only have been pushed on to the next.
            checked = max(sighting.former_page or 0 for sighting in fresh) - 1
            return self._stop(connection, run_id, position, to_end=False, checked_pages=checked)
        priority = ONWARD_PRIORITY if has_news else _in_turn(position.walk, _LIST_DELAY)
        return [self._lead_to(position.after(page, page.next, run_id, stale), priority)]

    def _is_behind_another(self, position: Position) -> bool:
        """Then the budget goes to the walk that is ahead, or none would ever reach the end."""
        return any(other.walk < position.walk and other.pages > position.pages for other in self.broken_off)

    def _is_past_the_wanted(self, fresh: Sequence[Sighting], position: Position, state: ListState) -> bool:
        since = self.arguments.since
        if since and all((sighting.row.published_at or _EVER) < since for sighting in fresh):
            return True
        is_old = all(self.turns.is_too_old(sighting) and sighting.is_known for sighting in fresh)
        return is_old and state.read_to_end and position.open_before is None and not self.arguments.quick

    def _has_nothing_behind(self, fresh: Sequence[Sighting], position: Position, state: ListState) -> bool:
        """So it seems. Now and then a list is read whole, for rows that were put in or taken out far down."""
        if position.open_before is not None or not all(sighting.is_known for sighting in fresh):
            return False
        if self.arguments.quick:
            return True
        if not state.walked_at or self.turns.now - state.walked_at >= _WHOLE_WALK_EVERY:
            return False
        is_as_far_back = (self.arguments.since or "") >= state.walked_back_to
        return position.pages > 0 and is_as_far_back and not any(map(self.turns.is_in_view, fresh))

    # The end of a walk

    def _without_rows(self, connection: sa.Connection, run_id: int, position: Position, page: ListPage) -> Outcome:
        status, says_empty = Status(page.fault or ""), (page.problem or "").startswith(Cause.NO_ROWS)
        if position.pages and says_empty:
            # A pager may run on past the last row. But a server that fails may also answer with an empty list.
            if position.follows_short_page or not self._misses_rows(connection, position):
                return _read(self._stop(connection, run_id, position, to_end=True))
        elif says_empty:
            health.note(connection, self.source.id, dead_page=1)
        return self._break_off(connection, run_id, position, status, page.problem)

    def _ends_before(self, connection: sa.Connection, position: Position) -> bool:
        """Whether a page that is not found is a pager's mistake: it follows a short page, or is missing again."""
        if position.follows_short_page or not position.pages:
            return position.follows_short_page
        return self._state(connection).dead_page == position.pages + 1 and not self._misses_rows(connection, position)

    def _misses_rows(self, connection: sa.Connection, position: Position) -> bool:
        lately = self.turns.now - _WHOLE_WALK_EVERY - timedelta(weeks=1)
        missing = listed_rows.count_unseen(connection, self.source.id, position.walk, lately)
        return 2 * missing > position.page_size  # or a few were only withdrawn

    def _break_off(
        self, connection: sa.Connection, run_id: int, position: Position, status: Status, cause: str | None
    ) -> Outcome:
        """The walk stays open. The notices behind the break still have their turns, unless they may have moved."""
        health.note_fault(connection, self.source.id, status, position.problem(cause))
        is_in_place = position.run == run_id and self._state(connection).walked_at
        leads = self._unseen_leads(connection, run_id, position, is_thorough=False) if is_in_place else []
        return Outcome(Kind.FAILED, cause or status, leads=leads, leads_come_again=True)

    def _stop(
        self,
        connection: sa.Connection,
        run_id: int,
        position: Position,
        *,
        to_end: bool,
        checked_pages: int | None = None,
    ) -> list[Lead]:
        """Without ``checked_pages``, all that is wanted of the list has been read."""
        source_id = self.source.id
        if position.run != run_id and not listed_rows.listed_in(connection, source_id, run_id, 1):
            return []  # the page at which it broke off is missing, and the whole site may be
        open_walk = self._state(connection).open_walk
        is_whole = open_walk == position.walk and not position.may_have_gap
        is_thorough = checked_pages is None
        health.note(connection, source_id, open_walk=None if is_whole else open_walk)
        if is_thorough:
            health.note_walked(connection, source_id, "" if to_end else self.arguments.since or "", to_end=to_end)
        if is_whole and position.is_another_list:
            listed_rows.forget_unseen(connection, source_id, position.walk)
        if is_whole and not self.arguments.quick:
            pages = checked_pages if checked_pages is not None else None if to_end else position.pages
            listed_rows.note_absences(connection, source_id, position.walk, pages)
        return self._unseen_leads(connection, run_id, position, is_thorough=is_thorough)

    def _unseen_leads(
        self, connection: sa.Connection, run_id: int, position: Position, *, is_thorough: bool
    ) -> list[Lead]:
        """Only their own pages can tell whether the notices that were not seen are gone."""
        since_run = position.walk if self.arguments.max_pages else run_id
        unseen = listed_rows.unsighted(connection, self.source.id, since_run)
        return self._leads((replace(one, former_page=None) if is_thorough else one for one in unseen), position.walk)

    def _leads(self, sightings: Iterable[Sighting], walk: int, *, on_first_page: bool = False) -> list[Lead]:
        leads = []
        for place, sighting in enumerate(sightings):
            row, is_owed = sighting.row, self.turns.is_owed(sighting)
            is_wanted = is_owed or self.turns.is_reread(sighting, place if on_first_page else None)
            is_allowed = (
                row.url and not sighting.is_deleted and (not self.template or self.template.urls.allows(row.url))
            )
            if row.url and is_wanted and is_allowed and self.arguments.in_range(row.published_at):
                priority = NEW_PRIORITY if sighting.is_new else _in_turn(walk, _DUE_DELAY if is_owed else _REREAD_DELAY)
                context: dict[str, Any] = {"source": self.source.id, "row": asdict(row)}
                context |= {"unseen": True} if sighting.former_page and not sighting.is_listed else {}
                leads.append(Lead(row.url, sighting.key, priority, 0, row.title, self.source.url, context))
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
    meta = {"cookiejar": source.id, "render": step.is_rendered(source.render), "presses": step.presses}
    method = "GET" if step.body is None else "POST"
    return {"method": method, "body": step.body or "", "headers": step.headers(source.url), "meta": meta}


def _read(leads: Sequence[Lead], page: ListPage | None = None) -> Outcome:
    return Outcome(Kind.LIST_PAGE, leads=leads, leads_come_again=True, controls=page.controls if page else {})


def _in_turn(walk: int, delay: float) -> float:
    """A priority below that of whatever earlier walks have left, so that a budget starves nothing."""
    return 1 / (1 + walk + delay)
