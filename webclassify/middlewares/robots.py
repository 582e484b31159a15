"""robots.txt, for a crawl that runs for months over many sites."""

import time
from collections import OrderedDict
from typing import Any, NamedTuple

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached

KEPT_SECONDS, ERROR_KEPT_SECONDS = 24 * 3600, 60
REMEMBERED_SITES = 10_000


class _Answer(NamedTuple):
    status: int  # 0 if no reply came
    expires_at: float


class RobotsMiddleware(RobotsTxtMiddleware):
    """As RFC 9309 asks, a server error forbids everything for the time being, and an answer holds for a day.

    Scrapy would allow it all, and keep every site's rules for good.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._answers: OrderedDict[str, _Answer] = OrderedDict()

    async def robot_parser(self, request: Request) -> RobotParser | None:
        site = urlparse_cached(request).netloc
        if site in self._answers and self._answers[site].expires_at < time.monotonic():
            del self._answers[site], self._parsers[site]
        parser = await super().robot_parser(request)
        if (answer := self._answers.get(site)) and answer.status >= 500:
            raise IgnoreRequest(f"HTTP {answer.status} for robots.txt")
        return parser

    async def _parse_robots(self, response: Response, netloc: str, *arguments: Any) -> None:
        self._note(netloc, response.status)
        await super()._parse_robots(response, netloc, *arguments)

    def _robots_error(self, exc: Exception, netloc: str) -> None:
        self._note(netloc, 0)
        super()._robots_error(exc, netloc)

    def _note(self, site: str, status: int) -> None:
        seconds = KEPT_SECONDS if 0 < status < 500 else ERROR_KEPT_SECONDS
        self._answers[site] = _Answer(status, time.monotonic() + seconds)
        if len(self._answers) > REMEMBERED_SITES:
            del self._parsers[self._answers.popitem(last=False)[0]]
