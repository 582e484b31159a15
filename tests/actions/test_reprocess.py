import json
import subprocess
import sys
from datetime import UTC, datetime

import pytest
import sqlalchemy as sa

from tests.support import pages
from tests.support.notices import SMALL_PRINT
from tests.support.site import STORIES, article, stories
from tests.support.storing import store_page
from webclassify import cores
from webclassify.actions.results.reprocess import Reprocessed, reprocess
from webclassify.dedup import Sketch
from webclassify.errors import UserError
from webclassify.labelling import training
from webclassify.labelling.corpus import Text
from webclassify.page import Page
from webclassify.store.documents import Body, page_columns, save_document
from webclassify.store.duplicates import Original
from webclassify.store.reprocess import rewrite, stored_rows
from webclassify.store.runs import Run

SPORT = article(stories("体育")[0])


def store(database, *markups, url="http://a.example/1.html", **columns):
    """A row as a poor extractor and a poor model might have left it."""
    row = page_columns(Page(url, title="旧标题", text=f"旧正文 {url}")) | {
        "fetched_at": datetime(2024, 3, 6, 4, tzinfo=UTC),
        "keywords": "",
        "label": "旧",
        "model_name": "starter",
    }
    with database.write() as connection:
        parts = [Body(url, "text/html", markup.encode()) for markup in markups]
        return save_document(connection, row | columns, Sketch(row["title"], row["text"]), None, parts)


def rows(database):
    with database.read() as connection:
        return connection.execute(sa.text("SELECT * FROM pages ORDER BY id")).all()


def test_text_and_label_are_made_anew_from_the_raw_bytes(database):
    store(database, SPORT)

    assert reprocess(database) == Reprocessed(pages=1, extraction_changed=1, label_changed=1)
    assert [(row.title, row.label) for row in rows(database)] == [(stories("体育")[0].title, "体育")]
    assert reprocess(database) == Reprocessed(pages=1)


def test_a_corrected_label_is_kept(database):
    store(database, SPORT, corrected_label="娱乐")

    reprocess(database)

    assert rows(database)[0].label == "娱乐"


def test_parts_are_joined_and_yesterday_is_the_day_before_the_fetch(database):
    store(database, pages.article(dateline="<div>昨天</div>"), pages.article())

    reprocess(database)

    assert [(row.text, row.published_at) for row in rows(database)] == [(f"{pages.TEXT}\n{pages.TEXT}", "2024-03-05")]


def test_nothing_is_lost_where_no_article_or_date_can_be_read(database):
    for number, markups in enumerate([["%PDF-1.7"], [pages.site(pages.rows())], []]):
        store(database, *markups, url=f"http://a.example/{number}")
    store(database, pages.article(dateline=""), published_at="2020-01-02")

    assert reprocess(database).not_reread == 3
    assert [row.title for row in rows(database)] == ["旧标题"] * 3 + [pages.TITLE]
    assert rows(database)[3].published_at == "2020-01-02"


def test_pages_that_turn_out_alike_are_linked_as_duplicates(database):
    store(database, SPORT)
    store(database, SPORT, url="http://b.example/1.html")

    reprocess(database)

    assert [row.duplicate_of for row in rows(database)] == [None, "http://a.example/1.html"]


def test_labels_of_a_model_file_change_only_when_a_model_is_named(database, tmp_path):
    store(database, SPORT, model_name="mine")
    texts = [Text(story.path, {"title": story.title}, "球" if story.channel == "体育" else "其他") for story in STORIES]
    (tmp_path / "mine.model").write_bytes(training.train(texts, name="mine").to_bytes())

    assert (reprocess(database).not_relabelled, rows(database)[0].label) == (1, "旧")
    assert (reprocess(database, model=str(tmp_path / "mine.model")).label_changed, rows(database)[0].label) == (1, "球")


def test_site_narrows_the_work(database):
    store(database, SPORT)
    store(database, SPORT, url="http://b.example/1.html")

    reprocess(database, site="B.example")

    assert [row.label for row in rows(database)] == ["旧", "体育"]
    with pytest.raises(UserError, match=r"No stored page is from c\.example"):
        reprocess(database, site="c.example")


def test_a_page_fetched_again_meanwhile_is_not_overwritten(database):
    document = store(database, SPORT)
    with database.read() as connection:
        (before,) = stored_rows(connection, [document])
    store(database, SPORT, fetched_at=datetime(2024, 4, 1, tzinfo=UTC))

    with database.write() as connection:
        assert not rewrite(connection, before, {"title": "过时的标题"})
    assert rows(database)[0].title == "旧标题"


def test_the_command_finds_nothing_to_change_in_a_fresh_crawl(site, crawls):
    site.publish(STORIES[:5])
    crawls.run(seeds=site.url())

    command = [sys.executable, "-m", "webclassify", "reprocess", "--db", crawls.db]
    counts = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)

    assert Reprocessed(**counts) == Reprocessed(pages=5)


def test_several_cores_give_the_same_rows(database, monkeypatch):
    monkeypatch.setattr(cores, "BATCHES_WORTH_A_POOL", 1)
    monkeypatch.setattr(cores, "_cores", lambda: 2)
    store(database, SPORT)

    assert reprocess(database, model="starter") == Reprocessed(pages=1, extraction_changed=1, label_changed=1)
    assert [(row.title, row.label) for row in rows(database)] == [(stories("体育")[0].title, "体育")]


def test_watched_notice_keeps_the_text_that_its_changes_are_tracked_against(database):
    store(database, SPORT, run_id=Run.join(database, "notices", "collect", {}, None).id)

    assert reprocess(database) == Reprocessed(pages=1, label_changed=1, not_reread=1)
    assert [row.title for row in rows(database)] == ["旧标题"]


def test_pages_wrongly_marked_as_reposts_are_set_free_and_their_own_reposts_follow(database):
    watched = {"run_id": Run.join(database, "notices", "collect", {}, None).id}
    first = Original(store_page(database, "http://a.example/1", "电梯维保招标公告", SMALL_PRINT), "")
    for number, title in enumerate(["电梯维保招标公告", "电梯维保二次招标公告", "转发：电梯维保二次招标公告"], 2):
        store_page(database, f"http://a.example/{number}", title, SMALL_PRINT, original=first, **watched)

    assert reprocess(database).no_longer_duplicates == 1
    assert [row.duplicate_of for row in rows(database)] == [None, "http://a.example/1", None, "http://a.example/3"]
    assert reprocess(database).no_longer_duplicates == 0
