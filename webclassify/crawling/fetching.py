"""Fetch one page outside a crawl, under the crawler's name, limits and address rules."""

import asyncio
from collections.abc import Mapping
from contextlib import closing
from typing import Any
from urllib.parse import urljoin, urlsplit

import aiohttp
from w3lib.url import safe_url_string

from webclassify import settings
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.browser import Escort, find_chromium, launch_options, proxy_options, settle
from webclassify.crawling.network.connector import GuardedConnector
from webclassify.crawling.network.credentials import Credentials, Keyring
from webclassify.crawling.network.socks import SocksProxy
from webclassify.crawling.seeds import checked_url
from webclassify.errors import Cause, UserError
from webclassify.page.urls import split_login
from webclassify.store.documents import Body

_OWN_HEADERS = {"User-Agent": settings.USER_AGENT, **settings.DEFAULT_REQUEST_HEADERS}
_REDIRECTS = (301, 302, 303, 307, 308)


def fetch(
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    proxy: str | None = None,
    render: bool = False,
    seed: str | None = None,
    body: str | None = None,
) -> Body:
    """``url`` counts as a seed. For a link found on a page, name that page's URL as the ``seed``.

    With a ``body``, the request is a POST.
    """
    url, login = split_login(checked_url(url.strip()))
    seeds = [seed or url] if settings.WEBCLASSIFY_TRUST_SEEDS else []
    rules = AddressRules(settings.WEBCLASSIFY_ALLOWED_NETWORKS, seeds)
    sent = Keyring().plus(url, Credentials.of({**(headers or {}), **({"Authorization": login} if login else {})}))
    try:
        return asyncio.run(_fetch(url, sent, proxy, rules, render, body))
    except TimeoutError:
        raise UserError(f"Cannot fetch {url}: {Cause.TIMED_OUT}.") from None
    except aiohttp.ClientSSLError as error:
        raise UserError(f"Cannot fetch {url}: {error}.") from None
    except aiohttp.ClientConnectorError as error:
        cause = Cause.HOST_NOT_FOUND if isinstance(error, aiohttp.ClientConnectorDNSError) else Cause.CONNECTION_REFUSED
        raise UserError(f"Cannot fetch {url}: {cause}.") from None
    except aiohttp.InvalidURL:  # its message would show a proxy's password
        raise UserError(f"Cannot fetch {url}: a redirect or the proxy has a malformed address.") from None
    except (aiohttp.ClientError, UserError, ValueError) as error:
        raise UserError(f"Cannot fetch {url}: {error}.") from None


async def _fetch(
    url: str, keyring: Keyring, proxy: str | None, rules: AddressRules, render: bool, posted: str | None
) -> Body:
    status, body = await (
        _render(url, keyring, proxy, rules) if render else _download(url, keyring, proxy, rules, posted)
    )
    if status >= 300:
        raise UserError(f"HTTP {status}")
    if len(body.data) > settings.DOWNLOAD_MAXSIZE:
        raise UserError("reply too large")
    return body


async def _download(
    url: str, keyring: Keyring, proxy: str | None, rules: AddressRules, posted: str | None
) -> tuple[int, Body]:
    """Redirects are followed one by one, so that each is checked and the given headers stay with their host."""
    timeout = aiohttp.ClientTimeout(total=settings.DOWNLOAD_TIMEOUT)
    async with aiohttp.ClientSession(connector=None if proxy else GuardedConnector(rules), timeout=timeout) as session:
        for _ in range(settings.REDIRECT_MAX_TIMES + 1):
            if proxy:
                await rules.resolve(urlsplit(url).hostname or "")
            sent = _OWN_HEADERS | keyring.for_url(url).as_headers()
            method = "GET" if posted is None else "POST"
            async with session.request(
                method, url, data=posted, headers=sent, proxy=proxy, allow_redirects=False
            ) as reply:
                if reply.status not in _REDIRECTS or "Location" not in reply.headers:
                    data = bytearray()
                    while len(data) <= settings.DOWNLOAD_MAXSIZE and (chunk := await reply.content.read(2**16)):
                        data += chunk
                    return reply.status, Body(url, reply.headers.get("Content-Type", ""), bytes(data))
                url = safe_url_string(urljoin(url, reply.headers["Location"]))
                posted = posted if reply.status in (307, 308) else None
    raise UserError(Cause.TOO_MANY_REDIRECTS)


async def _render(url: str, keyring: Keyring, proxy: str | None, rules: AddressRules) -> tuple[int, Body]:
    find_chromium()
    from playwright.async_api import Error, async_playwright

    with closing(await SocksProxy(rules).open()) as gate:
        async with async_playwright() as playwright:
            try:
                browser = await playwright.chromium.launch(**launch_options(gate.url))
                options: dict[str, Any] = {"proxy": proxy_options(proxy)} if proxy else {}
                context = await browser.new_context(user_agent=settings.USER_AGENT, **options)
                for _ in range(settings.REDIRECT_MAX_TIMES + 1):
                    await rules.resolve(urlsplit(url).hostname or "")
                    page, escort = await context.new_page(), Escort(url, {}, keyring)
                    await escort.join(page)
                    try:
                        reply = await page.goto(url, timeout=1000 * settings.DOWNLOAD_TIMEOUT)
                        await settle(page)
                        body = Body(page.url, "text/html; charset=utf-8", (await page.content()).encode())
                    except Error:
                        if not escort.moved_to:
                            raise
                    if not escort.moved_to:
                        return reply.status if reply else 200, body
                    url = escort.moved_to
            except Error as error:
                raise UserError(error.message.splitlines()[0]) from None
    raise UserError(Cause.TOO_MANY_REDIRECTS)
