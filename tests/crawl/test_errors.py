import sqlite3
from contextlib import closing

import pytest

from tests.support.crawling import wait_until
from tests.support.servers import free_port
from tests.support.site import STORIES, Reply, article


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"seeds": "htp:/oops"}, "'htp:/oops' is not a web address"),
        ({"topic": "烹饪"}, "no label '烹饪'. It knows: "),
        ({"model": "absent.model"}, "absent.model"),
        ({"spider": "topics"}, "Name one spider"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_no_database(site, crawls, tmp_path, arguments, message):
    log = crawls.run(**{"seeds": site.url()} | arguments, status=1)

    assert message in log
    assert len(log.splitlines()) == 1
    assert (site.hits, list(tmp_path.iterdir())) == ([], [])


def test_unreachable_database_is_named_without_its_password(site, crawls):
    log = crawls.run(seeds=site.url(), db=f"postgresql://me:s3cret@127.0.0.1:{free_port()}/pages", status=1)

    assert log.startswith("Error: Cannot use the database postgresql")
    assert "s3cret" not in log


def test_seeds_that_all_fail_are_an_error_with_the_causes(site, crawls):
    log = crawls.run(seeds=f"{site.url()},http://127.0.0.1:{free_port()}/", status=1)

    assert log.splitlines()[-1].startswith("Error: No seed could be read")
    assert "HTTP 404 (1)" in log
    assert "connection refused (1)" in log


def test_database_that_fails_mid_crawl_stops_it_and_loses_nothing(site, crawls, tmp_path):
    site.publish(STORIES)
    for story in STORIES:
        site[story.path] = Reply(article(story), delay=0.3)
    process = crawls.start(seeds=site.url())
    wait_until(lambda: len(site.fetched) > 2)

    with closing(sqlite3.connect(tmp_path / "result.db", timeout=30)) as connection:
        connection.execute("ALTER TABLE bodies RENAME TO hidden")
        log = crawls.wait(process, status=1)
        connection.execute("ALTER TABLE hidden RENAME TO bodies")
    crawls.run(seeds=site.url())

    assert "Error: Cannot use the database" in log
    assert crawls.titles() == {story.title for story in STORIES}
