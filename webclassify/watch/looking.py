"""Look at a live site for its columns: one request at a time, with a pause between them, and not many."""

import asyncio
import time
from collections.abc import Callable
from threading import Event
from typing import Any

from scrapy.http import Response
from scrapy.robotstxt import RobotParser

from webclassify import settings
from webclassify.crawling.confinement import TRUST_SEEDS
from webclassify.crawling.embedded import with_fetcher
from webclassify.crawling.fetching import Fetcher
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Kind, StatusError, VisitError
from webclassify.crawling.visit import Visit
from webclassify.entities import Source
from webclassify.errors import Cause, UserError
from webclassify.page import read_page
from webclassify.page.gates import is_gate
from webclassify.store.tables.base import now
from webclassify.watch.discovery.model import Survey
from webclassify.watch.discovery.surveying import NoMoreRequestsError, UnansweredError, survey
from webclassify.watch.list_walk import request_options
from webclassify.watch.notices.lists import ListPage, read_list
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.script_files import ScriptFiles

MAX_REQUESTS = 80
MAX_SECONDS = 15 * 60
DELAY = settings.DOWNLOAD_DELAY

_REFUSALS_IN_A_ROW = 4
_BUDGET_OF_A_PAGE = 8  # half of it may go to script files, which the site's other pages share
_NAP_SECONDS = 0.5


def look_at(
    home: Source,
    *,
    max_requests: int = MAX_REQUESTS,
    delay: float | None = None,
    public_only: bool = False,
    stopping: Event | None = None,
) -> Survey:
    """Raises ``UserError`` if the home page itself cannot be read. ``stopping`` ends the look early."""
    manners = _Manners(max_requests, DELAY if delay is None else delay, stopping or Event())

    async def work(fetcher: Fetcher) -> Survey:
        site = _Site(_PoliteFetcher(fetcher.get, manners), home)
        try:
            first = await site.fetch(Step(home.url))
            page = read_page(first.text, first.url)
        except UserError as error:
            raise UserError(f"Cannot fetch {home.url}: {error}.") from None
        if is_gate(page, first.text.encode(errors="replace")):
            raise UserError(f"Cannot fetch {home.url}: {Cause.GATE}.")
        return await survey(first, site.fetch, site.read)

    return with_fetcher(home, work, {TRUST_SEEDS: False} if public_only else {}, manners.note_robots)


class _Manners:
    """What a crawl's session sees to: the budget, ``Crawl-delay``, and leaving a site that has had enough."""

    def __init__(self, max_requests: int, delay: float, stopping: Event) -> None:
        self._left, self._delay, self._stopping = max_requests - 1, delay, stopping  # one goes to robots.txt
        self._ends_at, self._last = time.monotonic() + MAX_SECONDS, float("-inf")
        self._refusals: list[VisitError] = []

    def note_robots(self, robotparser: RobotParser) -> None:
        self._delay = max(self._delay, robotparser.crawl_delay(settings.ROBOTSTXT_USER_AGENT) or 0)

    async def take_turn(self) -> None:
        if len(self._refusals) >= _REFUSALS_IN_A_ROW or any(_status(error) == 429 for error in self._refusals):
            raise NoMoreRequestsError(str(self._refusals[-1]))
        if self._left <= 0:
            raise NoMoreRequestsError("")
        if max(time.monotonic(), self._last + self._delay) > self._ends_at:
            raise NoMoreRequestsError(f"the site is too slow, or asks for long pauses, for {MAX_SECONDS // 60} minutes")
        while not self._stopping.is_set() and (wait := self._last + self._delay - time.monotonic()) > 0:
            await asyncio.sleep(min(wait, _NAP_SECONDS))
        if self._stopping.is_set():
            raise NoMoreRequestsError("stopped")

    def note(self, requests: int, error: VisitError | None = None) -> None:
        self._left -= requests
        self._last = time.monotonic()
        is_refusal = error and (error.blames_host or _status(error) in (403, 412))
        self._refusals = [*self._refusals, error] if error and is_refusal else []


class _PoliteFetcher(Fetcher):
    def __init__(self, get: Callable[..., Any], manners: _Manners) -> None:
        self._get, self._manners = get, manners

    async def get(self, visit: Visit, url: str, **options: Any) -> Response:
        await self._manners.take_turn()
        try:
            response: Response = await self._get(visit, url, **options)
        except VisitError as error:
            self._manners.note(str(error) != Cause.ROBOTS, error)
            raise
        self._manners.note(1 + len(response.request.meta.get("redirect_urls", ()) if response.request else ()))
        return response


class _Site:
    def __init__(self, fetcher: Fetcher, home: Source) -> None:
        self._fetcher, self._home = fetcher, home
        self._page_url = home.url
        self._script_files = ScriptFiles(_BUDGET_OF_A_PAGE)

    async def fetch(self, step: Step) -> Reply:
        column = Source(self._page_url, render=self._home.render)
        try:
            response = await self._fetcher.get(self._visit(step.url), step.url, **request_options(column, step))
        except VisitError as error:
            raise (UnansweredError(str(error)) if error.kind is Kind.TRY_LATER else error) from None
        self._page_url = self._page_url if step.is_data else response.url  # the Referer of its script's requests
        return Reply(step, response.url, response.body, now(), is_rendered=step.is_rendered(self._home.render))

    async def read(self, reply: Reply) -> ListPage:
        return await self._script_files.read(reply, read_list, self._fetcher, self._visit(reply.url))

    def _visit(self, url: str) -> Visit:
        return Visit(Lead(url, 0, 0), 0, options={"cookiejar": self._home.id, "render": self._home.render})


def _status(error: VisitError) -> int | None:
    return error.status if isinstance(error, StatusError) else None
