import gzip
import time
from email.utils import formatdate
from itertools import pairwise

import pytest

from tests.support.site import STORIES, Reply, article, hub, redirect
from webclassify.crawling.middlewares.turns import retry_after

SLACK = 0.15


def test_robots_rules_and_crawl_delay_are_obeyed_under_an_honest_name(site, crawls):
    site.publish(STORIES[:4])
    site["/robots.txt"] = f"User-agent: webclassify\nCrawl-delay: 0.6\nDisallow: {STORIES[0].path}"

    crawls.run(seeds=site.url())

    assert len(site.fetched) == 4
    assert crawls.failures() == {site.url(STORIES[0].path): "forbidden by robots.txt"}
    assert min(later.at - earlier.at for earlier, later in pairwise(site.hits[1:])) > 0.6 - SLACK
    assert all(hit.headers["User-Agent"].startswith("webclassify/") for hit in site.hits)


def test_retry_after_is_waited_out(site, crawls):
    replies = [Reply(status=429, headers={"Retry-After": 1}), article(STORIES[0])]
    site["/"] = lambda hit: replies.pop(0)

    crawls.run(seeds=site.url())

    assert site.hits[-1].at - site.hits[-2].at > 1 - SLACK
    assert crawls.titles() == {STORIES[0].title}


def test_host_that_asks_for_a_long_pause_keeps_its_links_queued(site, crawls):
    site["/"] = Reply(status=503, headers={"Retry-After": 7200})

    log = crawls.run(seeds=site.url())

    assert site.fetched == ["/"]
    assert "queue 1" in log
    assert "asks for a pause of 7200 s" in log


@pytest.mark.parametrize(("header", "seconds"), [(b"12", 12), (b"soon", 0), (b"-5", 0), (None, 0), (b"9" * 400, 86400)])
def test_retry_after_is_read_as_seconds(header, seconds):
    assert retry_after(header) == seconds


def test_retry_after_is_read_as_a_date():
    assert retry_after(formatdate(time.time() + 600, usegmt=True).encode()) == pytest.approx(600, abs=30)


def test_redirects_and_retries_count_against_the_budget(site, crawls):
    site["/"] = hub([f"/{number}" for number in range(20)])
    for number in range(20):
        site[f"/{number}"] = redirect(f"/to/{number}") if number % 2 else Reply(status=503)

    crawls.run(seeds=site.url(), max_pages=9)

    assert len(site.fetched) == 9


@pytest.mark.parametrize("budget", [2, 4])
def test_error_whose_retry_the_budget_cuts_off_is_told_and_owed(site, crawls, budget):
    site.publish(STORIES[:4])
    for story in STORIES[:4]:
        site[story.path] = Reply(status=503)

    log = crawls.run(seeds=site.url(), max_pages=budget)

    assert len(site.fetched) == budget
    assert crawls.failures() == {site.url(path): "HTTP 503" for path in site.fetched[1:]}
    assert "Partial: " in log
    assert "Failures: HTTP 503" in log


def test_bad_pages_are_recorded_with_their_cause_and_the_crawl_goes_on(site, crawls, tmp_path):
    secret = tmp_path / "secret.html"
    secret.write_text(article(STORIES[1]), encoding="utf-8")
    long_path = "/" + "x" * 3000
    bad = {
        "/gone": (Reply(status=404), "HTTP 404"),
        "/broken": (Reply(status=500), "HTTP 500"),
        "/loop": (redirect("/loop"), "too many redirects"),
        "/to-file": (redirect(secret.as_uri()), "HTTP 302"),
        "/cut": (Reply("<html>", headers={"Content-Length": 500}), "reply cut short"),
        "/huge": (Reply(b" " * 200_000), "reply too large"),
        "/bomb": (Reply(gzip.compress(b" " * 200_000), headers={"Content-Encoding": "gzip"}), "reply too large"),
        "/picture": (Reply(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)) * 20), "not HTML"),
        long_path: (Reply(), "URL longer than 2083 characters"),
    }
    for path, (reply, _) in bad.items():
        site[path] = reply
    site["/"] = hub([*bad, secret.as_uri(), "/good"])
    site["/good"] = article(STORIES[0])

    log = crawls.run(seeds=site.url(), settings={"DOWNLOAD_MAXSIZE": 100_000})

    assert crawls.failures() == {site.url(path): reason for path, (_, reason) in bad.items()}
    assert crawls.titles() == {STORIES[0].title}
    assert "reply too large (2)" in log


def test_nothing_is_fetched_while_robots_txt_answers_with_a_server_error(site, crawls):
    site.publish(STORIES[:2])
    site["/robots.txt"] = Reply(status=503)

    log = crawls.run(seeds=site.url(), status=1)

    assert site.fetched == []
    assert "HTTP 503 for robots.txt" in log


def test_every_page_that_a_firewall_redirects_to_one_refusal_is_a_failure(site, crawls):
    paths = [f"/{number}" for number in range(8)]
    site["/"], site["/verify"] = hub(paths), Reply(status=403, delay=0.3)
    for path in paths:
        site[path] = redirect("/verify")

    crawls.run(seeds=site.url())

    assert crawls.failures() == {site.url(path): "HTTP 403" for path in [*paths, "/verify"]}
    assert site.fetched.count("/verify") == 1
