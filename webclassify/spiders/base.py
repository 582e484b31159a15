"""What the spiders share: joining a run, and the way from a reply to an item or an outcome."""

import time
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar, Generic, Self

import sqlalchemy as sa
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from twisted.python.failure import Failure

from webclassify.crawling.access import Access
from webclassify.crawling.components import bring_settings, provide
from webclassify.crawling.fetching import Fetcher, FileFetcher, body_of, robots_tags
from webclassify.crawling.gates import Gates
from webclassify.crawling.lead import SEED_PRIORITY, Lead
from webclassify.crawling.network.browser import find_chromium
from webclassify.crawling.outcomes import Gone, Kind, Outcome, Unexpected, VisitError, cause_of
from webclassify.crawling.plan import Arguments, plan_crawl
from webclassify.crawling.session import Policy, Session
from webclassify.crawling.verdict import Finding
from webclassify.crawling.visit import Visit
from webclassify.entities import Source
from webclassify.errors import DatabaseUnavailableError
from webclassify.items import Hooks, PageItem
from webclassify.page import Boilerplate, Page, join_parts, read_page
from webclassify.page.filetypes import is_file
from webclassify.page.urls import url_key
from webclassify.store.documents import Body
from webclassify.store.file_folders import files_folder
from webclassify.store.lost_files import make_lost_files_due
from webclassify.store.named_models import open_model
from webclassify.store.tables.base import now

# What a reply comes to that needs no pipeline: its rows are written in the transaction that settles it.
Ending = Callable[[sa.Connection], Outcome]


