"""One run's way through a source's list: what each page adds, and where to stop."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from typing import Any, Self
from urllib.parse import quote

import sqlalchemy as sa

from webclassify.actions.collect_arguments import CollectArguments
from webclassify.focus.lead import Lead
from webclassify.notices.diff import Version
from webclassify.notices.lists import Layout, ListPage, read_list
from webclassify.notices.model import Reply, Row, Step
from webclassify.page.urls import url_key
from webclassify.store import health, listings, tracking
from webclassify.store.records import Record, save_records
from webclassify.store.sources import Source, Status
from webclassify.store.tables.base import now
from webclassify.templates import Template

LIST_PRIORITY, NEW_PRIORITY, KNOWN_PRIORITY = 3.0, 2.0, 1.0
RETRY_DAYS = 30  # for a notice that left the list before it could be read
_STALE_PAGES = 2  # a server may answer every number past the end with the last page


@dataclass(frozen=True)
class Position:
    """Where a walk stands. It travels in the lead, so that it is committed with the page before."""

    step: Step
    requests: int = 0
    pages: int = 0  # that had rows
    stale: int = 0  # pages on end whose rows the run had all seen
    thorough: bool = False  # the last walk broke off, so a page with nothing new proves nothing
    layout: str | None = None

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        values: dict[str, Any] = saved | {"step": Step.from_json(saved["step"])}
        return cls(**values)


@dataclass(frozen=True)
class ListWalk:
    source: Source
    template: Template | None
    arguments: CollectArguments

    def lead_to(self, position: Position) -> Lead:
        # By its place in the walk: pages may share a URL, and a URL may hold another page tomorrow.
        key = url_key(f"list {position.requests} of {self.source.url}")
        context = {"source": self.source.id, "list": asdict(position)}
        return Lead(position.step.url, key, LIST_PRIORITY, parent_url=self.source.url, context=context)

    def read(self, connection: sa.Connection, position: Position, reply: Reply) -> ListPage:
        state = health.list_state(connection, self.source.id) or health.ListState()
        layout = Layout.from_text(position.layout or state.layout)
        return read_list(
            reply, self.template, layout, lambda rows: listings.lists_any(connection, self.source.id, rows)
        )

    def advance(self, connection: sa.Connection, run_id: int, position: Position, page: ListPage) -> list[Lead]:
        """Record a page, and return what it leads to."""
        if not (state := health.list_state(connection, self.source.id)):
            return []
        if page.fault and not page.rows:
            if position.pages and (position.step.is_data or page.fault == "suddenly empty"):
                return self._stop(connection, run_id, to_end=True)
            health.note_fault(connection, self.source.id, Status(page.fault), f"{_where(position)}{page.problem}")
            return []
        if page.next and not page.rows and page.next.number == position.step.number:  # the rows are yet to be fetched
            return [self.lead_to(replace(position, step=page.next, requests=position.requests + 1))]
        layout = page.layout.to_text() if page.layout else None
        if not position.pages:
            position = replace(position, thorough=state.open_walk is not None, layout=layout)
            health.note_list_found(connection, self.source.id, run_id, layout)
            if page.fault:
                health.note_fault(connection, self.source.id, Status(page.fault), page.problem)
        # The archive is no news, even if the first run did not get to the end of it.
        is_archive = position.pages > 0 and not state.read_to_end
        old_before = "9" if state.first_run_id in (None, run_id) else state.first_day if is_archive else ""
        seen = listings.note_rows(connection, self.source.id, self.source.url, run_id, page.rows, old_before)
        self._save_keyed_rows(connection, run_id, [row for row in page.rows if not row.url])
        fresh = [sighting for sighting in seen if not sighting.is_repeat]
        leads = self._leads(fresh)
        stale = position.stale + 1 if seen and not fresh else 0
        if not page.next or stale >= _STALE_PAGES:
            return leads + self._stop(connection, run_id, to_end=True)
        if fresh and self._has_gone_far_enough(fresh, position, state):
            return leads + self._stop(connection, run_id, to_end=False)
        onward = Position(
            page.next, position.requests + 1, position.pages + 1, stale, position.thorough, position.layout
        )
        return [*leads, self.lead_to(onward)]

    def fail(self, connection: sa.Connection, run_id: int, position: Position, reason: str) -> list[Lead] | None:
        """What follows a page that could not be fetched; None if that is a fault of the source."""
        if (step := position.step.otherwise) and reason.startswith("HTTP 4"):  # a wrong guess, and no outage
            return [self.lead_to(replace(position, step=step, requests=position.requests + 1))]
        if position.pages and reason in ("HTTP 404", "HTTP 410"):
            return self._stop(connection, run_id, to_end=True)
        health.note_fault(connection, self.source.id, Status.DOWN, _where(position) + reason)
        return None

    def _has_gone_far_enough(
        self, fresh: Sequence[listings.Sighting], position: Position, state: health.ListState
    ) -> bool:
        arguments = self.arguments
        if arguments.since and all((sighting.row.published_at or "9") < arguments.since for sighting in fresh):
            return True
        if any(sighting.is_new or not sighting.row.url for sighting in fresh):
            return False
        if arguments.quick and not position.thorough:
            return True
        is_old = all(sighting.day < _days_ago(arguments.reread_days) for sighting in fresh)
        return is_old and state.read_to_end and not position.thorough

    def _stop(self, connection: sa.Connection, run_id: int, *, to_end: bool) -> list[Lead]:
        """Only their own pages can tell whether the notices that were not listed are gone."""
        health.note_list_read(connection, self.source.id, to_end=to_end)
        unlisted = listings.unsighted(connection, self.source.id, run_id)
        return self._leads([one for one in unlisted if not one.is_due or one.day >= _days_ago(RETRY_DAYS)])

    def _leads(self, sightings: Sequence[listings.Sighting]) -> list[Lead]:
        arguments, leads = self.arguments, []
        for sighting in sightings:
            row = sighting.row
            is_wanted = sighting.is_due or (not arguments.quick and sighting.day >= _days_ago(arguments.reread_days))
            is_allowed = row.url and (not self.template or self.template.urls.allows(row.url))
            if row.url and is_wanted and is_allowed and arguments.in_range(row.published_at):
                priority = NEW_PRIORITY if sighting.is_due else KNOWN_PRIORITY
                context = {"source": self.source.id, "row": asdict(row)}
                leads.append(Lead(row.url, url_key(row.url), priority, 0, row.title, self.source.url, context))
        return leads

    def _save_keyed_rows(self, connection: sa.Connection, run_id: int, rows: Sequence[Row]) -> None:
        url, name = self.source.url, self.template.name if self.template else ""
        rows = [row for row in rows if self.arguments.in_range(row.published_at)]
        save_records(connection, [Record(url, name, row.key or "", row.fields, run_id) for row in rows])
        for row in rows:
            key, version = listings.row_key(url, row), Version(row.title, row.published_at, "", [], row.fields)
            tracking.track(connection, run_id, key, f"{url}#{quote(row.title)}", version, key=key)


def _where(position: Position) -> str:
    return f"page {position.pages + 1} of the list: " if position.pages else ""


def _days_ago(days: int | None) -> str:
    return "" if days is None else (now() - timedelta(days)).date().isoformat()
