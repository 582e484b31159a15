import json
import re

import pytest

from tests.support.corpora import run
from tests.support.site import STORIES
from tests.support.storing import store_page
from webclassify.errors import UserError
from webclassify.page.urls import url_key
from webclassify.store.database import Database
from webclassify.store.runs import Run
from webclassify.translation import translate
from webclassify.watch.notices.diff import Version
from webclassify.watch.queries import tracking

URL = "http://www.a.example/1"


def test_crawled_pages_are_searched_counted_and_exported_with_their_settings(crawls, site, tmp_path):
    site.publish(STORIES[:3])
    crawls.run(seeds=site.url(), settings={"DEPTH_LIMIT": 3, "MAIL_PASS": "hunter2"})

    [hit] = run("search", STORIES[1].title, "--limit", "1", "--db", crawls.db)
    assert (hit["title"], hit["url"][: len(site.origin)]) == (STORIES[1].title, site.origin)
    assert hit["snippet"]
    assert run("stats", "--site", "127.0.0.1", "--db", crawls.db)[0]["pages"] == 3

    run("export", str(tmp_path / "pages.xlsx"), "--manifest", "--db", crawls.db)
    manifest = (tmp_path / "pages.xlsx.manifest.json").read_text("utf-8")
    [crawl] = json.loads(manifest)["crawls"]
    assert (crawl["seeds"], crawl["runs"][0]["settings"]["DEPTH_LIMIT"]) == ([site.url()], "3")
    assert "hunter2" not in manifest


def test_later_crawl_leaves_an_earlier_one_its_pages(database, db_url, tmp_path):
    first, second = (Run.join(database, name, "topic", {}, None) for name in ("first", "second"))
    shared = [f"{URL}/{number}" for number in range(3)]
    for its_run, urls in ((first, [URL, *shared]), (second, [*shared, f"{URL}/other"])):
        for url in urls:
            store_page(database, url, text=f"正文 {url}", run_id=its_run.id)
    chosen = ("--crawl", "first", "--db", db_url)

    assert {hit["url"] for hit in run("search", "正文", *chosen)} == {URL, *shared}
    assert [row["pages"] for row in run("stats", "--db", db_url)[0]["crawls"]] == [4, 4]
    assert [row["pages"] for row in run("stats", *chosen)[0]["crawls"]] == [4, 3]
    assert run("corpus", "add", tmp_path / "corpus", "--label", "a", *chosen)[0]["added"] == 4


@pytest.mark.parametrize("command", [["search"], ["stats"], ["export", "keep.csv"]])
@pytest.mark.parametrize(
    ("option", "message"),
    [
        ("--label=体玉", "Did you mean '体育'"),
        ("--site=gov.cn", r"Known: www\.a\.example\."),
        ("--language=cn", "No page is in 'cn'.* Known: zh"),
    ],
)
def test_unknown_label_site_or_language_is_refused_with_the_known_ones(
    sqlite_url, tmp_path, monkeypatch, command, option, message
):
    monkeypatch.chdir(tmp_path)
    with Database.open(sqlite_url) as database:
        store_page(database, URL, label="体育", text="这是一篇用中文写的体育新闻。")

    with pytest.raises(UserError, match=message) as refusal:
        run(*command, option, "--db", sqlite_url)
    assert not re.search("label|site|language|page", translate(str(refusal.value), "zh"))


@pytest.mark.parametrize(
    ("command", "option"),
    [
        ("stats --label 财经 --label=体育", "--label"),
        ("delete --site a.test --site b.test", "--site"),
        ("job list --db x", "--db"),
    ],
)
def test_second_value_of_an_option_is_refused_rather_than_the_first_dropped(sqlite_url, command, option):
    with pytest.raises(UserError, match=f"{option} is given more than once"):
        run(*command.split(), "--db", sqlite_url)


def test_removal_shows_in_a_search_and_in_the_notices_history(database, db_url):
    page, run_id = store_page(database, URL), Run.join(database, "watch", "collect", {}, None).id

    def read(text):
        with database.write() as connection:
            tracking.track(connection, run_id, url_key(URL), URL, Version("通知", None, text), document_id=page)

    read("九时开会")
    read("十时开会")
    with database.write() as connection:
        tracking.remove(connection, run_id, tracking.find_notice(connection, url_key(URL)))
    assert run("search", "--db", db_url)[0]["removed_at"]

    read("十时开会")
    assert run("search", "--db", db_url)[0]["removed_at"] is None
    assert [event["kind"] for event in run("diff", URL, "--db", db_url)] == ["new", "changed", "removed", "new"]


@pytest.mark.parametrize(
    "command", ["template learn --field a=b --out t.json", "template show", "classify", "cluster", "site tree"]
)
def test_web_address_in_place_of_a_file_is_named_as_typed(command):
    with pytest.raises(UserError, match=f"^{URL} is a web address, but a saved file is expected"):
        run(*command.split(), URL)


@pytest.mark.parametrize("text", ["some text", "联赛今晚开幕。" * 100])
def test_text_in_place_of_a_file_is_told_what_to_give(text):
    with pytest.raises(UserError, match="A saved file is expected, not the text itself"):
        run("classify", text)
