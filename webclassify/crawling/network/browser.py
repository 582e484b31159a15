"""Fetch a page with the system's Chromium, through Playwright."""

import asyncio
import os
import shutil
from collections.abc import Callable, Coroutine, Mapping
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from threading import Thread
from typing import Any, NamedTuple, TypeVar
from urllib.parse import unquote, urljoin, urlsplit

from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.credentials import Keyring
from webclassify.crawling.network.socks import SocksProxy
from webclassify.errors import UserError
from webclassify.page.controls import names_a_change

T = TypeVar("T")

SETTLE_SECONDS = 8
_QUIET_SECONDS = 0.5
_MOST_TABS = 8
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
_NOT_NEEDED = ("Image", "Media", "Font")
_PRESS = """control => {
    if (control.localName !== 'option') return control.click();
    control.selected = true;
    control.closest('select').dispatchEvent(new Event('change', {bubbles: true}));
}"""
_PASSED_ON = ("x-robots-tag", "retry-after")
_FINAL = (200, 404, 410)  # after any other status, a script is given time to load the page again
_MAX_LOADS = 5


def find_program() -> str | None:
    named = os.environ.get("WEBCLASSIFY_CHROMIUM")
    return next(filter(None, map(shutil.which, [named] if named else _PROGRAMS)), None)


def find_chromium() -> str:
    if not find_spec("playwright"):
        raise UserError("render needs webclassify's 'render' extra: pip install '.[render]' in its folder")
    if found := find_program():
        return found
    raise UserError("render needs Chromium, Chrome or Edge: install one, or give its path in WEBCLASSIFY_CHROMIUM")


@dataclass(frozen=True)
class Errand:
    url: str
    headers: Mapping[str, str]  # for every host
    keyring: Keyring
    jar: object  # errands that have cookies of their own share them only with those of the same jar
    proxy: str | None
    seconds: float
    presses: tuple[str, ...] = ()  # the XPaths of what is to be clicked, in turn


class Shown(NamedTuple):
    status: int
    headers: dict[str, str]
    body: bytes = b""


