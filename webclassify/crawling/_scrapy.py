"""All that we need of Scrapy and that it does not make public. Scrapy's minor version is pinned for this module."""

import time
from collections.abc import Iterable
from typing import Any, Self

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.connector import GuardedConnector
from webclassify.page.urls import suffix_list


class Load:
    """How busy Scrapy's engine is, as a whole and with each host."""

    def __init__(self, crawler: Crawler) -> None:
        self._crawler = crawler

    @property
    def limit(self) -> int:
        return self._crawler.engine.downloader.total_concurrency

    @property
    def downloading(self) -> Iterable[Request]:
        return self._crawler.engine.downloader.active

    @property
    def pages(self) -> int:
        """Requests that are being downloaded, and replies that are not yet stored."""
        engine = self._crawler.engine
        return len(engine.downloader.active) + (len(engine.scraper.slot.active) if engine.scraper.slot else 0)

    def is_full(self, host: str, requests: int) -> bool:
        """Whether one more request would wait in the downloader, beside so many."""
        slot = self._crawler.engine.downloader.slots.get(host)
        return not slot or requests >= slot.concurrency or bool(slot.delay and requests > len(slot.transferring))

    def delay(self, host: str) -> float:
        slot = self._crawler.engine.downloader.slots.get(host)
        return slot.delay if slot else 0

    def wait(self, host: str) -> float:
        """For how long the downloader would hold a request back."""
        slot = self._crawler.engine.downloader.slots.get(host)
        return max(0, slot.lastseen + slot.delay - time.monotonic()) if slot else 0

    def wake(self) -> None:
        """Left alone, the engine would look for work again only after five seconds."""
        if slot := self._crawler.engine._slot:
            slot.nextcall.schedule()


class AiohttpHandler(AiohttpDownloadHandler):
    """aiohttp lets the address rules be applied to the very address that is connected to."""

    experimental = False

    def __init__(self, crawler: Crawler, rules: AddressRules) -> None:
        super().__init__(crawler)
        self._session._connector = GuardedConnector(
            rules, local_addr=self._bind_address, limit=self._pool_size_total, limit_per_host=self._pool_size_per_host
        )

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        """As they came: Scrapy's own fails on a header that is not UTF-8, such as a file name in GBK."""
        headers = Headers()
        for name, value in response.raw_headers:
            headers.appendlist(name, value)
        return headers


class CookiesMiddleware(cookies.CookiesMiddleware):
    """At the first cookie Scrapy would fetch the public suffix list: blocking, and past the proxy and address rules."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        cookies._split_domain = suffix_list()
        return super().from_crawler(crawler)


# Scrapy tells these two from other causes only in its message.


def is_too_large(error: BaseException) -> bool:
    return isinstance(error, DownloadCancelledError) or "DOWNLOAD_MAXSIZE" in str(error)


def is_redirect_loop(error: BaseException) -> bool:
    return isinstance(error, IgnoreRequest) and "max redirections" in str(error)
