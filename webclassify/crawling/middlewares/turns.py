"""Let a request leave only when it is its host's turn and the budget pays for it."""

import asyncio
import time
from collections.abc import Sequence
from email.utils import parsedate_to_datetime
from typing import Any, Self

import sqlalchemy as sa
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from webclassify.crawling.batching import Batcher
from webclassify.crawling.middlewares.robots import robot_name
from webclassify.crawling.outcomes import Postponed
from webclassify.errors import Cause
from webclassify.items import visit_of
from webclassify.page.urls import host_of
from webclassify.spiders.base import FrontierSpider, spider_of

_NAP_SECONDS = 0.5  # short, so that Ctrl-C need not wait out a long delay
_LONGEST_PAUSE = 24 * 3600  # a mistyped header must not shut a host out for good


class TurnMiddleware:
    """Obey ``Crawl-delay`` and ``Retry-After``, which Scrapy ignores, and count requests against ``max_pages``.

    Turns and budget are kept in the database, so they hold across workers and restarts. A host that asks for a
    longer wait than ``WEBCLASSIFY_MAX_WAIT`` keeps its links queued for a later run.
    """

    def __init__(self, spider: FrontierSpider[Any], max_wait: float, agent: str) -> None:
        self._spider = spider
        self._max_wait = max_wait
        self._agent = agent
        self._crawl_delays: dict[str, float] = {}
        self._turns = Batcher(self._take_turns)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        middleware = cls(spider_of(crawler), crawler.settings.getfloat("WEBCLASSIFY_MAX_WAIT"), robot_name(crawler))
        crawler.signals.connect(middleware._note_crawl_delay, signals.robots_parsed)
        return middleware

    async def process_request(self, request: Request) -> None:
        # Set anew each time: a redirect would keep the slot of the host that it left.
        host = request.meta["download_slot"] = host_of(request.url)
        if not (visit := visit_of(request)):
            return
        while (wait := self._own_wait(host) or await self._turns.submit(host)) > 0:
            # Put back, a link on a free host would be fetched again at once, only to come here again.
            if wait > self._max_wait and host != host_of(visit.parts[0].url if visit.parts else visit.lead.url):
                raise IgnoreRequest(Cause.LONG_PAUSE)
            if wait > self._max_wait or not self._spider.crawler.engine.running:
                raise Postponed
            await asyncio.sleep(min(wait, _NAP_SECONDS))

    def process_response(self, request: Request, response: Response) -> Response:
        if response.status in (429, 503) and (wait := retry_after(response.headers.get("Retry-After"))):
            host = host_of(request.url)
            with self._spider.frontier.transaction() as connection:
                self._pause(connection, host, wait)
            if wait > self._max_wait:
                self._spider.logger.warning("%s asks for a pause of %d s: its links stay queued.", host, wait)
        return response

    def _own_wait(self, host: str) -> float:
        """Held back by Scrapy after taking its turn, a request would come too close to the next one."""
        slot = self._spider.crawler.engine.downloader.slots.get(host)
        return max(0, slot.lastseen + slot.delay - time.monotonic()) if slot else 0

    def _take_turns(self, hosts: Sequence[str]) -> list[float | Postponed]:
        with self._spider.frontier.transaction() as connection:
            return [self._take_turn(connection, host) for host in hosts]

    def _take_turn(self, connection: sa.Connection, host: str) -> float | Postponed:
        """Take the host's turn and pay, or return the seconds still to wait."""
        if (wait := self._spider.frontier.hosts.ready_at(connection, host) - time.time()) > 0:
            return wait
        if not self._spider.run.spend(connection):
            return Postponed()
        slot = self._spider.crawler.engine.downloader.slots.get(host)
        if gap := max(slot.delay if slot else 0, self._crawl_delays.get(host, 0)):
            self._pause(connection, host, gap)
        return 0

    def _pause(self, connection: sa.Connection, host: str, seconds: float) -> None:
        hosts = self._spider.frontier.hosts
        hosts.refresh(connection, [host])  # an attachment's host has no queued link, and so no row yet
        hosts.pause(connection, host, time.time() + min(seconds, _LONGEST_PAUSE))

    def _note_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        if delay := robotparser.crawl_delay(self._agent):
            host = host_of(request.url)
            self._crawl_delays[host] = delay
            if delay > self._max_wait:
                self._spider.logger.warning("%s asks for %d s between requests: its links stay queued.", host, delay)


def retry_after(header: bytes | None) -> float:
    """The seconds that a ``Retry-After`` header asks for, as a number or a date; 0 if it cannot be read."""
    text = (header or b"").decode("latin-1").strip()
    try:
        seconds = float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), _LONGEST_PAUSE)
