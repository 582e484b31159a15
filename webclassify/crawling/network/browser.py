"""How the system's Chromium is found, started, held to one page, and told that the page is ready."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, urlsplit

from webclassify.crawling.network.credentials import Keyring
from webclassify.errors import UserError

SETTLE_SECONDS = 8
_PROGRAMS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    r"C:\Program Files (x86)\Microsoft\Edge\Application\msedge.exe",
)
_FLAGS = ["--disable-quic", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"]  # UDP would pass the proxy


def find_chromium() -> str:
    if not find_spec("scrapy_playwright"):
        raise UserError("render needs webclassify's 'render' extra: pip install '.[render]' in its folder")
    named = os.environ.get("WEBCLASSIFY_CHROMIUM")
    if found := next(filter(None, map(shutil.which, [named] if named else _PROGRAMS)), None):
        return found
    raise UserError("render needs Chromium, Chrome or Edge: install one, or give its path in WEBCLASSIFY_CHROMIUM")


def launch_options(gate_url: str) -> dict[str, Any]:
    return {"executable_path": find_chromium(), "args": _FLAGS, "proxy": {"server": gate_url, "bypass": "<-loopback>"}}


def proxy_options(url: str) -> dict[str, str]:
    """A proxy's URL as Playwright wants it: with the credentials apart."""
    parts = urlsplit(url)
    options = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "bypass": "<-loopback>"}
    if parts.username:
        options |= {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return options


class Escort:
    """Goes with a browser to one URL, and gives each request the credentials of its own host.

    Playwright's routes would not do: they see no redirect, and carry the headers that they add along it.
    Where the page moves on to another URL, the browser is stopped and ``moved_to`` says where. The caller follows that
    as any redirect, with robots.txt and the rest.
    """

    def __init__(self, url: str, headers: Mapping[str, str], keyring: Keyring) -> None:
        self.moved_to: str | None = None
        self._url, self._headers, self._keyring = url, headers, keyring
        self._as_the_browser_spells_it: str | None = None

    async def join(self, page: Any, *_: object) -> None:
        # A browser takes cookies from its jar only.
        cookies = self._keyring.for_url(self._url).cookies
        home = urlsplit(self._url)._replace(path="/", query="", fragment="").geturl()
        await page.context.add_cookies([{"name": name, "value": value, "url": home} for name, value in cookies.items()])
        self._session = await page.context.new_cdp_session(page)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._pass)
        await self._session.send("Fetch.enable")

    async def _pass(self, paused: dict[str, Any]) -> None:
        from playwright.async_api import Error

        request, which = paused["request"], {"requestId": paused["requestId"]}
        with suppress(Error):  # the page may have closed
            if paused["resourceType"] == "Document" and paused["frameId"] == self._frame and self._leaves(request):
                self.moved_to = self.moved_to or request["url"] + request.get("urlFragment", "")
                await self._session.send("Fetch.failRequest", which | {"errorReason": "BlockedByClient"})
                return
            sent = {name.title(): value for name, value in (request["headers"] | dict(self._headers)).items()}
            sent |= self._keyring.for_url(request["url"]).headers
            listed = [{"name": name, "value": value} for name, value in sent.items()]
            await self._session.send("Fetch.continueRequest", which | {"headers": listed})

    def _leaves(self, request: dict[str, Any]) -> bool:
        """A form that the page posts by itself, as some firewalls have it, cannot be followed as a redirect."""
        self._as_the_browser_spells_it = self._as_the_browser_spells_it or request["url"]
        return bool(request["url"] != self._as_the_browser_spells_it and request["method"] == "GET")


async def settle(page: Any) -> None:
    """Wait for the page's scripts to fetch their data. A page that polls for ever is taken as it stands."""
    from playwright.async_api import TimeoutError as StillBusy

    with suppress(StillBusy):
        await page.wait_for_load_state("networkidle", timeout=1000 * SETTLE_SECONDS)
