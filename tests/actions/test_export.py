import hashlib
import json

import pytest

from tests.support.attachments import docx
from tests.support.storing import store_page
from webclassify.actions.results.export import export
from webclassify.actions.results.search import parse_filters
from webclassify.actions.results.stats import stats
from webclassify.errors import UserError
from webclassify.files import read_table
from webclassify.labelling.corpus import read_corpus
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.database import Database
from webclassify.store.duplicates import Original
from webclassify.store.runs import Run

SEEDS = "http://me:hunter2@a.example/\nhttp://b.example/?page=1&access_token=hunter2"


def fill(database):
    run = Run.join(database, "tea", "topic", {"seeds": SEEDS, "keywords": "茶", "cookies": "id=hunter2"}, None)
    made = {"run_id": run.id, "model_name": "news@2", "model_fingerprint": "f00d"}
    first = store_page(
        database, "http://a.example/1", "茶讯", "茶园补贴", label="三农", published_at="2024-03-05", **made
    )
    store_page(database, "http://a.example/2", "球讯", "联赛开幕", label="体育", published_at="2024-04-01", **made)
    store_page(database, "http://b.example/3", "转载", "茶园补贴", original=Original(first, ""))
    return first


@pytest.fixture
def filled(sqlite_url):
    with Database.open(sqlite_url) as database:
        fill(database)
        yield database


@pytest.mark.parametrize("name", ["t.xlsx", "t.CSV", "t.jsonl"])
def test_table_has_what_a_search_with_the_same_filters_finds(filled, tmp_path, name):
    done = export(filled, tmp_path / name, "补贴", parse_filters(originals=True), columns=["title", "text", "label"])

    assert list(read_table(tmp_path / name, ["title"])) == [{"title": "茶讯", "text": "茶园补贴", "label": "三农"}]
    assert (done.pages, done.warnings) == (1, [])


def test_json_lines_have_the_attachments_text_and_moments_in_utc(database, tmp_path):
    page = fill(database)
    file = Attachment("http://a.example/f", "指南.docx", keep_file(database, tmp_path, docx("每亩三百元"), ""))
    with database.write() as connection:
        set_attachments(connection, page, [file])
    export(database, tmp_path / "t.jsonl")
    rows = [json.loads(line) for line in (tmp_path / "t.jsonl").read_bytes().splitlines()]

    assert [[file["text"] for file in row["attachments"]] for row in rows] == [[], ["每亩三百元"], []]
    assert {(row["fetched_at"][-6:], str(row["media"])) for row in rows} == {("+00:00", "[]")}


def test_corpus_is_one_that_train_reads(filled, tmp_path):
    done = export(filled, tmp_path / "corpus", manifest=True)
    texts = read_corpus(tmp_path / "corpus")

    assert [(text.label, text.title, text.body) for text in texts] == [
        ("三农", "茶讯", "茶园补贴"),
        ("体育", "球讯", "联赛开幕"),
    ]
    assert {row["file"] for row in read_table(tmp_path / "corpus/index.jsonl", ["url"])} == {text.id for text in texts}
    assert done.warnings == ["Pages left out of the corpus for having no label: 1."]


def test_each_label_gets_its_own_folder_inside_the_corpus(filled, tmp_path):
    for number, label in enumerate(["../A", "_a", ".."]):
        store_page(filled, f"http://c.example/{number}", label=label)
    export(filled, tmp_path / "corpus", filters=parse_filters(site="c.example"))

    assert {path.parent.name for path in tmp_path.glob("corpus/*/*.txt")} == {"_", "_a", "_A_"}


def test_manifest_cites_the_crawl_and_the_model_but_no_secret(database, tmp_path):
    fill(database)
    text = export(database, tmp_path / "t.csv", "补贴", manifest=True).manifest.read_text("utf-8")
    manifest = json.loads(text)
    [crawl] = manifest["crawls"]

    assert manifest["sha256"] == hashlib.sha256((tmp_path / "t.csv").read_bytes()).hexdigest()
    assert (manifest["pages"], manifest["selection"]["words"]) == (2, ["补贴"])
    assert manifest["models"] == [{"name": "news@2", "fingerprint": "f00d", "pages": 1}]
    assert crawl["seeds"] == ["http://***@a.example/", "http://b.example/?page=1&access_token=***"]
    assert crawl["arguments"]["keywords"] == "茶"
    assert "hunter2" not in text


@pytest.mark.parametrize(
    ("name", "columns", "message"),
    [("result.db", [], r"\.xlsx"), (".", [], "in use"), ("t.csv", ["titel"], "no column 'titel'")],
)
def test_bad_export_is_refused_and_touches_nothing(filled, tmp_path, name, columns, message):
    before = set(tmp_path.iterdir())
    with pytest.raises(UserError, match=message):
        export(filled, tmp_path / name, columns=columns)

    assert set(tmp_path.iterdir()) == before


def test_export_of_no_pages_replaces_no_file(filled, tmp_path):
    (tmp_path / "keep.csv").write_bytes(b"good")
    with pytest.raises(UserError, match="left as it was"):
        export(filled, tmp_path / "keep.csv", "没有的词")

    assert (tmp_path / "keep.csv").read_bytes() == b"good"
    assert export(filled, tmp_path / "new.csv", "没有的词").warnings == ["No page meets the conditions."]


def test_manifest_cites_the_chosen_crawl_even_if_it_stored_no_page_last(filled, tmp_path):
    Run.join(filled, "earlier", "topic", {}, None)
    done = export(filled, tmp_path / "t.csv", filters=parse_filters(crawl="earlier"), manifest=True)

    assert [crawl["name"] for crawl in json.loads(done.manifest.read_bytes())["crawls"]] == ["earlier"]


def test_stats_count_the_chosen_pages(database):
    fill(database)
    everything, chosen = stats(database), stats(database, parse_filters(until="2024-03-31"))

    assert [everything[name] for name in ("pages", "duplicates", "undated", "last_published")] == [
        3,
        1,
        1,
        "2024-04-01",
    ]
    assert everything["crawls"] == [{"crawl": "tea", "pages": 2}]
    assert (chosen["labels"], chosen["sites"]) == ([{"label": "三农", "pages": 1}], [{"site": "a.example", "pages": 1}])


def test_export_of_what_is_new_says_when_nothing_is(filled, tmp_path):
    export(filled, tmp_path / "a.jsonl", only_new=True)

    assert export(filled, tmp_path / "b.jsonl", only_new=True).warnings == ["No page is new since the last export."]
    with pytest.raises(UserError, match=r"No page is new since the last export\. .* is left as it was"):
        export(filled, tmp_path / "a.jsonl", only_new=True)
