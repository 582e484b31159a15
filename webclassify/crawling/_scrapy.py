"""All that we need of Scrapy and that it does not make public. Scrapy's minor version is pinned for this module."""

import ssl
import time
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager
from typing import Any, Self

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies
from scrapy.exceptions import DownloadCancelledError, IgnoreRequest
from scrapy.http import Headers, Response
from scrapy.settings import BaseSettings
from scrapy.utils.httpobj import urlparse_cached
from scrapy.utils.ssl import _make_ssl_context

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.connector import GuardedConnector
from webclassify.crawling.network.heads import keep_bytes
from webclassify.crawling.network.tls import Contexts
from webclassify.page.urls import suffix_list

# Given the chunks of a reply, its request and its content type, it gives those that the body is to hold.
Divert = Callable[[AsyncIterator[bytes], Request, str], AsyncIterator[bytes]]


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

    def __init__(self, crawler: Crawler, rules: AddressRules, tls: Contexts, divert: Divert | None) -> None:
        super().__init__(crawler)
        self._tls, self._divert = tls, divert
        self._session._connector = GuardedConnector(
            rules, local_addr=self._bind_address, limit=self._pool_size_total, limit_per_host=self._pool_size_per_host
        )

    @asynccontextmanager
    async def _make_request(self, request: Request, timeout: float) -> AsyncIterator[Any]:
        address = urlparse_cached(request)
        if address.scheme == "https":  # Scrapy's method takes it before its first await
            self._ssl_context = self._tls.of(address.hostname or "")
        async with super()._make_request(request, timeout) as response:
            yield response

    async def _read_response(self, response: Any, request: Request) -> Response:
        response.chunks = response.content.iter_any()
        is_plain = response.status == 200 and response.headers.get("Content-Encoding", "identity") == "identity"
        if self._divert and request.meta.get("spool") and is_plain:
            response.chunks = self._divert(response.chunks, request, response.headers.get("Content-Type", ""))
        return await super()._read_response(response, request)

    @staticmethod
    def _iter_body_chunks(response: Any) -> Any:
        return response.chunks

    @staticmethod
    def _extract_headers(response: Any) -> Headers:
        """As they came: Scrapy's own fails on a header that is not UTF-8, such as a file name in GBK."""
        headers = Headers()
        for name, value in response.raw_headers:
            headers.appendlist(name, keep_bytes(value) if name.lower() == b"set-cookie" else value)
        return headers


def tls_context(settings: BaseSettings) -> ssl.SSLContext:
    return _make_ssl_context(settings)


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
