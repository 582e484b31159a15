import json
import shlex
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest
import sqlalchemy as sa
from typer.testing import CliRunner

import webclassify
from tests.support.columns import Column, day, title
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES, Reply, hub
from tests.support.storing import store_page
from webclassify.actions.results.deleting import carry_out, plan_deletion, plan_pruning
from webclassify.actions.results.search import search
from webclassify.actions.running.crawls import rename_crawl
from webclassify.actions.running.delivery.sending import preview_digest, send_digest
from webclassify.actions.running.digests import create_digest
from webclassify.cli import build_app
from webclassify.entities import Digest, Verdict
from webclassify.errors import UserError
from webclassify.store import erasing, search_index
from webclassify.store.database import Database
from webclassify.store.duplicates import Original
from webclassify.store.runs import Run
from webclassify.watch.changes import diff_of_change, recent_changes

LATER = "2099-01-01"


@pytest.fixture(autouse=True)
def _files_here(tmp_path, monkeypatch):
    monkeypatch.setenv("WEBCLASSIFY_FILES", str(tmp_path / "files"))


def values(database, query):
    with database.read() as connection:
        return connection.scalars(sa.text(query)).all()


def crawl(database, spider, seeds, **arguments):
    return webclassify.crawl(spider, seeds=seeds, db=database.url, settings=NO_DELAY, **arguments)


class Watched:
    """A column with four notices from its first run and one that was news, and a digest that has told of it."""

    def __init__(self, database, site, tmp_path):
        self.database, self.column = database, Column(site).add(1, 2, 3, 4)
        self.column.notices[1] += '<p><a href="/f/a.zip">附件.zip</a></p>'
        site["/f/a.zip"] = Reply(b"\0\1 a file", headers={"Content-Type": "application/zip"})
        create_digest(database, Digest("d", str(tmp_path / "d.xml")))
        self.news_after()
        self.publish(5)
        assert self.news_after() == [("new", title(5))]

    def publish(self, number):
        """With no date, so that only our memory of it tells whether it is new."""
        self.column.add(number)
        page = self.column.list_page
        self.column.list_page = lambda n: page(n).replace(str(day(number)), LATER[:-1] + str(number))

    def news_after(self):
        assert not crawl(self.database, "collect", self.column.url, crawl="c").failures
        entries = preview_digest(self.database, "d").entries
        send_digest(self.database, "d")
        return [(entry.kind, entry.title) for entry in entries]


@pytest.fixture(autouse=True)
def _digest_waits(monkeypatch):
    monkeypatch.setattr("webclassify.actions.running.delivery.sending.send_after_run", lambda _: None)


def test_deleted_notices_stay_away_with_their_files_and_later_news_is_told(database, site, tmp_path):
    watched = Watched(database, site, tmp_path)
    plan = plan_deletion(database, site=site.url())
    assert (plan.counts["pages"], plan.counts["files"], carry_out(database, plan)) == (5, 1, [])

    assert list((tmp_path / "files").iterdir()) == []
    for table in ("bodies", "dedup_bands", "search_queue", "kept_files", "notice_versions", "crawl_pages"):
        assert values(database, f"SELECT count(*) FROM {table}") == [0]
    watched.publish(6)
    assert watched.news_after() == [("new", title(6))]
    assert values(database, "SELECT title FROM pages") == [title(6)]


def test_deleted_crawl_leaves_what_another_has_kept_and_can_start_again_without_old_news(database, site, tmp_path):
    watched = Watched(database, site, tmp_path)
    site.publish(STORIES[:3])
    crawl(database, "topic", site.url(), crawl="first", keep="all")
    site.publish(STORIES[1:5])
    crawl(database, "site", site.url(), crawl="second")

    for name in ("second", "c"):
        carry_out(database, plan_deletion(database, crawl=name))

    assert values(database, "SELECT crawl FROM pages") == ["first"] * 3
    assert values(database, "SELECT count(*) FROM site_pages") == [0]
    watched.publish(6)
    assert watched.news_after() == [("new", title(6))]
    assert values(database, "SELECT count(*) FROM pages WHERE crawl = 'c'") == [6]