class Browser:
    """It has an event loop of its own, since the one that Twisted needs on Windows cannot start a process.

    ``denies`` is asked about each URL that a page loads, and is called in that loop's thread.
    """

    def __init__(self, rules: AddressRules, *, verify: bool, denies: Callable[[str], bool] | None = None) -> None:
        self._socks, self._verify, self._denies = SocksProxy(rules), verify, denies
        self._loop: asyncio.AbstractEventLoop | None = None
        self._starting, self._launching, self._opened = asyncio.Lock(), asyncio.Lock(), AsyncExitStack()
        self._playwright: Any = None
        self._chromium: Any = None
        self._contexts: dict[tuple[object, str | None], Any] = {}
        self._tabs: dict[object, tuple[Any, _Escort]] = {}  # left open, so that a list's next page takes one press

    async def show(self, errand: Errand) -> Shown | None:
        """None if the URL is a file's or a feed's. Raises ``TimeoutError`` or ``ConnectionError``.

        Where the page moves on to another URL, the browser stops and the reply is a redirect, which the caller follows
        as any other: with robots.txt, the budget and that host's own credentials.
        """
        async with self._starting:
            if not self._loop:
                find_chromium()
                await self._socks.open()
                self._loop = getattr(asyncio, "ProactorEventLoop", asyncio.SelectorEventLoop)()
                Thread(target=self._loop.run_forever, daemon=True).start()
        return await self._in_own_loop(self._show(errand))

    async def close(self) -> None:
        if self._loop:
            with suppress(Exception):  # Ctrl-C has reached the browser too
                await self._in_own_loop(self._opened.aclose())
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._socks.close()

    async def _in_own_loop(self, work: Coroutine[Any, Any, T]) -> T:
        assert self._loop
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(work, self._loop))

    async def _show(self, errand: Errand) -> Shown | None:
        from playwright import async_api

        page, escort = self._tabs.pop((errand.jar, errand.url, errand.presses[:-1]), (None, _Escort(errand)))
        try:
            async with AsyncExitStack() as closing:
                presses = errand.presses[-1:]
                if not page or page.is_closed():
                    page, escort = await (await self._context(errand)).new_page(), _Escort(errand)
                    presses = errand.presses
                closing.push_async_callback(page.close)
                if presses == errand.presses:
                    await escort.join(page)
                    await page.goto(errand.url, timeout=1000 * errand.seconds)
                    body = await _settled(page, escort)
                for path in presses:
                    if not escort.moved_to:
                        await escort.press(page, path)
                        body = await _settled(page, escort)
                if presses and not escort.moved_to:
                    self._tabs[errand.jar, errand.url, errand.presses] = page, escort
                    closing.pop_all()
                    if len(self._tabs) > _MOST_TABS:
                        await self._tabs.pop(next(iter(self._tabs)))[0].close()
        except async_api.Error as error:
            if "Download is starting" in error.message or "ERR_ABORTED" in error.message:
                return None
            if not escort.moved_to and "ERR_HTTP_RESPONSE_CODE_FAILURE" not in error.message:  # an error with no page
                raise (TimeoutError if isinstance(error, async_api.TimeoutError) else ConnectionError)(error) from error
            body = b""
        if escort.moved_to:
            return Shown(302, {"Location": escort.moved_to})
        if escort.is_data:
            return None
        return Shown(escort.status, escort.headers | {"Content-Type": "text/html; charset=utf-8"}, body)

    async def _context(self, errand: Errand) -> Any:
        from playwright.async_api import async_playwright

        # Each context costs memory, so only a host with cookies of its own gets one.
        has_cookies = errand.keyring.for_url(errand.url).cookies
        key = (errand.jar, urljoin(errand.url, "/")) if has_cookies else None, errand.proxy
        async with self._launching:
            self._playwright = self._playwright or await self._opened.enter_async_context(async_playwright())
            if not (self._chromium and self._chromium.is_connected()):
                options = {"executable_path": find_chromium(), "args": _FLAGS, "proxy": _proxy(self._socks.url)}
                self._chromium, self._contexts = await self._playwright.chromium.launch(**options), {}
                self._opened.push_async_callback(self._chromium.close)
                if self._denies:
                    await _hold_back(self._chromium, self._denies)
            if key not in self._contexts:
                self._contexts[key] = await self._chromium.new_context(
                    user_agent=errand.headers.get("User-Agent"),
                    ignore_https_errors=not self._verify,
                    accept_downloads=False,
                    proxy=errand.proxy and _proxy(errand.proxy),
                )
                if self._denies:  # no other interception sees a WebSocket
                    await self._contexts[key].route_web_socket(self._denies, lambda socket: socket.close())
        return self._contexts[key]


async def _hold_back(chromium: Any, denies: Callable[[str], bool]) -> None:
    """In the whole browser, as a page's own session sees no request of another site's frame or of a service worker."""
    from playwright.async_api import Error

    async def decide(paused: dict[str, Any]) -> None:
        which = {"requestId": paused["requestId"]}
        with suppress(Error):  # the page may have closed
            if denies(paused["request"]["url"]):
                await session.send("Fetch.failRequest", which | {"errorReason": "BlockedByClient"})
            else:
                await session.send("Fetch.continueRequest", which)

    session = await chromium.new_browser_cdp_session()
    session.on("Fetch.requestPaused", decide)
    await session.send("Fetch.enable")


async def _settled(page: Any, escort: "_Escort") -> bytes:
    """The page once it has stopped loading. A firewall answers 412 or 521 with a script that loads the page again."""
    from playwright import async_api

    for _ in range(_MAX_LOADS):
        escort.navigated.clear()
        status = escort.status
        with suppress(async_api.TimeoutError):  # a page that polls for ever is taken as it stands
            await page.wait_for_load_state("networkidle", timeout=1000 * SETTLE_SECONDS)
        try:
            markup: str = await page.content()
        except async_api.Error as error:
            if "navigating" not in error.message:
                raise
            continue
        if status not in _FINAL and "<script" in markup:
            with suppress(TimeoutError):
                await asyncio.wait_for(escort.navigated.wait(), SETTLE_SECONDS)
        if escort.moved_to or not escort.navigated.is_set() or status == escort.status == 200:
            return markup.encode(errors="replace")
    raise ConnectionError("the page keeps loading itself again")


def _proxy(url: str) -> dict[str, str]:
    """A proxy's URL as Playwright wants it: with the credentials apart."""
    parts = urlsplit(url)
    options = {"server": f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}", "bypass": "<-loopback>"}
    if parts.username:
        options |= {"username": unquote(parts.username), "password": unquote(parts.password or "")}
    return options


