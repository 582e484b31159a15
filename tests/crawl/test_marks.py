"""Marks on a crawl's pages, with real crawls."""

import json
import threading
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from typer.testing import CliRunner

from tests.support.crawling import ONE_AT_A_TIME, wait_until
from tests.support.markets import APPLES, COMPUTERS, PEARS, TOPIC, open_market
from tests.support.site import Reply, article, hub
from webclassify.actions.results.deleting import carry_out, plan_deletion, plan_pruning
from webclassify.actions.results.search import parse_filters, search
from webclassify.cli import build_app
from webclassify.errors import UserError
from webclassify.find import marks
from webclassify.find.topics import show_topic_of_crawl
from webclassify.store.database import Database


def results(database):
    return {urlsplit(hit.page["url"]).path for hit in search(database, "", parse_filters(crawl="c"), limit=100).hits}


def paths(*kinds):
    return {story.path for stories in kinds for story in stories}


def mark(database, site, answers):
    moved = marks.mark_pages(database, "c", {site.url(story.path): answer for story, answer in answers})
    return moved + marks.judge_again(database, "c")


@pytest.fixture
def market(site, crawls, sqlite_url):
    """The database of a crawl for 苹果 that has kept the computers too, and missed the pears."""
    open_market(site)
    crawls.run(crawl="c", seeds=site.url(), **TOPIC)
    with Database.open(sqlite_url) as database:
        yield database


@pytest.fixture(params=["sqlite", "postgres", "mysql"])
def db_url(request):
    return request.getfixturevalue(f"{request.param}_url")


def test_marks_move_the_pages_like_them_lose_nothing_and_can_be_undone(site, crawls, database, db_url):
    open_market(site)
    crawls.db = db_url
    crawls.run(crawl="c", seeds=site.url(), **TOPIC)
    assert results(database) == paths(APPLES, COMPUTERS)
    answers = [(COMPUTERS[0], False), (COMPUTERS[1], False), (PEARS[0], True), (PEARS[1], True)]

    assert mark(database, site, answers) == {"set aside": 4, "returning": 4}

    assert results(database) == paths(APPLES)
    assert {urlsplit(row.url).path for row in crawls.rows()} == paths(APPLES, COMPUTERS)
    assert "marks" in {term["from"] for term in show_topic_of_crawl(database, "c")}

    assert mark(database, site, [(story, None) for story, _ in answers]) == {"kept": 4, "discarded": 4}

    assert results(database) == paths(APPLES, COMPUTERS)
    assert crawls.rows("SELECT url FROM frontier WHERE state != 'done' AND outcome IS NOT NULL") == []


def test_later_run_fetches_first_what_now_fits_and_judges_new_pages_by_the_marks(site, crawls, market):
    mark(market, site, [(COMPUTERS[0], False), (COMPUTERS[1], False), (PEARS[0], True), (PEARS[1], True)])
    news = [replace(story, path=f"/later{story.path}") for story in (COMPUTERS[2], PEARS[2])]
    open_market(site, news)
    site[PEARS[3].path] = Reply(status=404)
    site.hits.clear()

    crawls.run(crawl="c", settings=ONE_AT_A_TIME)

    assert set(site.fetched[:4]) == {story.path for story in PEARS}
    assert news[0].path in site.fetched
    assert results(market) == paths(APPLES, PEARS[:3], news[1:])
    review = marks.review(market, "c")
    assert (review.returning, review.not_returned, len(review.marked)) == (0, 1, 4)


def test_marked_page_obeys_its_mark_when_all_is_kept_and_it_is_fetched_again(site, crawls, market):
    mark(market, site, [(APPLES[0], False)])

    crawls.run(crawl="c", keep="all")
    mark(market, site, [(COMPUTERS[0], False), (COMPUTERS[1], False)])

    assert site.fetched.count(APPLES[0].path) == 2
    assert results(market) == paths(APPLES[1:], COMPUTERS[2:], PEARS)


