import os
import signal

import pytest

from tests.support.bookshop import bookshop, framed
from tests.support.columns import Column
from tests.support.crawling import wait_until
from tests.support.site import Reply, redirect

FAMILIES = "SELECT COUNT(*) FROM records GROUP BY template ORDER BY 1 DESC"


@pytest.fixture
def shop(site):
    site.routes.update(bookshop())
    return site


def test_site_is_fetched_once_learned_and_summed_up(shop, make_site, crawls, db_url):
    crawls.db = db_url
    other = make_site("127.0.0.2")
    shop["/"] = framed("首页", f'<a href="{other.url()}">友站</a><a href="/go">特价</a><a href="/gone">旧页</a>')
    shop["/go"], shop["/sale/"] = redirect("/sale/"), framed("特价", "<h5>本周没有特价图书</h5>")

    log = crawls.run("site", seeds=shop.url(), crawl="shop", settings={"WEBCLASSIFY_ALLOWED_NETWORKS": "127.0.0.2"})

    assert sorted(shop.fetched) == sorted([*shop.routes, "/gone"])
    assert other.hits == []
    assert crawls.rows(FAMILIES) == [(15,), (4,), (3,)]
    assert crawls.rows("SELECT parent_url FROM site_pages WHERE url LIKE '%/sale/'") == [(shop.url(),)]
    assert "Learned the site: pages 25" in log
    assert "Watched:" not in log
    assert "webclassify site table 1 --crawl shop --db" in log


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_stopped_crawl_resumes_and_learns_from_all_its_pages(shop, crawls, stop, status):
    shop.routes.update({path: Reply(page, delay=0.1) for path, page in shop.routes.items()})
    command = {"seeds": shop.url(), "settings": {"CONCURRENT_REQUESTS": 2}}
    process = crawls.start("site", **command)
    wait_until(lambda: len(shop.fetched) >= 6)
    os.kill(process.pid, stop)
    crawls.wait(process, status)
    assert crawls.rows(FAMILIES) == []

    crawls.run("site", **command)

    assert crawls.rows(FAMILIES) == [(15,), (4,), (3,)]
    assert crawls.rows("SELECT url FROM site_pages WHERE parent_url IS NULL") == [(shop.url(),)]


def test_second_run_adds_to_the_first_and_leaves_one_record_for_each_page(shop, crawls):
    assert "Learned the site: pages 12," in crawls.run("site", seeds=shop.url(), max_pages=12)

    crawls.run("site", seeds=shop.url())

    assert crawls.rows(FAMILIES) == [(15,), (4,), (3,)]


def test_watched_notices_are_left_alone_counted_apart_and_still_learned_from(site, crawls, db_url):
    crawls.db, column = db_url, Column(site).add(1, 2, 3)
    crawls.run("collect", seeds=column.url)

    log = crawls.run("site", seeds=column.url)

    assert "kept 0" in log
    assert "Watched:  3 more were left as collect stored them" in log
    assert crawls.rows("SELECT COUNT(*) FROM site_pages WHERE url LIKE '%/a/_.html'") == [(3,)]
    assert crawls.rows("SELECT COUNT(*) FROM records WHERE template LIKE '%/a/*.html'") == [(3,)]