class FrontierSpider(Spider, Generic[Arguments]):
    """A spider whose links live in the database's frontier. It works in any Scrapy project.

    A subclass names its ``arguments_class`` and decides in ``judge`` what is kept and followed.
    """

    arguments_class: type[Arguments]
    has_topic: ClassVar[bool] = False
    worth_waiting_below: float | None = None
    session: Session

    def __init__(self, _job: str | None = None, _version: str | None = None, **given: object) -> None:
        """Check the arguments, before anything is written. ``_job`` and ``_version`` come from scrapyd."""
        super().__init__()
        self.plan = plan_crawl(self.name, self.arguments_class, {name: str(value) for name, value in given.items()})
        self.arguments = self.plan.arguments
        self.model = open_model(self.arguments.model, self.plan.db)
        self.sources: Iterable[Source] = ()
        self._boilerplate, self._gates = Boilerplate(), Gates()

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        bring_settings(crawler.settings)  # not in update_settings, after which Scrapy puts the project's back
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider._join(crawler)
        crawler.signals.connect(spider.session.sift_queue, signals.spider_opened)
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._item_dropped, signals.item_dropped)
        return spider

    def _join(self, crawler: Crawler) -> None:
        settings, arguments = crawler.settings, self.arguments
        if weights := settings.get("WEBCLASSIFY_WEIGHTS"):
            self.model = self.model.with_weights(Path(weights))
        access = Access(settings, arguments, self.sources)
        if arguments.render:
            find_chromium()  # or every queued link would fail for want of it
        self.run = run = self.plan.join()
        folder = files_folder(run.database, settings.get("WEBCLASSIFY_FILES"))
        with run.transaction() as connection:
            self.restore(run.load_state(connection))
            if arguments.downloads and run.is_alone:
                make_lost_files_due(connection, run.crawl_id, arguments.downloads, folder)
        decisions = self.request_for, self.in_scope, self.findings, self.worth_waiting_below, self.has_topic
        policy = Policy(self.seed_leads(), *decisions, arguments.rules, self.is_link, self.count_dead_links)
        self.session = Session(crawler, run, policy)
        self.fetcher = Fetcher(lambda request: crawler.engine.download_async(request))
        self.files = FileFetcher(self.fetcher, arguments.downloads, run.database, folder, self.session.abort)
        steps = self.look_ahead, self._judge_page, self.save_more, self.save_learning, self.fail
        provide(crawler, self.session, access, self.files, Hooks(self.model, bool(arguments.model), *steps))

    # What a subclass decides

    def restore(self, state: dict[str, Any]) -> None:
        """Take back what was saved with ``run.save_state``."""

    def seed_leads(self) -> list[Lead]:
        return [Lead(url, url_key(url), SEED_PRIORITY) for url in self.arguments.seeds]

    def in_scope(self, url: str) -> bool:
        return True

    def is_link(self, lead: Lead) -> bool:
        """Whether ``allow`` has a say. It has none over a seed, or where a seed leads by itself."""
        return bool(lead.depth)

    def request_for(self, visit: Visit) -> Request:
        if self.arguments.render:
            visit.options.setdefault("render", not is_file(visit.lead.url))
        return Request(
            visit.lead.url,
            callback=self.parse,
            errback=self.download_failed,
            priority=round(1000 * visit.lead.priority),
            dont_filter=True,  # the frontier has done that
            meta={**visit.options, "visit": visit, "depth": visit.lead.depth},
        )

    async def read(self, visit: Visit, response: Response) -> PageItem | Ending:
        """The page that the reply is or leads to, with its later parts. Raise a ``VisitError`` if there is none."""
        parts: list[Page] = []

        def read_part(body: Body) -> Page:
            parts.append(self._read_page(body))
            return parts[-1]

        page = await self.fetcher.arrive(visit, body_of(response), self._read_page, _is_stub)
        self._gates.require_passed(visit, page)
        page.obey(robots_tags(response) if page.url == response.url else ())
        if not page.first_part_url:
            await self.fetcher.later_parts(visit, page, read_part)
        return PageItem(visit, join_parts([page, *parts]) if parts else page, now(), [page, *parts])

    def look_ahead(self, items: Sequence[PageItem]) -> None:
        """Do for these pages at once what ``judge`` would do for each at a higher cost."""

    def judge(self, item: PageItem) -> None:
        """Given a labelled page, set its ``leads``, and ``discarded_as`` unless it is to be stored."""
        raise NotImplementedError

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        """Write whatever must be committed together with the page. The transaction may be repeated."""

    def save_learning(self, connection: sa.Connection) -> None:
        """Write what the pages of this transaction have taught."""

    def save_failure(self, connection: sa.Connection, visit: Visit, error: VisitError) -> Outcome:
        """Say what it means that the visit brought no page, and write what follows from that."""
        return error.outcome

    def findings(self) -> Sequence[Finding]:
        """What the run has left undone, beside the links that are owed."""
        return ()

    def count_dead_links(self) -> int:
        """How many of the run's failures were to be expected, and so do not count against it."""
        return 0

    # From a reply to the end of its visit

    async def parse(self, response: Response, **_: Any) -> AsyncIterator[PageItem]:
        visit: Visit = response.meta["visit"]
        try:
            result = await self.read(visit, response)
            if not isinstance(result, PageItem):
                self._end(visit, result)
        except Exception as error:
            self.fail(visit, error)
        else:
            if isinstance(result, PageItem):
                yield result  # to the pipelines, the last of which settles the visit

    def download_failed(self, failure: Failure) -> None:
        self.fail(failure.request.meta["visit"], failure.value)  # type: ignore[attr-defined, arg-type]

    def fail(self, visit: Visit, error: BaseException) -> None:
        if isinstance(error, DatabaseUnavailableError):
            self.session.abort(error)
            return
        cause = cause_of(error)
        if isinstance(cause, Unexpected):
            self.logger.error("Cannot read %s", visit.lead.url, exc_info=cause.__cause__ or error)
        self._end(visit, lambda connection: self.save_failure(connection, visit, cause))

    def _end(self, visit: Visit, ending: Ending) -> None:
        self.session.settle([visit], lambda connection, _: [ending(connection)])

    def _read_page(self, body: Body) -> Page:
        started = time.thread_time()
        url, content_type, data = body
        page = read_page(data, url, content_type=content_type, fetched_at=now(), boilerplate=self._boilerplate)
        self.session.count("seconds/read", time.thread_time() - started)
        if page.not_found:
            raise Gone("soft 404")
        return page

    def _judge_page(self, item: PageItem) -> None:
        page, lead = item.page, item.visit.lead
        if item.parts and page.first_part_url:
            item.discarded_as = item.discarded_as or "later part"
        self.judge(item)
        # These say where the page really is, so they take its place in the crawl.
        for url in filter(None, (page.refresh_url, page.first_part_url) if item.parts else ()):
            if self.in_scope(url) or not lead.depth:
                item.leads.append(replace(lead, url=url, key=url_key(url)))

    def _item_failed(self, item: Any, failure: Failure) -> None:
        if isinstance(item, PageItem) and failure.value:
            self.fail(item.visit, failure.value)

    def _item_dropped(self, item: Any, exception: Exception) -> None:
        """By a pipeline of the user's own."""
        if isinstance(item, PageItem) and not item.visit.outcome and not self.session.error:
            self._end(item.visit, lambda _: Outcome(Kind.DISCARDED, "dropped by a pipeline"))


def _is_stub(page: Page) -> bool:
    return page.page_type == "hub" and all(link.url == page.refresh_url for link in page.links)
