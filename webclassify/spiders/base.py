"""What the spiders share: a run in the database, and the way from a lead to an item."""

import math
import time
from collections import deque
from collections.abc import AsyncIterator, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Generic, Self

import sqlalchemy as sa
from scrapy import Request, Spider, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest, NotConfigured
from scrapy.http import Response
from scrapy.utils.defer import deferred_from_coro
from twisted.python.failure import Failure

from webclassify.crawling.failures import failure_of
from webclassify.crawling.frontier import Frontier
from webclassify.crawling.lead import Lead
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.credentials import Keyring
from webclassify.crawling.outcomes import AlreadyFetched, LeftAlone, Postponed, reason_for
from webclassify.crawling.plan import Arguments, plan_crawl
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.items import PageItem, Visit, visit_of
from webclassify.page import Boilerplate, UnreadablePageError, join_parts, read_page
from webclassify.page.urls import url_key
from webclassify.store.documents import Body
from webclassify.store.duplicates import require_scheme
from webclassify.store.named_models import open_model
from webclassify.store.tables.base import now

SEED_PRIORITY = 1e6
MAX_PARTS = 100


class FrontierSpider(Spider, Generic[Arguments]):
    """A spider whose links live in the database's frontier.

    A subclass names its ``arguments_class`` and decides in ``judge`` what is kept and followed.
    """

    arguments_class: type[Arguments]
    address_rules: AddressRules
    keyring: Keyring
    # The scheduler waits for a busy host rather than fetch a link worth less than this share of that host's best.
    worth_waiting_below: float | None = None

    def __init__(self, _job: str | None = None, _version: str | None = None, **given: object) -> None:
        """Check the arguments, before anything is written. ``_job`` and ``_version`` come from scrapyd."""
        super().__init__()
        self.plan = plan_crawl(self.name, self.arguments_class, {name: str(value) for name, value in given.items()})
        self.arguments = self.plan.arguments
        self.model = open_model(self.arguments.model, self.plan.db)
        self.boilerplate = Boilerplate()
        self.error: UserError | None = None
        self.scheduled_from_frontier = False
        self._led_to: deque[tuple[int, int]] = deque(maxlen=1000)  # recent redirects to a taken link: target, source

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        if weights := crawler.settings.get("WEBCLASSIFY_WEIGHTS"):
            spider.model = spider.model.with_weights(Path(weights))
        seeds = spider.arguments.seeds if crawler.settings.getbool("WEBCLASSIFY_TRUST_SEEDS") else ()
        spider.address_rules = AddressRules(crawler.settings.getlist("WEBCLASSIFY_ALLOWED_NETWORKS"), seeds)
        spider.keyring = spider.arguments.keyring(crawler.settings.getdict("DEFAULT_REQUEST_HEADERS"))
        spider._join()
        crawler.signals.connect(spider._item_failed, signals.item_error)
        crawler.signals.connect(spider._callback_failed, signals.spider_error)
        return spider

    def _join(self) -> None:
        self.run = self.plan.join()
        self.frontier = Frontier(self.run)
        with self.frontier.transaction() as connection:
            require_scheme(connection)
            self.frontier.reclaim(connection)
            self.restore(self.run.load_state(connection))
            self.frontier.revisit(connection, self.seed_leads())

    # What a subclass decides

    def restore(self, state: dict[str, Any]) -> None:
        """Take back what was saved with ``run.save_state``."""

    def seed_leads(self) -> list[Lead]:
        return [Lead(url, url_key(url), SEED_PRIORITY) for url in self.arguments.seeds]

    def in_scope(self, url: str) -> bool:
        return True

    def keyring_for(self, request: Request) -> Keyring:
        return self.keyring

    def proxy_for(self, request: Request) -> str | None:
        return None

    def look_ahead(self, items: Sequence[PageItem]) -> None:
        """Do for these pages at once what ``judge`` would do for each at a higher cost."""

    def judge(self, item: PageItem) -> None:
        """Given a labelled page, set its ``leads``, and ``discarded_as`` unless it is to be stored."""
        raise NotImplementedError

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        """Write whatever must be committed together with the page."""

    def save_learning(self, connection: sa.Connection) -> None:
        """Write what the pages of this transaction have taught, after their links are queued."""

    # From leads to requests

    async def start(self) -> AsyncIterator[Request]:
        if not self.scheduled_from_frontier:
            # Another scheduler may have lost what it was given. A link that it holds twice is still fetched once.
            with self.run.database.read() as connection:
                leads = self.frontier.best_queued(connection, self.arguments.max_pages)
            for lead in leads:
                yield self.request_for(lead)

    def queue(self, connection: sa.Connection, leads: Sequence[Lead]) -> list[Lead]:
        """Put the leads that are within Scrapy's limits into the frontier, and return the new ones."""
        max_depth = self.settings.getint("DEPTH_LIMIT") or math.inf
        max_length = self.settings.getint("URLLENGTH_LIMIT") or math.inf
        near = [lead for lead in leads if lead.depth <= max_depth]
        too_long = [lead for lead in near if len(lead.url) > max_length]
        self.frontier.refuse(connection, too_long, f"URL longer than {max_length} characters")
        return self.frontier.add(connection, [lead for lead in near if len(lead.url) <= max_length])

    def leave_alone(self, connection: sa.Connection, page_url: str, controls: Mapping[str, str]) -> None:
        """Count a page's controls, given as URL and label. Another page may link to one of these URLs as to a page."""
        leads = [Lead(url, url_key(f"control {url}"), 0, 0, label, page_url) for url, label in controls.items()]
        self.frontier.leave_alone(connection, leads)

    def announce(self, new_leads: Sequence[Lead]) -> None:
        """Another scheduler does not read the frontier, and must be given a request for each new link."""
        if not self.scheduled_from_frontier:
            for lead in new_leads:
                self.crawler.engine.crawl(self.request_for(lead))

    def request_for(self, lead: Lead) -> Request:
        return Request(
            lead.url,
            callback=self.parse,
            errback=self.download_failed,
            priority=round(1000 * lead.priority),
            dont_filter=True,  # the frontier has done that
            meta={"visit": Visit(lead, [lead.key] if self.scheduled_from_frontier else []), "depth": lead.depth},
        )

    def follow_on(self, visit: Visit, url: str) -> None:
        """Lease to the visit a URL that it has come to: a redirect's target, or the next part of its article."""
        key = visit.lead.key if url == visit.lead.url else url_key(url)
        if key in visit.keys:
            return
        is_seed = visit.lead.depth == 0
        if not (is_seed or self.in_scope(url)):
            raise IgnoreRequest("redirected out of scope")
        with self.frontier.transaction() as connection:
            leased = self.frontier.lease_target(connection, replace(visit.lead, url=url, key=key), again=is_seed)
            failure = None if leased else failure_of(connection, self.run.crawl_id, key)
        # An article needs its later part even if a link has led there before.
        if not (leased or visit.parts):
            if failure:
                raise IgnoreRequest(failure)
            if visit.keys:
                self._led_to.append((key, visit.lead.key))
            raise AlreadyFetched
        visit.keys.append(key)

    # From replies to items

    def parse(self, response: Response, **_: Any) -> Iterator[Request | PageItem]:
        assert response.request
        visit: Visit = response.meta["visit"]
        body = Body(response.url, (response.headers.get("Content-Type") or b"").decode("latin-1"), response.body)
        started = time.thread_time()
        try:
            page = read_page(
                body.data, body.url, content_type=body.content_type, fetched_at=now(), boilerplate=self.boilerplate
            )
            page.obey(value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag"))
            if page.not_found:
                raise UnreadablePageError("soft 404")
        except UnreadablePageError as error:
            yield from self._cut_short(response.request, visit, error)
            return
        self.count_time("webclassify/seconds/read", started)
        visit.parts.append(page)
        visit.bodies.append(body)
        following = page.next_part_url
        is_whole_so_far = not visit.parts[0].first_part_url
        if following and is_whole_so_far and url_key(following) not in visit.keys and len(visit.parts) < MAX_PARTS:
            request = self.request_for(replace(visit.lead, url=following))
            request.meta["visit"] = visit
            yield request
        else:
            yield self._item(visit)

    def download_failed(self, failure: Failure) -> Iterator[PageItem]:
        request: Request = failure.request  # type: ignore[attr-defined]
        assert failure.value is not None
        yield from self._cut_short(request, request.meta["visit"], failure.value)

    def _cut_short(self, request: Request, visit: Visit, error: BaseException) -> Iterator[PageItem]:
        """A missing later part does not cost the parts that came."""
        if visit.parts and not isinstance(error, Postponed | DatabaseUnavailableError):
            if not isinstance(error, AlreadyFetched) and (key := url_key(request.url)) in visit.keys[1:]:
                visit.keys.remove(key)
                self.give_up(Visit(replace(visit.lead, url=request.url, key=key), [key]), error)
            visit.lacks_a_part = not isinstance(error, AlreadyFetched)
            yield self._item(visit)
        else:
            self.give_up(visit, error)

    def _item(self, visit: Visit) -> PageItem:
        return PageItem(visit, join_parts(visit.parts) if len(visit.parts) > 1 else visit.parts[0], now())

    def count_time(self, stat: str, started: float) -> None:
        """Add to a stage's processor time. ``started`` is from ``time.thread_time``."""
        stats = self.crawler.stats
        stats.set_value(stat, stats.get_value(stat, 0.0) + time.thread_time() - started)

    # When something goes wrong

    def give_up(self, visit: Visit, error: BaseException) -> None:
        """End a visit that brought no page."""
        if isinstance(error, DatabaseUnavailableError):
            self.abort(error)
            return
        try:
            with self.frontier.transaction() as connection:
                self._settle_without_page(connection, visit, error)
        except DatabaseUnavailableError as unavailable:
            self.abort(unavailable)
        if self.run.budget_spent and not self.scheduled_from_frontier:
            self._close("finished")  # or the other scheduler's whole queue would be handed out in vain

    def _settle_without_page(self, connection: sa.Connection, visit: Visit, error: BaseException) -> None:
        if isinstance(error, Postponed):
            self.frontier.release(connection, visit.keys)
            return
        if isinstance(error, LeftAlone) and visit.lead.parent_url:
            self.frontier.finish_aliases(connection, visit.keys)
            self.leave_alone(connection, visit.lead.parent_url, {visit.lead.url: visit.lead.anchor})
        elif isinstance(error, AlreadyFetched):
            # The target may have failed since the redirect came, and this link with it.
            keys = [key for key in visit.keys if not failure_of(connection, self.run.crawl_id, key)]
            self.frontier.finish_aliases(connection, keys)
        else:
            reason = reason_for(error)
            # With it fail the links that were redirected here meanwhile, as a firewall does with many at once.
            also = [source for target, source in self._led_to if target in visit.keys]
            for key in {visit.lead.key, *visit.keys, *also}:
                self.frontier.fail(connection, key, reason)
            self.crawler.stats.inc_value(f"webclassify/failures/{reason}")
            self.logger.debug("Gave up on %s: %s", visit.lead.url, reason)

    def abort(self, error: UserError) -> None:
        """Stop the crawl, resumably, with a message and a non-zero exit status."""
        if not self.error:
            self.error = error
            self._close("error")

    def _close(self, reason: str) -> None:
        deferred_from_coro(self.crawler.engine.close_spider_async(reason=reason))

    def _item_failed(self, item: Any, failure: Failure) -> None:
        if isinstance(item, PageItem) and failure.value:
            self.give_up(item.visit, failure.value)

    def _callback_failed(self, failure: Failure, response: Any) -> None:
        if response is not None and failure.value and (visit := visit_of(response.request)):
            self.give_up(visit, failure.value)


def spider_of(crawler: Crawler) -> FrontierSpider[Any]:
    """For components that serve these spiders, and stay out of the way of others, as in ``scrapy shell``."""
    if not isinstance(crawler.spider, FrontierSpider):
        raise NotConfigured
    return crawler.spider
