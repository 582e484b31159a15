"""Collect notice columns, and track what changes in them."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, Self

import sqlalchemy as sa
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from webclassify.crawling.fetching import FILE_LIMITS
from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.outcomes import AlreadyFetched, Gone, Kind, Outcome, StatusError, TryLater, VisitError
from webclassify.crawling.verdict import Finding
from webclassify.crawling.visit import Visit
from webclassify.entities import Status
from webclassify.errors import Cause, DatabaseUnavailableError, UserError
from webclassify.items import PageItem
from webclassify.page.filetypes import is_file
from webclassify.page.urls import host_of
from webclassify.spiders.base import Ending, FrontierSpider
from webclassify.store.attachments import set_attachments
from webclassify.store.database import Database
from webclassify.store.documents import note_kept
from webclassify.store.sources import list_sources, save_source, source_of
from webclassify.store.tables.base import now
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.list_walk import ListWalk, Position, request_options
from webclassify.watch.notice_visit import NoticeItem, NoticeVisit, save_notice
from webclassify.watch.notices.lists import ListPage
from webclassify.watch.notices.model import Reply, Row
from webclassify.watch.notices.rereading import Turns
from webclassify.watch.outages import Witnesses, save_notice_failure
from webclassify.watch.preview import open_template
from webclassify.watch.queries import health, listed_rows, missing, tracking
from webclassify.watch.queries.changes import count_changes
from webclassify.watch.script_files import ScriptFiles

_SHARE_FOR_FIRST_PAGES = 0.25  # of a budget; each may take up to three requests
_MOST_NAMED = 3
_BUDGET_PER_VISIT = 16  # with more visits at once, a budget could go on their pages and finish none


class CollectSpider(FrontierSpider[CollectArguments]):
    """A lead's context names its source, and either a place in the source's ``list`` or a ``row`` of it."""

    name = "collect"
    arguments_class = CollectArguments
    _witnesses: Witnesses

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        arguments = self.arguments
        self._script_files = ScriptFiles(arguments.max_pages)
        with Database.open(self.plan.db) as database:
            template = open_template(database, arguments.template) if arguments.template else None
            with database.write() as connection:
                for url, login in arguments.authorizations().items():  # so that a task of these sources signs in too
                    known = source_of(connection, url)
                    save_source(connection, replace(known, headers=known.headers | {"Authorization": login}))
                self.sources = [source_of(connection, url) for url in arguments.seeds]
            how = arguments.scheduled, arguments.quick, arguments.reread_days
            self._turns = Turns(now(), frozenset(arguments.downloads), *how)
            shown = [replace(source, render=source.render or arguments.render) for source in self.sources]
            self._walks = {source.id: ListWalk(source, template, arguments, self._turns) for source in shown}
            self._open_own_templates(database)

    def _open_own_templates(self, database: Database) -> None:
        """A source whose template is missing does not hold up the others."""
        self._unusable: dict[int, UserError] = {}
        for walk in list(self._walks.values()):
            if walk.source.template and not walk.template:
                try:
                    self._walks[walk.source.id] = replace(walk, template=open_template(database, walk.source.template))
                except UserError as error:
                    self._unusable[walk.source.id] = error

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._witnesses = Witnesses(spider.fetcher, spider.run, spider._read_list)
        former = [lead for lead in spider.session.queued() if not spider._walk_of(lead)]
        with spider.session.transaction() as connection:
            spider.session.rescore(connection, [Change(lead.key, host_of(lead.url), 0, {}) for lead in former])
        if budget := spider.arguments.max_pages:
            _limit_concurrency(crawler.settings, max(1, budget // _BUDGET_PER_VISIT))
            for _, walk, position in spider._queued_lists():
                spider._walks[walk.source.id] = replace(walk, broken_off=(*walk.broken_off, position))
        return spider

    def _queued_lists(self) -> Iterator[tuple[Lead, ListWalk, Position]]:
        for lead in self.session.queued():
            if lead.context and "list" in lead.context and (walk := self._walk_of(lead)):
                yield lead, walk, Position.from_json(lead.context["list"])

    def seed_leads(self) -> list[Lead]:
        """Under a budget, only the sources that have waited longest go ahead of what is left in the queue."""
        budget, moment = self.arguments.max_pages, now()
        ahead = int(budget * _SHARE_FOR_FIRST_PAGES) if budget else len(self._walks)
        walks = sorted(
            self._walks.values(), key=lambda walk: (bool(walk.source.checked_at), walk.source.checked_at or moment)
        )
        return [walk.first_lead(self.run.id, goes_first=place < ahead) for place, walk in enumerate(walks)]

    def is_link(self, lead: Lead) -> bool:
        """``allow`` picks among a column's notices, and not among the pages of its list."""
        return "list" not in (lead.context or {})

    def request_for(self, visit: Visit) -> Request:
        lead, context = visit.lead, visit.lead.context or {}
        if not (walk := self._walk_of(lead)):
            return super().request_for(visit)
        visit.leases_targets = False  # many withdrawn notices may lead to one error page
        visit.options = {"cookiejar": walk.source.id, "render": walk.source.render and not is_file(lead.url)}
        request = super().request_for(visit)
        if "list" in context:
            options = request_options(walk.source, Position.from_json(context["list"]).step)
            options["meta"] = request.meta | options["meta"]
            return Request(lead.url, self.parse, errback=self.download_failed, dont_filter=True, **options)
        with self.run.database.read() as connection:
            known = tracking.find_notice(connection, lead.key)
        request.meta.update(
            FILE_LIMITS if is_file(lead.url) else {}, known=known, handle_httpstatus_list=[304, 401, 403, 404, 410]
        )
        validators = known.validators if known and not visit.options["render"] else {}
        request.headers.update({"Referer": walk.source.url} | validators)
        return request

    def _walk_of(self, lead: Lead) -> ListWalk | None:
        """None for a link that an earlier run left queued, of a source that is no longer among the seeds."""
        walk = self._walks.get((lead.context or {}).get("source", 0))
        return walk if walk and walk.source.url == lead.parent_url else None  # ids were once used again

    async def read(self, visit: Visit, response: Response) -> PageItem | Ending:
        if not (walk := self._walk_of(visit.lead)) or not (context := visit.lead.context):
            raise AlreadyFetched
        if "list" in context:
            position = Position.from_json(context["list"])
            page = await self._read_list(visit, walk, position, response)
            return lambda connection: walk.advance(connection, self.run.id, position, page)
        row, known = Row(**context["row"]), response.meta["known"]
        with self.run.database.read() as connection:
            if not listed_rows.last_sighting(connection, walk.source.id, visit.lead.key):
                raise AlreadyFetched
        is_seen_elsewhere = partial(self._witnesses.is_seen_elsewhere, walk, visit)
        reading = NoticeVisit(self.fetcher, self.files, self.run, walk.template, visit, row, known, is_seen_elsewhere)
        try:
            item = await reading.read(response)
        except (Gone, StatusError) as error:
            is_standing = reading.known and not reading.known.is_removed
            raise (await self._witnesses.verdict_on(walk, visit, error) if is_standing else error) from None
        self._witnesses.note_read(walk, visit.lead.key, item.look)
        if item.is_unchanged and reading.known and (document_id := reading.known.document_id):
            return lambda connection: self._save_unchanged(connection, item, document_id)
        return item

    async def _read_list(self, visit: Visit, walk: ListWalk, position: Position, response: Response) -> ListPage:
        if error := self._unusable.get(walk.source.id):
            raise error

        def read(reply: Reply) -> ListPage:
            with self.run.database.read() as connection:
                return walk.read(connection, position, reply)

        reply = Reply(position.step, response.url, response.body, now(), is_rendered=response.meta["render"])
        return await self._script_files.read(reply, read, self.fetcher, visit)

    def judge(self, item: PageItem) -> None:
        item.on_topic = True
        item.discarded_as = None if self.arguments.in_range(item.page.published_at) else "out of date range"

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        assert isinstance(item, NoticeItem)
        if document_id:
            save_notice(connection, self.run.id, item, document_id)
        if document_id or item.discarded_as:
            listed_rows.note_read(connection, item.visit.lead.key, self.arguments.downloads)
        if item.misfit and not item.is_unchanged and (walk := self._walk_of(item.visit.lead)):
            health.note_fault(connection, walk.source.id, Status.LAYOUT_CHANGED, f"{item.page.url}: {item.misfit}")

    def _save_unchanged(self, connection: sa.Connection, item: NoticeItem, document_id: int) -> Outcome:
        set_attachments(connection, document_id, item.files or ())
        self.save_more(connection, item, document_id)
        note_kept(connection, self.run.crawl_id, [document_id])
        return Outcome(Kind.UNCHANGED, on_topic=True)

    def save_failure(self, connection: sa.Connection, visit: Visit, error: VisitError) -> Outcome:
        walk, context = self._walk_of(visit.lead), visit.lead.context or {}
        if not walk or not error.outcome.is_failure:
            return error.outcome
        if "list" in context:
            return walk.fail(connection, self.run.id, Position.from_json(context["list"]), error)
        return save_notice_failure(connection, self.run.id, walk, visit.lead, error)

    def _report_paused_lists(self) -> None:
        """The scheduler passes over a paused host in silence. Only a spent budget also leaves links queued."""
        soon = self.settings.getfloat("WEBCLASSIFY_MAX_WAIT") if self.run.budget_spent else 0
        for lead, walk, position in list(self._queued_lists()):
            if self.session.wait_for(host_of(lead.url)) <= soon:
                continue
            cause = Cause.HOST_DOWN if self.session.is_down(host_of(lead.url)) else Cause.LONG_PAUSE
            if position.pages:
                with self.session.transaction() as connection:
                    health.note_fault(connection, walk.source.id, Status.DOWN, position.problem(cause))
            else:  # the next run asks for it in any case
                self.fail(self.session.take(lead), TryLater(cause))

    def findings(self) -> list[Finding]:
        """A run has failed if it got nothing from any of its sources."""
        run = self.run
        with run.database.read() as connection:
            sources = list_sources(connection, self.arguments.seeds)
            broken = [source for source in sources if source.is_broken and source.status is not Status.SILENT]
            is_fatal = len(broken) == len(sources) and all(
                health.has_given_nothing(connection, source, run.crawl_id, run.id) for source in broken
            )
        named = "; ".join(f"{source.name or source.url}: {source.problem}" for source in broken[:_MOST_NAMED])
        found = [Finding(f"{len(broken)} of {len(sources)} {Cause.COLUMNS} ({named}).", is_fatal)] * bool(broken)
        if run.budget_spent and (queued := len(self.session.queued())):
            found.append(Finding(f"The budget is spent, and {queued} pages wait for the next run."))
        return found

    def count_dead_links(self) -> int:
        with self.run.database.read() as connection:
            found = [missing.dead_links(connection, one, self.run.crawl_id, self.run.id) for one in self._walks]
        return len(set[str]().union(*found))

    def closed(self, reason: str) -> None:
        try:
            if reason == "finished":
                self._report_paused_lists()
                with self.session.transaction() as connection:
                    for source_id in self._walks:
                        health.assess(connection, source_id, self.run.crawl_id, self.run.id)
            with self.run.database.read() as connection:
                counts, sources = count_changes(connection, self.run.id), list_sources(connection, self.arguments.seeds)
        except DatabaseUnavailableError:
            return
        for source in sources:
            if source.is_broken:
                self.logger.warning("%s: %s: %s", source.name or source.url, source.status, source.problem)
            if source.is_broken and not source.last_success_at:
                self.logger.warning(
                    "It has never been read. If it is a mistake: webclassify source remove %d", source.id
                )
        told = ", ".join(f"{count} {kind}" for kind, count in counts.items())
        self.logger.info("Notices: %s. See them with: webclassify changes --run %d", told, self.run.id)


def _limit_concurrency(settings: BaseSettings, most: int) -> None:
    name = "CONCURRENT_REQUESTS"
    settings.set(name, min(most, settings.getint(name) or most), settings.getpriority(name) or 0)