def test_running_workers_take_up_marks_also_for_the_pages_under_way(site, crawls, sqlite_url):
    open_market(site)
    go_on, late = threading.Event(), [*COMPUTERS[2:], *PEARS[2:]]
    for story in late:
        site[story.path] = lambda _, story=story: go_on.wait(100) and article(story)
    workers = [crawls.start(crawl="c", seeds=site.url(), strategy="bfs", **TOPIC) for _ in range(2)]
    with Database.open(sqlite_url) as database:
        wait_until(lambda: len(crawls.rows("SELECT 1 FROM judged_pages")) == 8)

        mark(database, site, [(COMPUTERS[0], False), (COMPUTERS[1], False), (PEARS[0], True), (PEARS[1], True)])
        go_on.set()
        for worker in workers:
            crawls.wait(worker)

        assert results(database) == paths(APPLES, PEARS)


def test_marks_reorder_the_queue(site, crawls, sqlite_url):
    open_market(site)
    site["/"] = hub({story.path: story.title for story in (COMPUTERS[0], PEARS[0])})
    crawls.run(crawl="c", seeds=site.url(), **TOPIC)
    waiting = {"/pear": "果园雪梨采摘", "/computer": "芯片处理器屏幕"}
    site["/"] = hub(waiting)
    crawls.run(crawl="c", max_pages=1)
    query = "SELECT priority FROM frontier WHERE url LIKE '%pear' OR url LIKE '%computer' ORDER BY url"
    before = [row.priority for row in crawls.rows(query)]
    with Database.open(sqlite_url) as database:
        mark(database, site, [(COMPUTERS[0], False), (PEARS[0], True)])

    crawls.run(crawl="c", max_pages=1)

    after = [row.priority for row in crawls.rows(query)]
    assert after[1] / after[0] > 1.5 * before[1] / before[0]


def test_command_lists_marks_and_refuses_and_a_deleted_crawl_takes_what_it_set_aside(site, crawls, market, sqlite_url):
    def run(*words):
        done = CliRunner().invoke(build_app(), ["mark", *words, "--db", sqlite_url], catch_exceptions=False)
        return [json.loads(line) for line in done.stdout.splitlines()]

    offered = run("--limit", "1")
    assert [page["standing"] for page in offered] == ["kept", "discarded"]
    assert [page["mark"] for page in run(offered[0]["url"], "--off")] == ["off"]
    assert offered[0]["url"] in [page["url"] for page in run("--set-aside")]
    with pytest.raises(UserError, match="no record of judging"):
        marks.mark_pages(market, "c", {offered[1]["url"]: True, site.url(): True})
    assert len(run("--marked")) == 1

    carry_out(market, plan_deletion(market, crawl="c"))

    assert crawls.rows() == crawls.rows("SELECT 1 FROM judged_pages") == []


def test_page_that_is_set_aside_and_fetched_again_still_goes_with_its_crawl(site, crawls, market):
    mark(market, site, [(APPLES[0], False)])
    crawls.run(crawl="c", keep="all")
    assert site.fetched.count(APPLES[0].path) == 2

    carry_out(market, plan_deletion(market, crawl="c"))

    assert crawls.rows() == []


def test_deleting_and_pruning_take_excerpts_and_leave_marks(site, crawls, market):
    def judged():
        found = crawls.rows("SELECT url, excerpt FROM judged_pages")
        return {urlsplit(row.url).path: bool(row.excerpt) for row in found}

    marked = [APPLES[0], COMPUTERS[0], PEARS[0]]
    mark(market, site, zip(marked, (True, False, False), strict=True))
    plan = plan_deletion(market, before="2099-01-01")
    carry_out(market, plan)
    assert "The marks on 2 of these pages stay" in plan.remarks[0]
    assert judged() == dict.fromkeys(paths(marked), False) | dict.fromkeys(paths(PEARS), True)

    assert plan_deletion(market, site=site.url()).counts["excerpts"] == 4
    assert plan_pruning(market, "1d", raw=True, versions=False, logs=False).is_empty
    carry_out(market, plan_pruning(market, "2099-01-01", raw=True, versions=False, logs=False))
    assert judged() == dict.fromkeys(paths(marked), False) | {PEARS[0].path: True}

    carry_out(market, plan_deletion(market, site=site.url()))
    assert judged() == dict.fromkeys(paths(marked), False)
    assert len(marks.review(market, "c").marked) == 3
