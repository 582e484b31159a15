"""What a selection leaves out: duplicates, undated pages and, in a corpus, withdrawn notices."""

import json
import random
from dataclasses import replace
from itertools import product

import pytest
from typer.testing import CliRunner

from tests.support.storing import store_page
from webclassify.actions.results.export import export
from webclassify.actions.results.search import parse_filters, search
from webclassify.actions.results.stats import stats
from webclassify.cli import build_app
from webclassify.errors import UserError
from webclassify.files import read_table
from webclassify.labelling.corpus import read_corpus
from webclassify.store.database import Database
from webclassify.store.duplicates import Original
from webclassify.store.runs import Run
from webclassify.store.selection import Filters
from webclassify.store.tables.base import now


def said(*arguments):
    result = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0
    return result.stderr


def test_every_selection_has_the_first_of_each_group_and_counts_its_undated_pages(database):
    chance, pages = random.Random(1), []
    runs = {name: Run.join(database, name, "topic", {}, None).id for name in ("one", "two")}
    for number in range(40):
        choices = {
            "site": "ab",
            "label": "甲乙",
            "crawl": list(runs),
            "word": "茶米",
            "day": [None, "2023-05-01", "2024-05-01"],
        }
        page = {name: chance.choice(values) for name, values in choices.items()}
        first = chance.choice(pages)["group"] if pages and chance.random() < 0.7 else None
        columns = {"label": page["label"], "published_at": page["day"], "run_id": runs[page["crawl"]]}
        url = f"http://{page['site']}/{number}"
        stored = store_page(database, url, page["word"], original=first and Original(first, ""), **columns)
        pages.append(page | {"id": stored, "group": first or stored})

    for site, label, crawl, word, since in product(
        [None, "a"], [None, "甲"], [None, "two"], ["", "茶"], [None, "2024-01-01"]
    ):
        wanted = {"site": site, "label": label, "crawl": crawl, "word": word}
        met = [page for page in pages if all(page[name] == value for name, value in wanted.items() if value)]
        chosen = [page for page in met if not since or (page["day"] or "") >= since]
        firsts = sorted({page["group"]: page["id"] for page in reversed(chosen)}.values())
        undated = [page["group"] for page in met if since and not page["day"]]
        filters = Filters(site=site, label=label, crawl=crawl, since=since, originals=True)
        everything = replace(filters, originals=False)
        for newest in (False, True):
            found = search(database, word, filters, newest=newest, limit=99)
            assert (sorted(hit.page["id"] for hit in found.hits), found.total) == (firsts, len(firsts))
            assert found.undated_left_out == len(set(undated))
        assert search(database, word, everything).undated_left_out == len(undated)
        if not word:
            counted = stats(database, filters)
            assert (counted["pages"], counted["duplicates"]) == (len(firsts), 0)
            assert sum(row["pages"] for row in counted["crawls"]) == len(firsts)
            assert stats(database, everything)["duplicates"] == len(chosen) - len(firsts)


@pytest.fixture
def notices(sqlite_url):
    """Site b has a repost of a's withdrawn notice, two reposts of its other one, and a page with no label or date."""
    with Database.open(sqlite_url) as database:
        common = {"label": "通知", "published_at": "2024-05-01"}
        withdrawn = Original(store_page(database, "http://a/1", text="停水", removed_at=now(), **common), "")
        standing = Original(store_page(database, "http://a/2", text="停电", **common), "")
        store_page(database, "http://b/1", text="停水。", original=withdrawn, **common)
        store_page(database, "http://b/2", text="停电。", original=standing, **common)
        store_page(database, "http://b/3", text="停电！", original=standing, corrected_label="电力", **common)
        store_page(database, "http://b/4", text="停气")
        yield database


@pytest.mark.parametrize("command", [("export",), ("corpus", "add")])
def test_corpus_takes_one_standing_copy_and_counts_the_rest(notices, sqlite_url, tmp_path, command):
    report = said(*command, tmp_path / "corpus", "--db", sqlite_url)

    assert {(text.label, text.body) for text in read_corpus(tmp_path / "corpus")} == {
        ("通知", "停水。"),
        ("电力", "停电！"),
    }
    assert all(count in report for count in ("no label: 1", "withdrawn notices: 1", "repeats of another: 2"))


def test_repost_stands_in_for_an_original_that_was_not_chosen(notices, sqlite_url, tmp_path):
    said("corpus", "add", tmp_path / "corpus", "--site", "b", "--labelled", "通知", "--db", sqlite_url)
    said("audit", "draw", tmp_path / "sample.csv", "--labelled", "电力", "--db", sqlite_url)

    assert {text.body for text in read_corpus(tmp_path / "corpus")} == {"停水。", "停电。"}
    assert [row["url"] for row in read_table(tmp_path / "sample.csv", ["url"])] == ["http://b/3"]


def test_page_that_is_named_joins_a_corpus_even_if_withdrawn(notices, sqlite_url, tmp_path):
    assert not said("corpus", "add", tmp_path / "corpus", "http://a/1", "http://b/1", "--db", sqlite_url)
    assert len(read_corpus(tmp_path / "corpus")) == 2


@pytest.mark.parametrize("bound", ["--since", "--until"])
def test_each_command_says_how_many_undated_pages_a_date_left_out(notices, sqlite_url, tmp_path, bound):
    for command in (["search"], ["stats"], ["export", tmp_path / "t.csv"]):
        assert "no date of publication: 1." in said(*command, bound, "2024-05-01", "--db", sqlite_url)
        assert "no date" not in said(*command, "--db", sqlite_url)


def test_refusal_to_empty_a_file_counts_the_undated_pages_too(notices, tmp_path):
    (tmp_path / "t.csv").touch()

    with pytest.raises(UserError, match="no date of publication: 1"):
        export(notices, tmp_path / "t.csv", "停气", parse_filters(since="2024-01-01"))


def test_search_that_shows_only_some_pages_says_so_to_a_program_too(notices, sqlite_url):
    assert said("search", "--limit", 2, "--db", sqlite_url) == "Pages: 6. Shown: 2.\n"


def test_manifest_never_outlives_the_export_that_it_describes(notices, tmp_path):
    export(notices, tmp_path / "t.csv", manifest=True)
    manifest = json.loads(
        export(notices, tmp_path / "t.csv", filters=parse_filters(since="2024-01-01")).manifest.read_bytes()
    )

    assert (manifest["pages"], manifest["selection"]["left_out"]) == (5, {"undated": 1})
