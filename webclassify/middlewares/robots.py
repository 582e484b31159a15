"""robots.txt, with the rule for a server that cannot give it."""

import time
from typing import Any

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.robotstxt import RobotsTxtMiddleware
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.robotstxt import RobotParser
from scrapy.utils.httpobj import urlparse_cached

ASK_AGAIN_SECONDS = 60


class RobotsMiddleware(RobotsTxtMiddleware):
    """A server error for robots.txt forbids everything for the time being (RFC 9309). Scrapy would allow it all."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._unavailable: dict[str, tuple[int, float]] = {}  # the status, and when it came

    async def robot_parser(self, request: Request) -> RobotParser | None:
        site = urlparse_cached(request).netloc
        if site in self._unavailable and time.monotonic() - self._unavailable[site][1] > ASK_AGAIN_SECONDS:
            del self._unavailable[site], self._parsers[site]
        parser = await super().robot_parser(request)
        if site in self._unavailable:
            raise IgnoreRequest(f"HTTP {self._unavailable[site][0]} for robots.txt")
        return parser

    async def _parse_robots(self, response: Response, netloc: str, *arguments: Any) -> None:
        if response.status >= 500:
            self._unavailable[netloc] = response.status, time.monotonic()
        await super()._parse_robots(response, netloc, *arguments)
