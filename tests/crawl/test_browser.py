"""What the browser reports of a page that a firewall guards, and what it may load."""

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


def test_deny_holds_for_all_that_a_browser_loads_and_allow_for_none_of_it(site, make_site, crawls):
    needs_chromium()
    framed = make_site("127.0.0.2")
    script = """fetch('/ads/data'); fetch('/moved'); new Worker('/worker.js');
        new WebSocket(`ws://${location.host}/ads/socket`)"""
    loads = f'<script src="/ads/a.js"></script><script>{script}</script><iframe src="/ads/frame"></iframe>'
    site["/ads/"] = f'{loads}<script src="/needed.js"></script><iframe src="{framed.url()}"></iframe>'
    framed["/"] = f'{loads}<script src="/needed.js"></script>'
    for one in (site, framed):
        one["/moved"] = Reply(status=302, headers={"Location": "/ads/target"})
        one["/worker.js"] = Reply("fetch('/ads/work')", headers={"Content-Type": "text/javascript"})

    allowed = {"WEBCLASSIFY_ALLOWED_NETWORKS": "127.0.0.2"}
    site["/leaves"] = "<script>location = '/ads/page'</script>"
    seeds = f"{site.url('/ads/')},{site.url('/leaves')}"
    log = crawls.run(seeds=seeds, render="yes", deny="/ads/", allow="/news/", settings=allowed)

    assert [[path for path in one.fetched if "/ads/" in path] for one in (site, framed)] == [["/ads/"], []]
    assert all({"/needed.js", "/moved", "/worker.js"} <= set(one.fetched) for one in (site, framed))
    assert "ruled out by allow or deny (1)" in log
    assert log.count("deny keeps the browser from loading") == 1
