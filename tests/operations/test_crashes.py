"""Whatever stops a crawl, the same command finishes it whole."""

import random
import sqlite3
import time
from contextlib import closing
from dataclasses import replace

import pytest

from tests.support import servers
from tests.support.crawling import wait_until
from tests.support.site import STORIES, Reply, article, hub, listing, redirect

ROWS = "SELECT url, title, text, label, published_at FROM pages ORDER BY url"
ALL_TITLES = {story.title for story in STORIES}


@pytest.fixture
def slow_site(site):
    site.publish(STORIES)
    for story in STORIES:
        site[story.path] = Reply(article(story), delay=0.3)
    return site


def test_twenty_kills_give_the_rows_of_an_unbroken_run(site, crawls, tmp_path):
    pages, at_once, kills, chance = 150, 2, 20, random.Random(7)
    site["/"] = hub(["/0", "/1", "/2"])
    for number in range(pages):
        story = replace(STORIES[number % len(STORIES)], title=f"第{number}号消息")
        further = [f"/{child}" for child in range(3 * number + 3, min(3 * number + 6, pages))]
        site[f"/{number}"] = page = Reply(article(story, listing(further)), delay=0.02)
        if number % 5 == 0:
            site[f"/{number}"], site[f"/moved/{number}"] = redirect(f"/moved/{number}"), page
    command = {"seeds": site.url(), "topic": "体育", "keep": "all", "settings": {"CONCURRENT_REQUESTS": at_once}}
    crawls.run(**command)
    unbroken, requests = crawls.rows(ROWS), len(site.fetched)
    crawls.db = f"sqlite:///{tmp_path / 'killed.db'}"

    for kill in range(kills):
        enough = len(site.fetched) + chance.randint(1, 6)
        process = crawls.start(**command)
        # The first dies while it creates the schema.
        wait_until(lambda k=kill, n=enough: len(site.fetched) >= n if k else (tmp_path / "killed.db").exists())
        time.sleep(chance.uniform(0, 0.03))
        process.kill()
        crawls.wait(process, status=-9)
    crawls.run(**command)

    assert len(unbroken) == pages
    assert crawls.rows(ROWS) == unbroken
    assert len(site.fetched) - 2 * requests <= kills * at_once * 2  # a redirect is two requests


def test_postgresql_restart_stops_the_crawl_with_a_message(slow_site, crawls):
    with servers.running(servers.Postgres) as server:
        crawls.db = f"{server.url}/postgres"
        process = crawls.start(seeds=slow_site.url())
        wait_until(lambda: len(slow_site.fetched) > 5)
        server.stop()
        log = crawls.wait(process, status=1)
        server.start()
        crawls.run(seeds=slow_site.url())

        assert log.splitlines()[-1].startswith("Error: Cannot use the database")
        assert crawls.titles() == ALL_TITLES


def test_short_lock_is_waited_out_and_a_reader_blocks_nothing(slow_site, crawls, tmp_path):
    process = crawls.start(seeds=slow_site.url())
    wait_until(lambda: len(slow_site.fetched) > 2)

    with closing(sqlite3.connect(tmp_path / "result.db", timeout=30, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        time.sleep(1)
        other.rollback()
        other.executescript("BEGIN; SELECT * FROM pages;")
        crawls.wait(process)

    assert crawls.titles() == ALL_TITLES


def test_long_lock_stops_the_crawl_with_a_message(slow_site, crawls, tmp_path):
    process = crawls.start(seeds=slow_site.url(), db=crawls.db + "?timeout=0.5")
    wait_until(lambda: len(slow_site.fetched) > 2)

    with closing(sqlite3.connect(tmp_path / "result.db", timeout=30, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        log = crawls.wait(process, status=1)
    crawls.run(seeds=slow_site.url())

    assert log.splitlines()[-1].endswith("database is locked")
    assert crawls.titles() == ALL_TITLES


def test_full_disk_stops_the_crawl_with_a_message(site, crawls):
    room = 3_000_000
    site.publish(STORIES)
    site[STORIES[5].path] = Reply(article(STORIES[5], f"<!--{random.Random(1).randbytes(room).hex()}-->"), delay=1)

    log = crawls.run(seeds=site.url(), largest_file=room, status=1)
    stored_before = crawls.titles()
    crawls.run(seeds=site.url())

    assert log.splitlines()[-1].startswith("Error: Cannot use the database")
    assert set() < stored_before < ALL_TITLES
    assert crawls.titles() == ALL_TITLES
