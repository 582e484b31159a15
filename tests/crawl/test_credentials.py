"""Secrets go to their own host, and nowhere else."""

import json
from base64 import b64encode
from pathlib import Path

import pytest

from tests.support.columns import Column, frame, notice_page, rows, title
from tests.support.corpora import run
from tests.support.servers import needs_chromium
from tests.support.site import STORIES, article, hub, redirect
from webclassify.crawling.network.credentials import Credentials, Keyring
from webclassify.entities import Source
from webclassify.store.database import Database
from webclassify.store.sources import save_source
from webclassify.watch.preview import preview_column

BASIC = "Basic " + b64encode(b"li:p@ss-hush").decode()


def test_headers_of_the_settings_go_to_the_seeds_hosts_unless_they_are_harmless(site, make_site, crawls):
    other = make_site()  # the same machine, by another port
    site["/"], site["/away"] = hub([other.url("/a"), "/away", "/c"]), redirect(other.url("/b"))
    site["/c"], other["/a"], other["/b"] = map(article, STORIES[:3])
    headers = {"X-Token": "hush", "cookie": "sid=crumb", "Accept-Language": "tlh"}

    crawls.run(seeds=site.url(), settings={"DEFAULT_REQUEST_HEADERS": json.dumps(headers)})

    assert site.heard("hush") & site.heard("crumb") >= {"/", "/c"}
    assert (other.heard("hush"), other.heard("crumb")) == (set(), set())
    assert other.heard("tlh") >= {"/a", "/b"}


def test_what_was_given_for_https_never_travels_by_http():
    key = Credentials({"X-Key": "1"})
    keyring = Keyring.of([("https://a.example/x", key), ("http://b.example:80/", key)])

    got = [url for url in ("https://a.example:443/", "http://a.example/", "https://b.example/", "https://m.a.example/")
           if keyring.for_url(url) == key]  # fmt: skip

    assert got == ["https://a.example:443/", "https://b.example/"]


@pytest.mark.parametrize("spider", ["topic", "site", "collect"])
def test_password_in_a_seed_signs_in_and_is_not_kept_in_sight(site, crawls, spider):
    column = Column(site).add(1, 2, 3)
    seed = column.url.replace("//", "//li:p%40ss-hush@")

    log = crawls.run(spider, seeds=seed, crawl="named", max_pages=2)
    site.hits.clear()
    log += crawls.run(spider, crawl="named", max_pages=30)

    assert site.heard(BASIC) == {hit.path for hit in site.hits} >= {column.path, "/a/1.html"}
    stored = b"".join(path.read_bytes() for path in Path(crawls.db.removeprefix("sqlite:///")).parent.glob("*.db*"))
    assert "hush" not in log
    assert b"hush" not in stored
    assert BASIC.encode() not in stored


def test_mistyped_seed_is_refused_without_its_password(crawls):
    assert "hush" not in crawls.run(seeds="htp://li:hush@site.example/", status=1)


@pytest.mark.parametrize("render", [False, True])
def test_sources_secrets_reach_its_host_and_follow_no_redirect(site, make_site, crawls, render):
    if render:
        needs_chromium()
    other = make_site("127.0.0.2")
    column = Column(site).add(1, 2, 3)
    script = "<script>fetch('/data'); fetch('/bounce')</script>"
    neighbour = make_site()
    script += f'<script src="{neighbour.url("/n.js")}"></script>'
    site[column.path] = frame(f"<ul>{rows(numbers=[3, 2, 1])}</ul>{script}", side="")
    site["/bounce"], site["/a/1.html"], site["/a/2.html"] = (redirect(other.url(path)) for path in ("/x", "/1", "/2"))
    other["/robots.txt"], other["/1"] = "User-agent: *\nDisallow: /2", notice_page(title(1), column.notices[1])
    headers = {"Authorization": "Bearer hush", "X-Key": "hush2", "Cookie": "a=crumb1"}
    source = Source(column.url, render=render, headers=headers, cookies={"b": "crumb2"})
    with Database.open(crawls.db) as database, database.write() as connection:
        save_source(connection, source)

    crawls.run("collect", seeds=column.url)

    assert crawls.titles() == {title(1), title(3)}
    assert crawls.failures() == {site.url("/a/2.html"): "forbidden by robots.txt"}
    assert "/2" not in other.fetched
    assert (neighbour.heard("hush"), neighbour.heard("crumb")) == (set(), set())
    assert len(preview_column(source).rows) == 3
    assert (other.heard("hush"), other.heard("crumb")) == (set(), set())
    for secret in ("Bearer hush", "hush2", "crumb1", "crumb2"):
        assert site.heard(secret) >= {column.path, "/a/3.html"} | ({"/data"} if render else set())


def test_tasks_keep_the_passwords_of_their_urls_out_of_sight(site, crawls):
    column = Column(site).add(1, 2)
    url, db = column.url.replace("//", "//li:p%40ss-hush@"), ("--db", crawls.db)

    shown = run("task", "create", "栏目", "--source", url, "-s", "DOWNLOAD_DELAY=0", *db)
    shown += run("task", "create", "主题", "--spider", "topic", "-a", f"seeds={url}", "-a", "max_pages=1", *db)
    for name in ("栏目", "主题"):
        shown += run("task", "run", name, "--wait", *db)

    assert "hush" not in str(shown + run("source", "list", *db))
    assert site.fetched.count(column.path) == 2
    assert all(BASIC in str(hit.headers) for hit in site.hits)
