"""Collect notice columns, and track what changes in them."""

import time
from collections.abc import AsyncIterator, Iterator, Sequence
from dataclasses import replace
from typing import Any, Self

import sqlalchemy as sa
from scrapy import Request, exceptions
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.settings import BaseSettings

from webclassify.crawling.downloads import FILE_LIMITS, Downloads, ReplyError
from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.network.credentials import Credentials, Keyring
from webclassify.crawling.outcomes import AlreadyFetched, Postponed, reason_for
from webclassify.entities import Status
from webclassify.errors import Cause, DatabaseUnavailableError, UserError
from webclassify.items import Files, PageItem, Visit
from webclassify.page.filetypes import is_file
from webclassify.page.urls import host_of
from webclassify.spiders.base import FrontierSpider
from webclassify.store.attachments import Attachment
from webclassify.store.database import Database
from webclassify.store.documents import note_kept
from webclassify.store.sources import list_sources, save_source, source_of
from webclassify.store.tables.base import now
from webclassify.watch.arguments import CollectArguments
from webclassify.watch.list_walk import ListWalk, Position
from webclassify.watch.notice_visit import GoneError, MisfitError, NoticeItem, NoticeVisit, save_notice
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.preview import open_template
from webclassify.watch.queries import health, listed_rows, tracking
from webclassify.watch.queries.changes import count_changes

_SHARE_FOR_FIRST_PAGES = 0.25  # of a budget; each may take up to three requests
_BUDGET_PER_VISIT = 16  # with more visits at once, a budget could go on their pages and finish none
_FETCH_ERRORS = (
    UserError,
    exceptions.IgnoreRequest,
    exceptions.CannotResolveHostError,
    exceptions.DownloadCancelledError,
    exceptions.DownloadConnectionRefusedError,
    exceptions.DownloadFailedError,
    exceptions.DownloadTimeoutError,
    exceptions.ResponseDataLossError,
)


