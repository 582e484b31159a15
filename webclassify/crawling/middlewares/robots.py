"""robots.txt, as RFC 9309 has it, for a crawl that runs for months over many sites."""

import asyncio
import re
import time
from collections import OrderedDict
from typing import NamedTuple, Self

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http.request import NO_CALLBACK
from scrapy.robotstxt import ProtegoRobotParser, RobotParser
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.misc import build_from_crawler, load_object

from webclassify.crawling.outcomes import Kind, NoAnswer, TooManyRedirects, TryLater, VisitError, cause_of
from webclassify.errors import Cause

KEPT_SECONDS, ERROR_KEPT_SECONDS = 24 * 3600, 60
REMEMBERED_SITES = 10_000

_AGENT_LINE = re.compile(rb"^(?:\xef\xbb\xbf)?[ \t]*user[- ]?agent[ \t]*:?[ \t]*\**([\w-]+)[^\r\n]*", re.I | re.M)


def robot_name(crawler: Crawler) -> str:
    return str(crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"])


class WholeTokenParser(ProtegoRobotParser):
    """Protego takes ``User-agent: Web`` to mean webclassify, and misses ``User-agent: webclassify/1.0``."""

    @classmethod
    def from_crawler(cls, crawler: Crawler, robotstxt_body: bytes) -> Self:
        ours = re.findall(rb"[\w-]+", robot_name(crawler).lower().encode())

        def respelt(line: re.Match[bytes]) -> bytes:
            return b"User-agent: " + (line[1] if line[1].lower() in ours else b"another-robot")

        return super().from_crawler(crawler, _AGENT_LINE.sub(respelt, robotstxt_body))


class _Answer(NamedTuple):
    rules: RobotParser | None
    trouble: VisitError | None  # why there is no telling what is allowed
    expires_at: float


class RobotsMiddleware:
    """No answer, a 429 or a server error forbids everything for the time being, and an answer holds for a day.

    Scrapy's own would allow it all, and keep every site's rules for good.
    """

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler
        self._name = robot_name(crawler)
        self._parser = load_object(crawler.settings["ROBOTSTXT_PARSER"])
        self._answers: OrderedDict[str, asyncio.Future[_Answer]] = OrderedDict()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("ROBOTSTXT_OBEY"):
            raise NotConfigured
        return cls(crawler)

    async def process_request(self, request: Request) -> None:
        if request.meta.get("dont_obey_robotstxt"):
            return
        answer = await self._answer_for(request)
        if answer.trouble:
            raise (TryLater if answer.trouble.kind is Kind.TRY_LATER else VisitError)(str(answer.trouble))
        if answer.rules and not answer.rules.allowed(request.url, self._name):
            self._crawler.stats.inc_value("robotstxt/forbidden")
            raise VisitError(Cause.ROBOTS)

    async def _answer_for(self, request: Request) -> _Answer:
        address = urlparse_cached(request)
        url = f"{address.scheme}://{address.netloc}/robots.txt"
        known = self._answers.get(url)
        if not known or (known.done() and known.result().expires_at < time.monotonic()):
            self._answers.pop(url, None)
            known = self._answers[url] = asyncio.ensure_future(self._ask(url, request))
            if len(self._answers) > REMEMBERED_SITES:
                self._answers.popitem(last=False)
        return known.result() if known.done() else await asyncio.shield(known)

    async def _ask(self, url: str, occasion: Request) -> _Answer:
        # By the way that the page would go: through its proxy, and with its source's credentials.
        meta = {"cookiejar": occasion.meta.get("cookiejar"), "dont_obey_robotstxt": True}
        request = Request(url, priority=1000, meta=meta, callback=NO_CALLBACK)
        try:
            response = await self._crawler.engine.download_async(request)
        except Exception as error:
            cause = cause_of(error)
            if isinstance(cause, TooManyRedirects):  # there is no such file, then
                return _Answer(None, None, time.monotonic() + KEPT_SECONDS)
            # Other causes would befall any page of the host.
            return _trouble(TryLater(f"{cause} for robots.txt") if isinstance(cause, NoAnswer) else cause)
        if response.status == 429 or response.status >= 500:
            return _trouble(TryLater(f"HTTP {response.status} for robots.txt"))
        rules = build_from_crawler(self._parser, self._crawler, response.body)
        await self._crawler.signals.send_catch_log_async(signals.robots_parsed, robotparser=rules, request=occasion)
        return _Answer(rules, None, time.monotonic() + KEPT_SECONDS)


def _trouble(cause: VisitError) -> _Answer:
    return _Answer(None, cause, time.monotonic() + ERROR_KEPT_SECONDS)
