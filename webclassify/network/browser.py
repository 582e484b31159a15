"""How the system's Chromium is found, started and told that a page is ready."""

import os
import shutil
from contextlib import suppress
from importlib.util import find_spec
from typing import Any
from urllib.parse import unquote, urlsplit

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


async def settle(page: Any) -> None:
    """Wait for the page's scripts to fetch their data. A page that polls for ever is taken as it stands."""
    from playwright.async_api import TimeoutError as StillBusy

    with suppress(StillBusy):
        await page.wait_for_load_state("networkidle", timeout=1000 * SETTLE_SECONDS)
