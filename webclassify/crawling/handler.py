"""Download directly, through the user's proxy, or with a browser, always under the address rules."""

import base64
import logging
import time
from contextlib import suppress
from typing import Self
from urllib.parse import quote, urljoin

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import (
    DownloadCancelledError,
    DownloadConnectionRefusedError,
    DownloadFailedError,
    DownloadTimeoutError,
)
from scrapy.http import HtmlResponse, Response
from scrapy.utils.httpobj import urlparse_cached

from webclassify.crawling._scrapy import AiohttpHandler, tls_context
from webclassify.crawling.access import Access
from webclassify.crawling.components import find
from webclassify.crawling.fetching import FileFetcher
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.browser import Browser, Errand
from webclassify.crawling.network.credentials import Keyring, is_public
from webclassify.crawling.network.tls import Contexts, too_old
from webclassify.crawling.outcomes import TryLater
from webclassify.page.controls import is_control
from webclassify.page.urls import url_key

logger = logging.getLogger("webclassify")

_DENIED_STAT = "webclassify/dropped/browser"
_ANYWHERE = ("0.0.0.0/0", "::/0")
_BROWSERS_OWN = ("accept", "accept-encoding", "referer")
_ISSUER_LIMITS = {"download_maxsize": 2**16, "download_timeout": 15}
_ISSUER_REDIRECTS = 2
_BROWSERS_TLS = {
    "ERR_CERT_": "TLS certificate not trusted",
    "ERR_SSL_VERSION_OR_CIPHER_MISMATCH": "TLS too old for the browser (turn render off)",
    "ERR_SSL_": "TLS handshake failed",
}


class GuardedDownloadHandler:
    """``request.meta["render"]`` asks for a browser, which is started on first use.

    ``request.meta["spool"]`` sends a large file to disk: see ``spooling``.
    """

    lazy = True

    def __init__(self, crawler: Crawler, access: Access | None) -> None:
        self._crawler, self._access = crawler, access
        self._rules = access.addresses if access else AddressRules(_ANYWHERE)
        self._tls = Contexts(
            lambda: tls_context(crawler.settings), crawler.settings.getlist("WEBCLASSIFY_OLD_TLS_HOSTS")
        )
        self._divert = files.spool.divert if (files := find(crawler, FileFetcher)) else None
        self._direct = AiohttpHandler(crawler, self._rules, self._tls, self._divert)
        self._proxied: AiohttpHandler | None = None
        self._browser = Browser(
            self._rules,
            verify=crawler.settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            denies=self._denies if access and access.rules.deny else None,
        )

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler, find(crawler, Access))

    async def download_request(self, request: Request) -> Response:
        host = urlparse_cached(request).hostname or ""
        if request.meta.get("render"):
            await self._rules.resolve(host)
            if response := await self._render(request):
                return response
        if request.meta.get("spool"):
            request.headers["Accept-Encoding"] = "identity"  # Scrapy unpacks in memory
        try:
            return await self._download(request)
        except DownloadConnectionRefusedError as error:
            handshake = error.__cause__ and error.__cause__.__cause__
            if fault := too_old(handshake):
                raise TryLater(f"{fault} (see WEBCLASSIFY_OLD_TLS_HOSTS)") from error
            if not await self._tls.complete(host, handshake, lambda url: self._issuer(url, request)):
                raise
        return await self._download(request)

    async def close(self) -> None:
        await self._browser.close()
        for handler in filter(None, (self._direct, self._proxied)):
            await handler.close()

    async def _download(self, request: Request) -> Response:
        request.meta["verbatim_url"] = True  # as it was linked: aiohttp would respell its escapes
        if not request.meta.get("proxy"):
            return await self._direct.download_request(request)
        await self._rules.resolve(urlparse_cached(request).hostname or "")
        # The user chose the proxy, wherever it is.
        self._proxied = self._proxied or AiohttpHandler(self._crawler, AddressRules(_ANYWHERE), self._tls, self._divert)
        return await self._proxied.download_request(request)

    async def _issuer(self, url: str, occasion: Request) -> bytes:
        """The certificate at ``url``, by the occasion's proxy and without its credentials. Empty on any failure."""
        headers = {name: occasion.headers.get(name) for name in ("User-Agent", "Proxy-Authorization")}
        meta = {**_ISSUER_LIMITS, "proxy": occasion.meta.get("proxy")}
        with suppress(Exception):  # the handshake's error is the one to report
            for _ in range(1 + _ISSUER_REDIRECTS):
                if is_control(url):
                    break
                response = await self._download(Request(url, headers=headers, meta=meta))
                if not (location := response.headers.get("Location")):
                    return response.body
                url = urljoin(url, location.decode())
        return b""

    def _denies(self, url: str) -> bool:
        """Of what a rendered page loads. A rule meant for links may keep its text away, so the user is told."""
        assert self._access
        if not self._access.rules.refusal(url, is_link=False) or url_key(url) in map(url_key, self._access.seeds):
            return False
        if not self._crawler.stats.get_value(_DENIED_STAT):
            logger.info("deny keeps the browser from loading %s, and perhaps more.", url.partition("?")[0])
        self._crawler.stats.inc_value(_DENIED_STAT)
        return True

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
            () if "redirect_urls" in request.meta else tuple(request.meta.get("presses", ())),  # a press led here
        )
        started = time.monotonic()
        try:
            shown = await self._browser.show(errand)
        except TimeoutError as error:
            raise DownloadTimeoutError(str(error)) from error
        except ConnectionError as error:
            if fault := next((fault for code, fault in _BROWSERS_TLS.items() if code in str(error)), None):
                raise TryLater(fault) from error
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
