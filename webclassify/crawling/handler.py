"""Download directly, through the user's proxy, or with a browser, always under the address rules."""

import asyncio
from typing import TYPE_CHECKING, Any, Self

from scrapy import Request
from scrapy.core.downloader.handlers._aiohttp import AiohttpDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Headers, Response
from scrapy.utils.httpobj import urlparse_cached

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.connector import GuardedConnector

if TYPE_CHECKING:
    from webclassify.crawling.rendering import Renderer

_ANYWHERE = ("0.0.0.0/0", "::/0")


class GuardedDownloadHandler:
    """aiohttp does the work, as it lets the rules be applied to the very address that is connected to.

    ``request.meta["render"]`` asks for a browser, which is started on first use.
    """

    lazy = True

    def __init__(self, crawler: Crawler, rules: AddressRules) -> None:
        self._crawler = crawler
        self._rules = rules
        self._direct = _Aiohttp(crawler, rules)
        self._proxied: _Aiohttp | None = None
        self._renderer: Renderer | None = None
        self._starting_browser = asyncio.Lock()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, getattr(crawler.spider, "address_rules", None) or AddressRules(_ANYWHERE))

    async def download_request(self, request: Request) -> Response:
        proxy, render = request.meta.get("proxy"), request.meta.get("render")
        if proxy or render:
            await self._rules.resolve(urlparse_cached(request).hostname or "")
        if render:
            return await (await self._browser()).download(request)
        request.meta["verbatim_url"] = True  # as it was linked: aiohttp would respell its escapes
        if not proxy:
            return await self._direct.download_request(request)
        # The user chose the proxy, wherever it is.
        self._proxied = self._proxied or _Aiohttp(self._crawler, AddressRules(_ANYWHERE))
        return await self._proxied.download_request(request)

    async def close(self) -> None:
        await self._direct.close()
        if self._proxied:
            await self._proxied.close()
        if self._renderer:
            await self._renderer.close()

    async def _browser(self) -> "Renderer":
        from webclassify.crawling.rendering import Renderer

        async with self._starting_browser:
            self._renderer = self._renderer or await Renderer.start(self._crawler, self._rules)
        return self._renderer


class _Aiohttp(AiohttpDownloadHandler):
    experimental = False  # Scrapy's version is pinned, and the tests cover this handler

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