def test_deleted_crawl_leaves_a_watched_notice_even_if_no_other_crawl_has_it(database, site, tmp_path):
    watched = Watched(database, site, tmp_path)
    crawl(database, "site", watched.column.url, crawl="learnt")
    carry_out(database, plan_deletion(database, crawl="c"))

    carry_out(database, plan_deletion(database, crawl="learnt"))

    assert set(values(database, "SELECT title FROM pages")) == {title(n) for n in range(1, 6)}
    assert watched.news_after() == []


def test_deleted_crawl_whose_runs_stay_gives_up_its_title(database, site, tmp_path):
    Watched(database, site, tmp_path)
    rename_crawl(database, "c", "通知")

    carry_out(database, plan_deletion(database, crawl="通知"))

    assert values(database, "SELECT title FROM crawls") == [None]
    with pytest.raises(UserError, match=r"The latest are: \(none\)"):
        plan_deletion(database, crawl="通知")


def test_only_a_command_writes_a_large_file_anew(sqlite_url, monkeypatch):
    monkeypatch.setattr(erasing, "QUICK_BYTES", 0)
    with Database.open(sqlite_url) as database:
        for host in "ab":
            store_page(database, f"http://{host}.example/", text="长文" * 50_000)

        carry_out(database, plan_deletion(database, site="a.example"))
        assert values(database, "PRAGMA freelist_count") > [0]
        CliRunner().invoke(build_app(), ["delete", "--site", "b.example", "--yes", "--db", sqlite_url])
        assert values(database, "PRAGMA freelist_count") == [0]


def test_crawl_that_stored_nothing_is_deleted_while_another_runs(database, site):
    site["/"] = hub(["/absent"])
    crawl(database, "topic", site.url(), crawl="empty")
    Run.join(database, "running", "topic", {}, None)

    carry_out(database, plan_deletion(database, crawl="empty"))

    assert values(database, "SELECT name FROM crawls") == ["running"]
    assert [values(database, f"SELECT count(*) FROM {table}") for table in ("frontier", "owed_repairs")] == [[0], [0]]


def test_copies_of_a_deleted_page_get_a_new_original_and_its_words_leave_the_index(database, monkeypatch):
    monkeypatch.setattr(search_index, "BATCH_CHARACTERS", 500)
    story, days = STORIES[0], {"a": "2020-01-01", "b": "2024-01-01", "c": None}
    text, original = "\n".join(story.paragraphs), None
    for name, published in days.items():
        page = store_page(
            database,
            f"http://{name}.example/",
            story.title,
            text + "龘" * (name == "a"),
            original=original,
            published_at=published,
        )
        original = original or Original(page, "")

    carry_out(database, plan_deletion(database, before="2024-01-01"))

    assert values(database, "SELECT duplicate_of FROM pages ORDER BY url") == [None, "http://b.example/"]
    assert (search(database, story.title).total, search(database, "龘").total) == (2, 0)
    assert values(database, f"SELECT count(*) FROM search_postings WHERE symbol = {ord('龘')}") == [0]


def test_pruning_keeps_what_collect_and_digests_still_need(database, site, tmp_path):
    watched = Watched(database, site, tmp_path)
    site.publish(STORIES[:1])
    crawl(database, "topic", site.url(), crawl="first", keep="all")
    site.publish([replace(STORIES[0], paragraphs=STORIES[1].paragraphs)])
    crawl(database, "topic", site.url(), crawl="second", keep="all")
    watched.column.notices[1] = "<p>验收推迟到下月举行，附件作废，请各乡镇另行等候通知。</p><p>特此通知。</p>"
    assert watched.news_after() == [("changed", title(1))]
    watched.column.notices[2] += "<p>另请带齐身份证件。</p>"
    crawl(database, "collect", watched.column.url, crawl="c")

    assert plan_pruning(database, "1d", raw=True, versions=True, logs=True).is_empty
    plan = plan_pruning(database, LATER, raw=True, versions=True, logs=True)
    carry_out(database, plan)

    assert plan.counts == {"raw pages": 1, "excerpts": 0, "versions": 2, "logs": 0, "files": 1}
    assert [values(database, f"SELECT count(*) FROM {view}") for view in ("pages", "raw_pages")] == [[6], [5]]
    assert all(diff_of_change(database, change.id) for change in recent_changes(database))
    assert watched.news_after() == [("changed", title(2))]


