import pytest

from tests.support import scrapyd
from tests.support.columns import Column, title
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY, wait_until
from tests.support.servers import free_port
from tests.support.site import STORIES, Reply, article
from webclassify import __version__
from webclassify.actions.running.nodes import Node
from webclassify.errors import UserError


def publish_stories(site, stories):
    """Returns the seed, and the paths that a whole crawl fetches."""
    site.publish(stories)
    for story in stories:
        site[story.path] = Reply(article(story), delay=0.3)
    return site.url(), ["/", *(story.path for story in stories)]


def publish_column(site, numbers):
    column = Column(site).add(*numbers)
    for n in numbers:
        site[f"/a/{n}.html"] = Reply(column.notice(n), delay=0.3)
    return column.url, [column.page_path(1), column.page_path(2), *(f"/a/{n}.html" for n in numbers)]


SPIDERS = {
    "topic": (publish_stories, STORIES[:10]),
    "collect": (publish_column, range(1, 11)),
    "site": (publish_stories, STORIES[10:20]),
}


def test_deployed_egg_runs_each_spider_and_cancels_cleanly(make_site, crawls, new_postgres_url, tmp_path):
    crawls.db = new_postgres_url
    db = new_postgres_url.replace("postgres@", "postgres:s3cret@")
    run("egg", egg := tmp_path / "own.egg")
    with scrapyd.deployed(tmp_path, egg=egg) as url:
        node = Node(url)
        for spider, (publish, pages) in SPIDERS.items():
            site = make_site()
            seed, paths = publish(site, pages)
            arguments = {"seeds": seed, "db": db, "crawl": spider, "cookies": "sid=s3cret"}

            job = node.schedule(spider, arguments, NO_DELAY | {"CONCURRENT_REQUESTS": 1})
            wait_until(lambda site=site, job=job: len(site.fetched) > 2 or node.state(job) == "finished")
            node.cancel(job)
            wait_until(lambda job=job: node.state(job) == "finished")
            assert "Stopped" in node.log(spider, job)

            job = node.schedule(spider, arguments, NO_DELAY)
            wait_until(lambda job=job: node.state(job) == "finished")
            log = node.log(spider, job)
            assert ("Resuming" in log, "Finished" in log, "Traceback" in log) == (True, True, False), log
            assert sorted(site.fetched) == sorted(paths)
            assert {hit.headers["Cookie"] for hit in site.hits} == {"sid=s3cret"}

        with pytest.raises(UserError, match="spider 'absent' not found"):
            node.schedule("absent", {"db": db})

    notices = {title(n) for n in range(1, 11)}
    labelled = {(row.title, row.label) for row in crawls.rows()}
    assert labelled >= {(story.title, story.channel) for story in STORIES[:10]}
    assert crawls.titles() - {"列表"} == notices | {story.title for story in STORIES[:20]}
    assert sorted(crawls.rows("SELECT title, kind FROM changes")) == sorted((name, "new") for name in notices)
    logs = "".join(log.read_text() for log in tmp_path.rglob("*.log") if "env" not in log.parts)
    assert "postgres@127.0.0.1" in logs
    assert "s3cret" not in logs


def test_unreachable_node_is_named_without_its_password():
    with pytest.raises(UserError, match=r"Cannot reach the scrapyd at http://127\.0\.0\.1"):
        Node(f"http://me:s3cret@127.0.0.1:{free_port()}").state("job")


def test_deployed_egg_is_run_on_a_node_that_has_the_package_installed_too(site, crawls, new_sqlite_url, tmp_path):
    crawls.db = new_sqlite_url
    site.publish(STORIES[:1])
    with scrapyd.deployed(tmp_path, installed_too=True) as url:
        job = (node := Node(url)).schedule("topic", {"seeds": site.url(), "db": crawls.db}, NO_DELAY)
        wait_until(lambda: node.state(job) == "finished")

    assert crawls.titles() == {STORIES[0].title}
    assert {hit.headers["User-Agent"].split()[0] for hit in site.hits} == {f"webclassify/{__version__}"}
