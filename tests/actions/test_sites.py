import csv
import json
from xml.etree import ElementTree

import pytest
import sqlalchemy as sa

from tests.support.bookshop import book, book_title, bookshop, save
from webclassify.errors import UserError
from webclassify.learn import site_results
from webclassify.learn import sites as learning
from webclassify.learn.saved_pages import map_folder
from webclassify.learn.sites import learn_site, store_folder
from webclassify.store.database import Database
from webclassify.store.runs import Run
from webclassify.store.templates import load_template
from webclassify.templates import apply, from_data


@pytest.fixture
def folder(tmp_path):
    return save(bookshop(), tmp_path / "shop.example.com", "gbk")


@pytest.fixture
def learned(sqlite_url, folder):
    with Database.open(sqlite_url) as database:
        learn(database, folder)
        yield database


def learn(database, folder):
    return learn_site(database, store_folder(database, folder, "", None, pytest.fail))


def select(database, query):
    with database.read() as connection:
        return connection.execute(sa.text(query)).all()


def test_saved_site_becomes_families_a_tree_and_records(database, folder):
    books, stories, shelves, *lone = learn(database, folder)

    assert (books.name, books.pages, books.records) == ("shop.example.com/books/b/*.html", 15, 15)
    assert (stories.records, shelves.records, [family.fields for family in lone]) == (4, 3, [[], []])
    rows = {row["url"]: row for row in site_results.table_rows(database, books)}
    assert rows["https://shop.example.com/books/b/7.html"]["定价"] == ["27"]
    assert select(database, "SELECT parent_url, depth, template FROM site_pages WHERE url LIKE '%/b/7.html'") == [
        ("https://shop.example.com/books/list_5.html", 3, books.name)
    ]
    (home,) = site_results.children(database, None)
    assert [child["beneath"] for child in site_results.children(database, None, home["id"])] == [17, 4]


def test_learning_again_replaces_the_records_and_forgets_deleted_files(database, folder):
    learn(database, folder)
    (folder / "books/b/3.html").unlink()

    learn(database, folder)

    assert select(database, "SELECT COUNT(*), COUNT(DISTINCT url), COUNT(DISTINCT run_id) FROM records") == [
        (21, 21, 1)
    ]
    assert site_results.list_sites(database) == [{"crawl": "shop.example.com", "pages": 23, "families": 5}]


def test_page_that_does_not_fit_is_reported_and_has_no_record(learned, monkeypatch):
    strict = {"fields": {"price": {"select": ".facts", "match": r"定价\s*(2\d)"}}}
    monkeypatch.setattr(learning, "induce", lambda _, name: from_data(strict | {"name": name}))

    books = learn_site(learned)[0]

    assert (books.pages, books.records, len(list(site_results.table_rows(learned, books)))) == (15, 10, 10)
    assert "'price'" in select(learned, "SELECT misfit FROM site_pages WHERE url LIKE '%/b/12.html'")[0].misfit


def test_learning_that_fails_while_it_writes_loses_nothing(learned, monkeypatch):
    before = select(learned, "SELECT * FROM records")
    monkeypatch.setattr("webclassify.learn.queries.site_findings.save_records", lambda *_: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        learn_site(learned)

    assert select(learned, "SELECT * FROM records") == before != []


def test_export_writes_one_table_for_each_family_with_records(learned, tmp_path):
    books, *others = site_results.write_families(learned, None, tmp_path / "tables", "csv")

    assert (books.name, len(others)) == ("1-books-b-html.csv", 2)
    with books.open(encoding="utf-8-sig") as stream:
        assert sorted(row["书号"] for row in csv.DictReader(stream)) == [str(9000 + 7 * n) for n in range(15)]


def test_field_named_url_does_not_hide_the_page_s_address(learned):
    family = site_results.find_family(learned, None, 1)._replace(fields=["url"])

    assert site_results.table_columns(family) == ["page_url", "url"]


def test_kept_template_reads_a_page_that_the_site_did_not_have(learned):
    site_results.keep_template(learned, "图书", site_results.family_template(learned, None, 1))

    with learned.read() as connection:
        assert [book_title(99)] in apply(load_template(connection, "图书"), book(99)).values()


def test_leaves_are_written_as_xhtml(learned, tmp_path):
    assert site_results.write_leaves_as_xhtml(learned, None, tmp_path / "out") == 19
    assert len([ElementTree.parse(file) for file in (tmp_path / "out").iterdir()]) == 19


def test_folder_s_address_lets_absolute_links_into_the_tree(tmp_path):
    folder = save({"/": '<a href="http://a.cn/x/新闻/index.html">新闻</a>', "/新闻/": "<p>无"}, tmp_path / "copy")

    site_results.write_tree(map_folder(folder, "https://a.cn/x", pytest.fail), tmp_path / "tree.json")

    assert [page["parent"] for page in json.loads((tmp_path / "tree.json").read_bytes())["pages"]] == [None, 0]


def test_what_cannot_be_done_is_refused_with_the_cause(learned, folder, tmp_path):
    Run.join(learned, "taken", "topic", {}, None)
    (tmp_path / "empty").mkdir()
    refusals = {
        "numbered from 1 to 5": lambda: site_results.find_family(learned, None, 0),
        "only one page": lambda: site_results.family_template(learned, None, 5),
        "There are: shop.example.com": lambda: site_results.list_families(learned, "other"),
        "xlsx, csv, jsonl, jsonl.gz, not 'pdf'": lambda: site_results.write_families(learned, None, tmp_path, "pdf"),
        "name a folder": lambda: site_results.write_families(learned, None, tmp_path / "all.xlsx"),
        "belongs to the topic spider": lambda: store_folder(learned, folder, "", "taken", pytest.fail),
        "not a web address": lambda: store_folder(learned, folder, "shop", None, pytest.fail),
        "holds no web pages": lambda: store_folder(learned, tmp_path / "empty", "", None, pytest.fail),
    }

    for message, attempt in refusals.items():
        with pytest.raises(UserError, match=message):
            attempt()
