"""Fetch a page with Chromium, through scrapy-playwright."""

import base64
from typing import Any, Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError, DownloadTimeoutError
from scrapy.http import Response

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.browser import Escort, find_chromium, launch_options, proxy_options, settle
from webclassify.crawling.network.credentials import Keyring, is_public
from webclassify.crawling.network.socks import SocksProxy

_NOT_NEEDED = ("image", "media", "font")
_OWN_HEADERS = ("accept", "accept-encoding", "referer")  # the browser knows better


class Renderer:
    def __init__(self, handler: Any, gate: SocksProxy, crawler: Crawler) -> None:
        self._handler = handler
        self._gate = gate
        self._settings = crawler.settings
        self._contexts: dict[tuple[object, str | None], str] = {}

    @classmethod
    async def start(cls, crawler: Crawler, rules: AddressRules) -> Self:
        find_chromium()
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        gate = await SocksProxy(rules).open()
        handler = ScrapyPlaywrightDownloadHandler(crawler)
        handler.config.launch_options |= launch_options(gate.url)
        handler.abort_request = lambda request: request.resource_type in _NOT_NEEDED
        handler.process_request_headers = None  # the escort's job
        await handler._maybe_launch_in_thread()  # it waits for the engine's start, which is past
        return cls(handler, gate, crawler)

    async def download(self, request: Request) -> Response:
        from playwright.async_api import Error, TimeoutError

        given = [(str(name), value) for name, value in request.headers.to_unicode_dict().items()]
        headers = {name.title(): value for name, value in given if is_public(name) and name.lower() not in _OWN_HEADERS}
        escort = Escort(request.url, headers, request.meta.get("keyring") or Keyring())
        try:
            response: Response = await self._handler.download_request(self._for_playwright(request, escort))
        except TimeoutError as error:
            raise DownloadTimeoutError(str(error)) from error
        except Error as error:
            if not escort.moved_to:
                raise DownloadFailedError(str(error)) from error
        if escort.moved_to:
            return Response(request.url, status=302, headers={"Location": escort.moved_to}, request=request)
        if 0 < request.meta.get("download_maxsize", self._settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
            raise DownloadCancelledError("larger than DOWNLOAD_MAXSIZE")
        return response.replace(request=request)

    async def close(self) -> None:
        await self._handler.close()
        self._gate.close()

    def _for_playwright(self, request: Request, escort: Escort) -> Request:
        from scrapy_playwright.page import PageMethod

        proxy = _proxy_url(request)
        context = {
            "user_agent": self._settings["USER_AGENT"],
            "ignore_https_errors": not self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            "proxy": proxy_options(proxy) if proxy else None,
        }
        # A source with cookies of its own gets a jar of its own. The rest share one, as each costs memory.
        has_cookies = (request.meta.get("keyring") or Keyring()).for_url(request.url).cookies
        jar = request.meta.get("cookiejar") if has_cookies else None, proxy
        copy = request.copy()
        copy.headers.pop("Proxy-Authorization", None)
        copy.meta.update(
            playwright=True,
            playwright_context=self._contexts.setdefault(jar, f"context {len(self._contexts)}"),
            playwright_page_init_callback=escort.join,
            playwright_context_kwargs=context,
            playwright_page_goto_kwargs={"timeout": 1000 * request.meta.get("download_timeout", 30)},
            playwright_page_methods=[PageMethod(settle)],
        )
        return copy


def _proxy_url(request: Request) -> str | None:
    """With the credentials again, which Scrapy has moved into a header."""
    proxy: str | None = request.meta.get("proxy")
    if proxy and (header := request.headers.get("Proxy-Authorization")):
        user, _, password = base64.b64decode(header.split()[-1]).partition(b":")
        return proxy.replace("//", f"//{quote(user, safe='')}:{quote(password, safe='')}@", 1)
    return proxy
