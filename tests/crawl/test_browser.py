"""What the browser reports of a page that a firewall guards."""

import asyncio

from tests.support.servers import needs_chromium
from tests.support.site import Reply
from webclassify.crawling.network.addresses import AddressRules
from webclassify.crawling.network.browser import Browser, Errand
from webclassify.crawling.network.credentials import Keyring


def guarded(status, name, delay):
    script = f"<script>setTimeout(() => {{document.cookie = '{name}=1'; location.reload()}}, {delay})</script>"
    return lambda hit: "<p>the notice" if name in hit.headers.get("Cookie", "") else Reply(script, status)


def test_the_last_navigation_is_judged(site):
    needs_chromium()
    site["/at-once"], site["/later"] = guarded(412, "first", 0), guarded(521, "second", 900)
    site["/closed"], site["/blank"] = Reply("<p>closed", 403), Reply(status=503)

    async def show_all():
        browser = Browser(AddressRules(["127.0.0.1"]), verify=True)
        try:
            return [await browser.show(Errand(site.url(path), {}, Keyring(), None, None, 30)) for path in site.routes]
        finally:
            await browser.close()

    assert [(shown.status, b"the notice" in shown.body) for shown in asyncio.run(show_all())] == [
        (200, True),
        (200, True),
        (403, False),
        (503, False),
    ]