class _Escort:
    """Goes with the browser to one URL, and gives each request the credentials of its own host.

    Playwright's routes would not do: they see no redirect, and carry the headers that they add along it.
    """

    def __init__(self, errand: Errand) -> None:
        self.moved_to: str | None = None
        self.status, self.headers = 200, dict[str, str]()  # of the last navigation
        self.is_data = False  # such as a feed, which a browser would wrap in its own viewer
        self.navigated = asyncio.Event()
        self._errand = errand
        self._is_pressing, self._under_way = False, set[Any]()
        self._as_the_browser_spells_it: str | None = None

    async def join(self, page: Any) -> None:
        home = urljoin(self._errand.url, "/")
        cookies = self._errand.keyring.for_url(home).cookies  # a browser takes them from its jar only
        await page.context.add_cookies([{"name": name, "value": value, "url": home} for name, value in cookies.items()])
        self._session = await page.context.new_cdp_session(page)
        self._frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        self._session.on("Fetch.requestPaused", self._pass)
        await self._session.send("Fetch.enable")
        page.on("response", lambda reply: self._note(reply, page))
        page.on("request", self._track)
        page.on("requestfinished", lambda request: self._under_way.discard(request))
        page.on("requestfailed", lambda request: self._under_way.discard(request))
        page.on("domcontentloaded", lambda _: self.navigated.set())

    async def press(self, page: Any, path: str) -> None:
        """Click, and wait for the requests that follow. Playwright refuses any dialogue."""
        self._is_pressing = True
        await page.locator(f"xpath={path}").evaluate(_PRESS, timeout=1000 * SETTLE_SECONDS)
        quiet = 0
        for _ in range(int(10 * self._errand.seconds)):
            await asyncio.sleep(0.1)
            if (quiet := 0 if self._under_way else quiet + 1) >= 10 * _QUIET_SECONDS:
                break

    def _track(self, request: Any) -> None:
        if self._is_pressing:
            self._under_way.add(request)

    def _note(self, reply: Any, page: Any) -> None:
        if reply.request.is_navigation_request() and reply.frame == page.main_frame:
            self.status = reply.status
            self.is_data = reply.status == 200 and "html" not in reply.headers.get("content-type", "html").lower()
            self.headers = {name: value for name, value in reply.headers.items() if name in _PASSED_ON}

    async def _pass(self, paused: dict[str, Any]) -> None:
        from playwright.async_api import Error

        request, which = paused["request"], {"requestId": paused["requestId"]}
        with suppress(Error):  # the page may have closed
            is_harmful = self._is_pressing and names_a_change(request["url"], request.get("postData"))
            is_page = paused["resourceType"] == "Document" and paused["frameId"] == self._frame
            if is_page and not is_harmful and self._leaves(request):
                self.moved_to = self.moved_to or request["url"] + request.get("urlFragment", "")
                self.navigated.set()
            is_needless = self.moved_to or paused["resourceType"] in _NOT_NEEDED
            if is_harmful or is_needless or self._would_get_cookies(request["url"]):
                await self._session.send("Fetch.failRequest", which | {"errorReason": "BlockedByClient"})
                return
            sent = {name.title(): value for name, value in (request["headers"] | dict(self._errand.headers)).items()}
            sent |= self._errand.keyring.for_url(request["url"]).headers
            listed = [{"name": name, "value": value} for name, value in sent.items()]
            await self._session.send("Fetch.continueRequest", which | {"headers": listed})

    def _would_get_cookies(self, url: str) -> bool:
        """That are not meant for it: a browser's jar does not tell a machine's ports apart."""
        home, keyring = self._errand.url, self._errand.keyring
        is_neighbour = urlsplit(url).hostname == urlsplit(home).hostname
        return is_neighbour and keyring.for_url(url).cookies != keyring.for_url(home).cookies

    def _leaves(self, request: dict[str, Any]) -> bool:
        """A form that the page posts by itself, as some firewalls have it, cannot be followed as a redirect."""
        self._as_the_browser_spells_it = self._as_the_browser_spells_it or request["url"]
        return bool(request["url"] != self._as_the_browser_spells_it and request["method"] == "GET")
