"""Fetch a page with Chromium, through scrapy-playwright."""

import base64
from typing import Any, Self
from urllib.parse import quote

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import DownloadCancelledError, DownloadFailedError, DownloadTimeoutError
from scrapy.http import Response

from webclassify.network.addresses import AddressRules
from webclassify.network.browser import find_chromium, launch_options, proxy_options, settle
from webclassify.network.gate import Gate
from webclassify.page.urls import host_of

_NOT_NEEDED = ("image", "media", "font")


class Renderer:
    def __init__(self, handler: Any, gate: Gate, crawler: Crawler) -> None:
        self._handler = handler
        self._gate = gate
        self._settings = crawler.settings
        self._contexts: dict[str | None, str] = {}

    @classmethod
    async def start(cls, crawler: Crawler, rules: AddressRules) -> Self:
        find_chromium()
        from scrapy_playwright.handler import ScrapyPlaywrightDownloadHandler

        gate = await Gate(rules).open()
        handler = ScrapyPlaywrightDownloadHandler(crawler)
        handler.config.launch_options |= launch_options(gate.url)
        handler.abort_request = lambda request: request.resource_type in _NOT_NEEDED
        handler.process_request_headers = _headers_for
        await handler._maybe_launch_in_thread()  # it waits for the engine's start, which is past
        return cls(handler, gate, crawler)

    async def download(self, request: Request) -> Response:
        from playwright.async_api import Error, TimeoutError

        try:
            response: Response = await self._handler.download_request(self._for_playwright(request))
        except TimeoutError as error:
            raise DownloadTimeoutError(str(error)) from error
        except Error as error:
            raise DownloadFailedError(str(error)) from error
        if 0 < request.meta.get("download_maxsize", self._settings.getint("DOWNLOAD_MAXSIZE")) < len(response.body):
            raise DownloadCancelledError("larger than DOWNLOAD_MAXSIZE")
        return response.replace(request=request)

    async def close(self) -> None:
        await self._handler.close()
        self._gate.close()

    def _for_playwright(self, request: Request) -> Request:
        from scrapy_playwright.page import PageMethod

        proxy = _proxy_url(request)
        context = {
            "user_agent": self._settings["USER_AGENT"],
            "ignore_https_errors": not self._settings.getbool("DOWNLOAD_VERIFY_CERTIFICATES"),
            "proxy": proxy_options(proxy) if proxy else None,
        }
        copy = request.copy()
        copy.headers.pop("Proxy-Authorization", None)
        copy.meta.update(
            playwright=True,
            playwright_context=self._contexts.setdefault(proxy, f"context {len(self._contexts)}"),
            playwright_context_kwargs=context,
            playwright_page_goto_kwargs={"timeout": 1000 * request.meta.get("download_timeout", 30)},
            playwright_page_methods=[PageMethod(settle)],
        )
        return copy


async def _headers_for(*, playwright_request: Any, scrapy_request_data: dict[str, Any], **_: Any) -> dict[str, str]:
    """The source's headers and cookies go to its own host, the page's data requests too, and to no other."""
    own: dict[str, str] = await playwright_request.all_headers()
    if host_of(playwright_request.url) != host_of(scrapy_request_data["url"]):
        return own
    given = {name.lower(): value for name, value in scrapy_request_data["headers"].to_unicode_dict().items()}
    return own | {name: value for name, value in given.items() if name not in ("accept", "accept-encoding")}


def _proxy_url(request: Request) -> str | None:
    """With the credentials again, which Scrapy has moved into a header."""
    proxy: str | None = request.meta.get("proxy")
    if proxy and (header := request.headers.get("Proxy-Authorization")):
        user, _, password = base64.b64decode(header.split()[-1]).partition(b":")
        return proxy.replace("//", f"//{quote(user, safe='')}:{quote(password, safe='')}@", 1)
    return proxy
