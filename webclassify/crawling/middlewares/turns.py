"""Let a request leave only when it is its host's turn and the budget pays for it."""

import asyncio
import logging
import time
from email.utils import parsedate_to_datetime
from typing import Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from webclassify.crawling._scrapy import Load
from webclassify.crawling.batching import Batcher
from webclassify.crawling.components import require
from webclassify.crawling.middlewares.robots import robot_name
from webclassify.crawling.outcomes import Owed, Released, TryLater, cause_of, error_for_status
from webclassify.crawling.session import LONGEST_PAUSE, Session
from webclassify.crawling.visit import Visit, last_failure, visit_of
from webclassify.errors import Cause
from webclassify.page.urls import host_of

logger = logging.getLogger("webclassify")

_NAP_SECONDS = 0.5  # short, so that Ctrl-C need not wait out a long delay


class TurnMiddleware:
    """Obey ``Crawl-delay`` and ``Retry-After``, which Scrapy ignores, and count requests against ``max_pages``.

    A host that asks for a longer wait than ``WEBCLASSIFY_MAX_WAIT`` keeps its links queued for a later run.
    A request whose retry cannot leave has failed, and is owed.
    """

    def __init__(self, session: Session, load: Load, max_wait: float, agent: str) -> None:
        self._session, self._load, self._max_wait, self._agent = session, load, max_wait, agent
        self._crawl_delays: dict[str, float] = {}
        self._turns = Batcher(session.take_turns)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        max_wait = crawler.settings.getfloat("WEBCLASSIFY_MAX_WAIT")
        middleware = cls(require(crawler, Session), Load(crawler), max_wait, robot_name(crawler))
        crawler.signals.connect(middleware._note_crawl_delay, signals.robots_parsed)
        return middleware

    async def process_request(self, request: Request) -> None:
        # Set anew each time: a redirect would keep the slot of the host that it left.
        host = request.meta["download_slot"] = host_of(request.url)
        if not (visit := visit_of(request)):
            return
        run, failure = self._session.run, last_failure(request)
        if failure and run.budget_spent:
            raise Owed(failure)
        try:
            await self._take_turn(visit, host)
        except Released:
            # A run that is stopped will be resumed, and a seed that waits for its host is told as such.
            if failure and (run.budget_spent or (self._session.is_running and visit.lead.depth)):
                raise Owed(failure) from None
            raise

    async def _take_turn(self, visit: Visit, host: str) -> None:
        # Held back by Scrapy after taking its turn, a request would come too close to the next one.
        while (wait := self._load.wait(host) or await self._turns.submit((host, self._gap(host)))) > 0:
            # Put back, a link on a free host would be fetched again at once, only to come here again.
            if wait > self._max_wait and host != host_of(visit.lead.url):
                raise TryLater(Cause.LONG_PAUSE)
            if wait > self._max_wait or not self._session.is_running:
                raise Released
            await asyncio.sleep(min(wait, _NAP_SECONDS))

    def process_response(self, request: Request, response: Response) -> Response:
        request.meta["last_failure"] = str(error_for_status(response.status)) if response.status >= 400 else None
        if response.status in (429, 503) and (wait := retry_after(response.headers.get("Retry-After"))):
            self._session.pause(host := host_of(request.url), wait)
            if wait > self._max_wait:
                logger.warning("%s asks for a pause of %d s: its links stay queued.", host, wait)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        request.meta["last_failure"] = str(cause_of(exception))

    def _gap(self, host: str) -> float:
        return max(self._load.delay(host), self._crawl_delays.get(host, 0))

    def _note_crawl_delay(self, robotparser: RobotParser, request: Request) -> None:
        if delay := robotparser.crawl_delay(self._agent):
            self._crawl_delays[host := host_of(request.url)] = delay
            if delay > self._max_wait:
                logger.warning("%s asks for %d s between requests: its links stay queued.", host, delay)


def retry_after(header: bytes | None) -> float:
    """The seconds that a ``Retry-After`` header asks for, as a number or a date; 0 if it cannot be read."""
    text = (header or b"").decode("latin-1").strip()
    try:
        seconds = float(text) if text.isdecimal() else parsedate_to_datetime(text).timestamp() - time.time()
    except ValueError:
        return 0
    return min(max(seconds, 0), LONGEST_PAUSE)
