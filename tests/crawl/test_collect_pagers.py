"""Scripted pagers, in real crawls of a loopback column."""

import json

import pytest

import webclassify
from tests.support.columns import Column, day, frame, rows, title
from tests.support.crawling import NO_DELAY
from tests.support.servers import needs_chromium
from tests.support.site import Reply
from tests.support.watching import NO_RETRY, sources
from webclassify.entities import Source
from webclassify.watch.preview import preview_column

PAGER = "function bar(at, all) { if (at < all) document.write('<a href=\"p' + (at + 1) + '\">下一页</a>') }"


@pytest.fixture
def column(site):
    column = Column(site).add(*range(1, 7))
    for page, path in enumerate(["/tzgg/", "/tzgg/p2", "/tzgg/p3"], 1):
        own = rows(numbers=[8 - 2 * page, 7 - 2 * page])
        site[path] = frame(f"<ul>{own}</ul><script>bar({page}, 3)</script>", '<script src="/bar.js"></script>', "")
    site["/bar.js"] = PAGER
    return column


def collect(crawls, column, **arguments):
    webclassify.crawl("collect", seeds=column.url, db=crawls.db, settings=NO_DELAY | NO_RETRY, **arguments)
    return len(crawls.rows("SELECT url FROM pages"))


def test_sites_own_script_is_fetched_once_and_draws_each_pager(crawls, site, column):
    assert (collect(crawls, column), site.fetched.count("/bar.js")) == (6, 1)
    assert preview_column(Source(column.url)).next_url == site.url("/tzgg/p2")


def test_script_that_is_down_is_reported_and_the_next_run_reads_on(crawls, site, column):
    site["/bar.js"] = Reply(status=503)
    assert (collect(crawls, column), "bar.js" in sources(crawls)[0].problem) == (2, True)

    site["/bar.js"] = PAGER
    assert (collect(crawls, column), sources(crawls)[0].problem) == (6, None)


def test_browser_presses_the_pager_once_for_each_page(crawls, site, column):
    needs_chromium()
    site["/tzgg/"] = frame(
        """<ul id=l></ul><p><b id=at></b>/3 <button onclick="to(+at.innerText + 1)">下一页</button></p><script>
        async function to(n) {
            if (n > 1) fetch('/news/delete?id=' + n).catch(() => {});
            const got = await (await fetch('/rows?key=' + btoa(n))).json();
            l.innerHTML = got.map(r => `<li><a href="/a/${r[0]}.html">${r[1]}</a>${r[2]}`).join('');
            at.innerText = n;
        } to(1)</script>""",
        side="",
    )
    for key, numbers in {"MQ==": [6, 5], "Mg==": [4, 3], "Mw==": [2, 1]}.items():
        site[f"/rows?key={key}"] = json.dumps([[n, title(n), str(day(n))] for n in numbers])

    assert (collect(crawls, column, render="yes"), sources(crawls)[0].problem) == (6, None)
    assert (site.fetched.count("/rows?key=Mg=="), any("delete" in path for path in site.fetched)) == (1, False)
