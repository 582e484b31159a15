"""A topic crawl that is run again finds what is new, and what changed options now want."""

import gzip
import random
from dataclasses import replace
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import webclassify
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES, Reply, article, document, hub, listing, stories
from webclassify.find.feeds import read_feed
from webclassify.find.focus.rereading import KnownList, lists_to_read
from webclassify.page.model import UnreadablePageError

SPORT = stories("体育")
OTHERS = [story for story in STORIES if story.channel != "体育"]


@pytest.fixture
def run(site, crawls):
    def crawl(**arguments):
        site.hits.clear()
        given = {"seeds": site.url(), "topic": "体育", "db": crawls.db} | arguments
        return webclassify.crawl("topic", settings=NO_DELAY, **given)

    return crawl


class Portal:
    """Columns of ten rows a page, newest first. The first is on sport."""

    def __init__(self, site, columns, rows):
        self.site, self.columns, self._numbers = site, [[] for _ in range(columns)], count()
        site["/"] = hub({f"/c{column}/1": f"第{column}频道" for column in range(columns)})
        for column in range(columns):
            self.add(column, rows)

    def add(self, column, rows):
        added, site, listed = set(), self.site, self.columns[column]
        for _, number in zip(range(rows), self._numbers, strict=False):
            story = random.Random(number).choice(OTHERS if column else SPORT)
            site[path := f"/n/{number}.html"] = article(story)
            listed.insert(0, (path, story.title))
            added.add(site.url(path))
        for page, start in enumerate(range(0, len(listed), 10), 1):
            pager = f'<div><a href="/c{column}/{page + 1}">下一页</a></div>' * (start + 10 < len(listed))
            site[f"/c{column}/{page}"] = document("列表", listing(dict(listed[start : start + 10])) + pager)
        return added


def stored(crawls):
    return {row.url for row in crawls.rows()}


def test_news_goes_before_a_long_queue_even_if_it_has_run_over_to_the_next_page(site, crawls, db_url, run):
    crawls.db, portal = db_url, Portal(site, columns=8, rows=200)
    assert run(max_pages=40).queued > 10
    news = portal.add(0, 14)
    portal.add(1, 9)

    run(max_pages=40)

    assert news <= stored(crawls)


def test_breadth_first_finds_the_news_too(site, crawls, run):
    portal = Portal(site, columns=3, rows=30)
    run(max_pages=8, strategy="bfs")
    news = portal.add(0, 3)

    run(max_pages=15, strategy="bfs")

    assert news <= stored(crawls)


def test_small_budgets_still_get_to_the_end(site, crawls, run):
    Portal(site, columns=6, rows=12)

    for _ in range(6):
        run(max_pages=10)

    assert len(stored(crawls)) == 12


def test_list_that_was_missing_once_is_read_again_and_nothing_else_is(site, crawls, run):
    portal = Portal(site, columns=2, rows=12)
    run()
    site["/c0/1"] = Reply(status=404)
    run()
    news = portal.add(0, 1)

    run()

    assert news <= stored(crawls)
    assert sorted(site.fetched) == ["/", "/c0/1", "/c1/1", "/n/24.html"]


def sitemap(urls, kind="urlset", entry="url"):
    entries = "".join(f"<{entry}><loc>{url}</loc></{entry}>" for url in urls)
    return f'<?xml version="1.0"?><{kind} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{kind}>'


def rss(some):
    items = "".join(f"<item><title>{story.title}</title><link>{story.path}</link></item>" for story in some)
    return f'<?xml version="1.0" encoding="gbk"?><rss version="2.0"><channel>{items}</channel></rss>'.encode("gbk")


def test_articles_that_only_a_feed_or_a_sitemap_names_are_found(site, crawls, run):
    site.publish(SPORT)
    site["/"] = document("首页", "", '<link rel="alternate" type="application/rss+xml" href="/feed">')
    site["/robots.txt"] = f"Sitemap: {site.url('/index.xml')}"
    site["/index.xml"] = sitemap([site.url("/posts.xml.gz")], "sitemapindex", "sitemap")
    for known in (1, 2):
        site["/feed"] = Reply(rss(SPORT[:known]))
        site["/posts.xml.gz"] = Reply(gzip.compress(sitemap(site.url(s.path) for s in SPORT[-known:]).encode()))

        assert not run().failures
        assert stored(crawls) == {site.url(story.path) for story in SPORT[:known] + SPORT[-known:]}


def test_feed_gives_headlines_and_leaves_out_files_and_controls():
    hrefs = ["/a", "/b.pdf", "/post?action=delete&amp;id=1", "mailto:a@example.com"]
    entries = "".join(f'<entry><title>标题</title><link href="{href}"/></entry>' for href in hrefs)
    page = read_feed(f'<feed xmlns="http://www.w3.org/2005/Atom">{entries}</feed>'.encode(), "http://example.com/f")

    assert [(link.url, link.anchor) for link in page.links] == [("http://example.com/a", "标题")]
    assert read_feed(hub(["/a"]).encode(), "http://example.com/") is None
    with pytest.raises(UnreadablePageError):
        read_feed(b"\x1f\x8b\x08 broken", "http://example.com/")


def test_wider_options_bring_back_only_the_pages_that_they_concern(site, crawls, db_url, run, tmp_path, monkeypatch):
    monkeypatch.setenv("WEBCLASSIFY_FILES", str(tmp_path / "files"))
    crawls.db = db_url
    early, late, other = replace(SPORT[0], date="2024-01-05"), replace(SPORT[1], date="2025-01-05"), OTHERS[0]
    site.publish([early, late, replace(other, date="2025-01-05")])
    site[late.path] = article(replace(late, paragraphs=(*late.paragraphs, '<a href="/f.txt">名单.txt</a>')))
    site["/f.txt"] = Reply("名单", headers={"Content-Type": "text/plain"})
    run(since="2024-06-01")

    for options, fetched in [
        ({"since": "2024-07-01"}, []),
        ({}, [early.path]),
        ({"media": "attachments"}, [late.path, "/f.txt"]),
        ({"keep": "all"}, [other.path]),
        ({"keep": "all"}, []),
    ]:
        run(**options)
        assert sorted(site.fetched) == sorted(["/", *fetched])
    assert (len(stored(crawls)), len(crawls.rows("SELECT * FROM attachments"))) == (3, 1)


@given(st.lists(st.floats(0, 50), min_size=1, max_size=30), st.integers(4, 40))
@settings(max_examples=25)
def test_best_list_is_read_in_every_round_and_each_other_in_its_turn(credits, budget):
    lists = {key: KnownList(key, timedelta(1), credit, 0, 1) for key, credit in enumerate(credits)}
    never_read = set(lists)
    for _ in range(700):
        chosen = {known.key for known in lists_to_read(list(lists.values()), budget, queued=1000)}
        assert len(chosen) <= budget * 2 / 3
        assert max(credits) < 1 or max(lists.values(), key=lambda known: known.worth).key in chosen
        if not (never_read := never_read - chosen):
            break
        lists = {key: old._replace(age=timedelta(1) + old.age * (key not in chosen)) for key, old in lists.items()}
    assert not never_read