class CollectSpider(FrontierSpider[CollectArguments]):
    """A lead's context names its source, and either a place in the source's ``list`` or a ``row`` of it.

    A notice that was postponed also has the ``files`` that had been fetched for it, so that no run's work is lost.
    """

    name = "collect"
    arguments_class = CollectArguments

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        arguments = self.arguments
        with Database.open(self.plan.db) as database:
            template = open_template(database, arguments.template) if arguments.template else None
            with database.write() as connection:
                self.sources = {source.id: source for source in (source_of(connection, url) for url in arguments.seeds)}
                for url, login in arguments.authorizations().items():  # so that a task of these sources signs in too
                    known = source_of(connection, url)
                    source = save_source(connection, replace(known, headers=known.headers | {"Authorization": login}))
                    self.sources[source.id] = source
            self._walks = {
                source.id: ListWalk(replace(source, render=source.render or arguments.render), template, arguments)
                for source in self.sources.values()
            }
            self._open_own_templates(database)
        self._downloads = Downloads(self, arguments.media)

    def _open_own_templates(self, database: Database) -> None:
        """A source whose template is missing does not hold up the others."""
        self._unusable: dict[int, ReplyError] = {}
        for walk in list(self._walks.values()):
            if walk.source.template and not walk.template:
                try:
                    self._walks[walk.source.id] = replace(walk, template=open_template(database, walk.source.template))
                except UserError as error:
                    self._unusable[walk.source.id] = ReplyError(str(error).rstrip("."))

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._drop_links_of_former_sources()
        if budget := spider.arguments.max_pages:
            _limit_concurrency(crawler.settings, max(1, budget // _BUDGET_PER_VISIT))
            with spider.run.database.read() as connection:
                for _, walk, position in spider._queued_lists(connection):
                    spider._walks[walk.source.id] = replace(walk, broken_off=(*walk.broken_off, position))
        return spider

    def _drop_links_of_former_sources(self) -> None:
        with self.frontier.transaction() as connection:
            former = [lead for lead in self.frontier.best_queued(connection, None) if not self._walk_of(lead)]
            self.frontier.rescore(connection, [Change(lead.key, host_of(lead.url), 0, {}) for lead in former])

    def _queued_lists(self, connection: sa.Connection) -> Iterator[tuple[Lead, ListWalk, Position]]:
        for lead in self.frontier.best_queued(connection, None):
            if lead.context and "list" in lead.context and (walk := self._walk_of(lead)):
                yield lead, walk, Position.from_json(lead.context["list"])

    def keyring_for(self, request: Request) -> Keyring:
        if not (source := self.sources.get(request.meta.get("source", 0))):
            return self.keyring
        return self.keyring.plus(source.url, Credentials.of(source.headers, source.cookies))

    def proxy_for(self, request: Request) -> str | None:
        source = self.sources.get(request.meta.get("source", 0))
        if source and source.locked:  # this is asked first, so not even robots.txt goes past a locked proxy
            raise exceptions.IgnoreRequest(source.locked)
        return source.proxy if source else None

    def seed_leads(self) -> list[Lead]:
        """Under a budget, only the sources that have waited longest go ahead of what is left in the queue."""
        budget, moment = self.arguments.max_pages, now()
        ahead = int(budget * _SHARE_FOR_FIRST_PAGES) if budget else len(self._walks)
        walks = sorted(
            self._walks.values(), key=lambda walk: (bool(walk.source.checked_at), walk.source.checked_at or moment)
        )
        return [walk.first_lead(self.run.id, goes_first=place < ahead) for place, walk in enumerate(walks)]

    def queue(self, connection: sa.Connection, leads: Sequence[Lead]) -> list[Lead]:
        return self.frontier.revisit(connection, leads)

    def follow_on(self, visit: Visit, url: str) -> None:
        """Each row is followed wherever it leads: many withdrawn notices may lead to one error page."""
        if not visit.keys:
            super().follow_on(visit, visit.lead.url)

    def request_for(self, lead: Lead) -> Request:
        request = super().request_for(lead).replace(callback=self._read)
        if not (walk := self._walk_of(lead)) or not lead.context:
            return request
        source = walk.source
        request.meta.update(source=source.id, cookiejar=source.id)
        if "list" in lead.context:
            step = Position.from_json(lead.context["list"]).step
            request.meta["render"] = source.render and not step.is_data and step.body is None
            request.headers.update(step.headers(source.url))
            return request if step.body is None else request.replace(method="POST", body=step.body)
        with self.run.database.read() as connection:
            known = tracking.find_notice(connection, lead.key)
        render = source.render and not is_file(lead.url)
        request.meta.update(FILE_LIMITS if is_file(lead.url) else {}, known=known, render=render)
        request.meta["handle_httpstatus_list"] = [304, 404, 410]
        request.headers.update({"Referer": source.url} | (known.validators if known and not render else {}))
        return request

    def _walk_of(self, lead: Lead) -> ListWalk | None:
        """None for a link that an earlier run left queued, of a source that is no longer among the seeds."""
        walk = self._walks.get((lead.context or {}).get("source", 0))
        return walk if walk and walk.source.url == lead.parent_url else None  # ids were once used again

    async def _read(self, response: Response) -> AsyncIterator[PageItem]:
        visit: Visit = response.meta["visit"]
        try:
            if not (walk := self._walk_of(visit.lead)) or not (context := visit.lead.context):
                raise AlreadyFetched
            if "list" in context:
                self._read_list(walk, Position.from_json(context["list"]), visit, response)
            elif item := await self._read_notice(walk, Row(**context["row"]), visit, response):
                yield item
        except _FETCH_ERRORS as error:
            self.give_up(visit, error)

    def _read_list(self, walk: ListWalk, position: Position, visit: Visit, response: Response) -> None:
        if error := self._unusable.get(walk.source.id):
            raise error
        with self.run.database.read() as connection:
            page = walk.read(connection, position, Reply(position.step, response.url, response.body, now()))
        with self.frontier.transaction() as connection:
            leads = self.queue(connection, walk.advance(connection, self.run.id, position, page))
            self.leave_alone(connection, response.url, page.controls)
            if page.fault and not page.rows and not position.pages:
                self.frontier.fail(connection, visit.lead.key, page.problem or page.fault)
            else:
                self.frontier.finish(connection, visit.lead.key, "list")
        self.announce(leads)

    async def _read_notice(self, walk: ListWalk, row: Row, visit: Visit, response: Response) -> NoticeItem | None:
        """The item, unless the pipelines have nothing to do."""
        meta = {"source": walk.source.id, "cookiejar": walk.source.id}
        context, known = visit.lead.context or {}, response.meta["known"]
        kept, failed = context.get("files", ([], {}))
        files = Files([Attachment(*file) for file in kept], dict(failed))
        reading = NoticeVisit(self, self._downloads, walk.template, visit, row, known, meta, walk.source.render, files)
        try:
            item = await reading.read(response)
        except Postponed:
            visit.lead.context = context | {"files": (files.kept, files.failed)}
            raise
        except GoneError as error:
            if reading.known and not await self._is_list_there(walk, visit, meta):
                raise ReplyError(str(error)) from error
            raise
        if not (item.is_unchanged and reading.known):
            return item
        with self.frontier.transaction() as connection:
            self.save_more(connection, item, reading.known.document_id)
            note_kept(connection, self.run.crawl_id, [reading.known.document_id])
            self.frontier.finish(connection, visit.lead.key, "unchanged", on_topic=True)
        self.crawler.stats.inc_value("webclassify/pages/unchanged")
        return None

    async def _is_list_there(self, walk: ListWalk, visit: Visit, meta: dict[str, Any]) -> bool:
        """A notice that an earlier run left queued may be missing only because its whole site is."""
        with self.run.database.read() as connection:
            if listed_rows.listed_any_in(connection, walk.source.id, self.run.id):
                return True
        first = Position(Step(walk.source.url))
        request = Request(walk.source.url, meta=meta | {"visit": visit, "render": walk.source.render})
        response = await self.crawler.engine.download_async(request)
        if response.status != 200:
            return False
        with self.run.database.read() as connection:
            page = walk.read(connection, first, Reply(first.step, response.url, response.body, now()))
        return bool(page.rows or (page.next and not page.fault))

    def judge(self, item: PageItem) -> None:
        item.on_topic = True
        item.discarded_as = None if self.arguments.in_range(item.page.published_at) else "out of date range"

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        assert isinstance(item, NoticeItem)
        if document_id:
            self._downloads.save(connection, item.page.url, document_id, item.files)
            save_notice(connection, self.run.id, item, document_id)
        if item.misfit and not item.is_unchanged and (walk := self._walk_of(item.visit.lead)):
            health.note_fault(connection, walk.source.id, Status.LAYOUT_CHANGED, f"{item.page.url}: {item.misfit}")

    def _settle_without_page(self, connection: sa.Connection, visit: Visit, error: BaseException) -> None:
        walk, context = self._walk_of(visit.lead), visit.lead.context or {}
        if walk and "list" in context and not isinstance(error, Postponed | AlreadyFetched):
            leads = walk.fail(connection, self.run.id, Position.from_json(context["list"]), reason_for(error))
            if leads is not None:
                self.frontier.finish(connection, visit.lead.key, "list")
                self.announce(self.queue(connection, leads))
                return
        elif isinstance(error, GoneError) and (known := tracking.find_notice(connection, visit.lead.key)):
            tracking.remove(connection, self.run.id, known)
            self.frontier.finish(connection, visit.lead.key, "removed")
            return
        elif walk and isinstance(error, MisfitError):
            health.note_fault(connection, walk.source.id, Status.LAYOUT_CHANGED, f"{visit.lead.url}: {error}")
        super()._settle_without_page(connection, visit, error)
        if isinstance(error, Postponed) and "files" in context:
            lead = visit.lead
            self.frontier.rescore(connection, [Change(lead.key, host_of(lead.url), lead.priority, context)])

    def _report_paused_lists(self) -> None:
        """The scheduler passes over a paused host in silence. Only a spent budget also leaves links queued."""
        soon = time.time() + (self.settings.getfloat("WEBCLASSIFY_MAX_WAIT") if self.run.budget_spent else 0)
        with self.frontier.transaction() as connection:
            for lead, walk, position in self._queued_lists(connection):
                if self.frontier.hosts.ready_at(connection, host_of(lead.url)) > soon:
                    health.note_fault(connection, walk.source.id, Status.DOWN, position.problem(Cause.LONG_PAUSE))
                    if not position.pages:  # the next run asks for it in any case
                        self.frontier.fail(connection, lead.key, Cause.LONG_PAUSE)
                        self.frontier.hosts.refresh(connection, [host_of(lead.url)])

    def closed(self, reason: str) -> None:
        try:
            if reason == "finished":
                self._report_paused_lists()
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
