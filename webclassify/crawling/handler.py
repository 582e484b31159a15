"""Download directly, through the user's proxy, or with a browser, always under the address rules."""

import base64
import time
from typing import Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError, DownloadTimeoutError
from scrapy.http import HtmlResponse, Response
from scrapy.utils.httpobj import urlparse_cached

from webclassify.crawling._scrapy import AiohttpHandler
from webclassify.crawling.access import Access
from webclassify.crawling.components import find
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.browser import Browser, Errand
from webclassify.crawling.network.credentials import Keyring, is_public

_ANYWHERE = ("0.0.0.0/0", "::/0")
_BROWSERS_OWN = ("accept", "accept-encoding", "referer")


class GuardedDownloadHandler:
    """``request.meta["render"]`` asks for a browser, which is started on first use."""

    lazy = True

    def __init__(self, crawler: Crawler, access: Access | None) -> None:
        self._crawler, self._access = crawler, access
        self._rules = access.addresses if access else AddressRules(_ANYWHERE)
        self._direct = AiohttpHandler(crawler, self._rules)
        self._proxied: AiohttpHandler | None = None
        self._browser = Browser(self._rules, verify=crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"))

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, find(crawler, Access))

    async def download_request(self, request: Request) -> Response:
        proxy, render = request.meta.get("proxy"), request.meta.get("render")
        if proxy or render:
            await self._rules.resolve(urlparse_cached(request).hostname or "")
        if render and (response := await self._render(request)):
            return response
        request.meta["verbatim_url"] = True  # as it was linked: aiohttp would respell its escapes
        if not proxy:
            return await self._direct.download_request(request)
        # The user chose the proxy, wherever it is.
        self._proxied = self._proxied or AiohttpHandler(self._crawler, AddressRules(_ANYWHERE))
        return await self._proxied.download_request(request)

    async def close(self) -> None:
        await self._browser.close()
        for handler in filter(None, (self._direct, self._proxied)):
            await handler.close()

    async def _render(self, request: Request) -> Response | None:
        """None for a file, which needs no browser."""
        given = [(str(name), value) for name, value in request.headers.to_unicode_dict().items()]
        errand = Errand(
            request.url,
            {name.title(): value for name, value in given if is_public(name) and name.lower() not in _BROWSERS_OWN},
            self._access.keyring_for(request) if self._access else Keyring(),
            request.meta.get("cookiejar"),
            _proxy_url(request),
            request.meta.get("download_timeout", 30),
        )
        started = time.monotonic()
        try:
            shown = await self._browser.show(errand)
        except TimeoutError as error:
            raise DownloadTimeoutError(str(error)) from error
        except ConnectionError as error:
            raise DownloadFailedError(str(error)) from error
        if not shown:
            return None
        request.meta["download_latency"] = time.monotonic() - started
        if (
            0
            < request.meta.get("download_maxsize", self._crawler.settings.getint("DOWNLOAD_MAXSIZE"))
            < len(shown.body)
        ):
            raise DownloadCancelledError
        return HtmlResponse(request.url, status=shown.status, headers=shown.headers, body=shown.body, request=request)


def _proxy_url(request: Request) -> str | None:
    """With the credentials again, which Scrapy has moved into a header."""
    proxy: str | None = request.meta.get("proxy")
    if proxy and (header := request.headers.get("Proxy-Authorization")):
        user, _, password = base64.b64decode(header.split()[-1]).partition(b":")
        return proxy.replace("//", f"//{quote(user, safe='')}:{quote(password, safe='')}@", 1)
    return proxy
