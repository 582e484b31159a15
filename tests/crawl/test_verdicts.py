"""A topic crawl on a bad day: what it stores, what it spares, and what it says."""

from tests.support.crawling import ONE_AT_A_TIME
from tests.support.site import STORIES, Reply, document
from tests.support.watching import NO_RETRY
from webclassify.crawling.session import DOWN_AFTER
from webclassify.errors import Cause

ALL = {"keep": "all", "strategy": "bfs", "settings": NO_RETRY | ONE_AT_A_TIME}


def test_host_that_is_down_is_spared_and_the_next_run_goes_on(crawls, site):
    site.publish(STORIES[:12])
    for story in STORIES[:12]:
        site[story.path] = Reply(status=502)
    log = crawls.run(seeds=site.url(), **ALL)
    assert len(crawls.failures()) == DOWN_AFTER
    assert "Partial:" in log
    assert f"asks again for {DOWN_AFTER} URLs: HTTP 502 ({DOWN_AFTER}). {12 - DOWN_AFTER} links wait" in log

    site.publish(STORIES[:12])
    assert "Finished:" in crawls.run(seeds=site.url(), **ALL)
    assert (len(crawls.rows()), crawls.failures()) == (12, {})


def test_gates_are_owed_and_not_stored(crawls, site):
    site.publish(STORIES[:4])
    paths = [story.path for story in STORIES[:4]]
    site[paths[0]] = document("安全验证", "<h1>安全验证</h1><p>您的请求过于频繁，已被拦截。请拖动滑块完成验证。</p>")
    site[paths[1]] = "<script>document.cookie = 'pass=1'; location.reload()</script>"
    site[paths[2]] = document("", "<div id=app></div><script src=/app.js></script>")
    crawls.run(seeds=site.url(), **ALL)
    assert crawls.titles() == {STORIES[3].title}
    assert sorted(crawls.rows("SELECT url, reason, owed_since IS NOT NULL FROM failures")) == [
        (site.url(paths[0]), Cause.GATE, True),
        (site.url(paths[1]), Cause.GATE, True),
        (site.url(paths[2]), Cause.EMPTY_SHELL, False),
    ]