@pytest.mark.parametrize(
    "statements",
    [
        "DELETE FROM documents WHERE id > 2",
        "DELETE FROM crawls; DELETE FROM bodies; DELETE FROM kept_files",
        "DELETE FROM runs; DELETE FROM notice_versions; DELETE FROM notice_changes",
    ],
)
def test_runs_work_after_a_delete_by_hand_and_tell_no_old_news(sqlite_url, site, tmp_path, statements):
    with Database.open(sqlite_url) as database, closing(sqlite3.connect(database.location)) as by_hand:
        watched = Watched(database, site, tmp_path)
        by_hand.executescript(statements)
        watched.publish(6)

        assert watched.news_after() == [("new", title(6))]
        assert search(database, "验收").total == 6
        assert by_hand.execute("PRAGMA foreign_key_check").fetchall() == []


def test_search_works_after_postgresql_is_emptied_by_hand(postgres_url):
    with Database.open(postgres_url) as database:
        store_page(database, "http://a.example/")
        with database.write() as connection:
            connection.execute(sa.text("TRUNCATE documents CASCADE"))
    with Database.open(postgres_url) as database:
        assert values(database, "SELECT count(*) FROM search_queue") == [0]


def test_nothing_goes_unasked_or_under_a_running_crawl(database):
    def run(line, answer=""):
        return CliRunner().invoke(app, [*shlex.split(line), "--db", database.url], answer, catch_exceptions=False)

    app, refused = (
        build_app(),
        {
            "delete": "Say what to delete",
            "delete --site '' --before 2099-01-01 --yes": "name is empty",
            "delete --site b.example": "No stored page has the site",
            "delete --before soon": "such as 90d",
            "delete --site a.example": "Nothing is deleted. Answer y",
            "delete --site a.example --yes": "while a crawl runs: c",
        },
    )
    store_page(database, "http://a.example/")
    running = Run.join(database, "c", "topic", {}, None)
    for line, message in refused.items():
        with pytest.raises(UserError, match=message):
            run(line)
    with running.transaction() as connection:
        running.leave(connection, Verdict.COMPLETE)

    assert json.loads(run("delete --site a.example", "y\n").stdout.splitlines()[0])["pages"] == 1
    assert values(database, "SELECT url FROM pages") == []


@pytest.fixture
def half_of_one_site(sqlite_url, monkeypatch):
    """With SQLite as most Pythons have it, which leaves deleted bytes where they are."""

    def connect(*arguments, **options):
        connection = plain_connect(*arguments, **options)
        connection.execute("PRAGMA secure_delete=OFF")
        return connection

    plain_connect = sqlite3.connect
    for module in (sqlite3, sqlite3.dbapi2):
        monkeypatch.setattr(module, "connect", connect)
    with Database.open(sqlite_url) as database:
        for n in range(8):
            store_page(database, f"http://{'ab'[n % 2]}.example/{n}", text=("机密名单", "公开通知")[n % 2] * 900)
        yield database


def words_on_disk(database):
    path = Path(database.location)
    content = b"".join(file.read_bytes() for file in path.parent.glob(f"{path.name}*") if file.is_file())
    return [word for word in ("机密名单", "公开通知") if word.encode() in content]


def test_deleted_text_is_neither_in_the_file_nor_in_its_log(half_of_one_site):
    database = half_of_one_site

    assert carry_out(database, plan_deletion(database, site="a.example")) == []

    assert words_on_disk(database) == ["公开通知"]


def test_file_too_large_to_write_anew_at_once_is_overwritten_and_said_to_hold_scraps(half_of_one_site, monkeypatch):
    database = half_of_one_site
    monkeypatch.setattr(erasing, "QUICK_BYTES", 0)

    [error] = carry_out(database, plan_deletion(database, site="a.example"))

    assert "scraps" in str(error)
    assert words_on_disk(database) == ["公开通知"]
    assert carry_out(database, plan_deletion(database, site="b.example"), is_patient=True) == []


def test_reader_who_keeps_deleted_text_alive_is_reported(half_of_one_site, monkeypatch):
    database = half_of_one_site
    monkeypatch.setattr(erasing, "WAIT_SECONDS", 0)
    with closing(sqlite3.connect(database.location)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM documents").fetchall()

        [error] = carry_out(database, plan_deletion(database, site="a.example"), is_patient=True)

    assert "another program is using it" in str(error)
