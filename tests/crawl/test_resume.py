import os
import signal
from collections import Counter

import pytest

from tests.support.crawling import wait_until
from tests.support.site import STORIES, Reply, article, hub

ALL_TITLES = {story.title for story in STORIES}


@pytest.mark.parametrize(("stop", "status", "refetched"), [(signal.SIGINT, 130, 0), (signal.SIGKILL, -9, 4)])
def test_same_command_goes_on_where_it_was_stopped(site, crawls, stop, status, refetched):
    site.publish(STORIES)
    for story in STORIES:
        site[story.path] = Reply(article(story), delay=0.2)
    command = {"seeds": site.url(), "settings": {"CONCURRENT_REQUESTS": 2}}
    process = crawls.start(**command)
    wait_until(lambda: len(site.fetched) >= 6)
    os.kill(process.pid, stop)
    crawls.wait(process, status)
    assert crawls.titles() < ALL_TITLES

    log = crawls.run(**command)

    assert "Resuming" in log
    assert crawls.titles() == ALL_TITLES
    assert len(site.fetched) - len(set(site.fetched)) <= refetched


def test_new_run_rereads_the_seeds_and_goes_on_with_a_fresh_budget(site, crawls):
    site.publish(STORIES[:10])
    crawls.run(seeds=site.url(), crawl="mine", max_pages=7)
    site.publish(STORIES[:12])

    crawls.run(crawl="mine")

    assert crawls.titles() == {story.title for story in STORIES[:12]}
    assert [path for path, times in Counter(site.fetched).items() if times > 1] == ["/"]


@pytest.mark.parametrize("kind", ["new_sqlite_url", "new_postgres_url", "mysql_url"])
def test_two_processes_share_one_crawl_and_one_budget(site, crawls, request, kind):
    crawls.db = request.getfixturevalue(kind)
    site["/"] = hub([f"/{number}" for number in range(60)])
    for number in range(60):
        site[f"/{number}"] = Reply(hub(["/"]), delay=0.3)
    command = {"seeds": site.url(), "max_pages": 40, "settings": {"CONCURRENT_REQUESTS": 2}}

    for process in [crawls.start(**command), crawls.start(**command)]:
        crawls.wait(process)

    assert len(site.fetched) == len(set(site.fetched)) == 40
