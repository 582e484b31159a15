import csv
import json
from xml.etree import ElementTree

import pytest

from tests.support.bookshop import book, book_title, bookshop, save
from tests.support.storing import select
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.learn import site_results
from webclassify.learn import sites as learning
from webclassify.learn.columns import Column, carried_over, columns_of
from webclassify.learn.kept_templates import TemplateExistsError, keep_template, list_kept, remove_kept
from webclassify.learn.saved_pages import map_folder
from webclassify.learn.sites import learn_site, store_folder
from webclassify.store.database import Database
from webclassify.store.runs import Run
from webclassify.store.templates import load_template
from webclassify.templates import apply, from_data
from webclassify.watch.sources import add_sources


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


def test_saved_site_becomes_families_a_tree_and_records(database, folder):
    books, stories, shelves, *lone = learn(database, folder)

    assert (books.name, books.pages, books.records) == ("shop.example.com/books/b/*.html", 15, 15)
    assert (stories.records, shelves.records, [family.fields for family in lone]) == (4, 3, [[], []])
    rows = {row["url"]: row for row in site_results.table_rows(database, books)}
    assert rows["https://shop.example.com/books/b/7.html"]["定价"] == ["27"]
    assert select(database, "SELECT parent_url, depth, template FROM site_pages WHERE url LIKE '%/b/7.html'") == [
        ("https://shop.example.com/books/list_5.html", 3, books.name)
    ]
    assert [child["beneath"] for child in site_results.open_branch(database, None).children] == [17, 4]


def test_a_branch_knows_the_way_to_it_and_how_many_children_it_has(learned):
    books = site_results.open_branch(learned, None).children[0]

    whole, part = (site_results.open_branch(learned, None, books["id"], *window) for window in ((), (2, 2)))

    assert [page["title"] for page in part.trail] == ["山海书店", "图书"]
    assert (part.children, part.total) == (whole.children[2:4], len(whole.children))
    assert site_results.open_branch(learned, None, 10**30) == site_results.open_branch(learned, None)


def choose(database, number, names, *hidden):
    family = site_results.find_family(database, None, number)
    return site_results.choose_columns(database, None, family, names, set(family.fields) - set(hidden))


def test_renamed_and_hidden_columns_hold_for_the_table_and_the_template_and_follow_the_pages(database, folder):
    learn(database, folder)
    choose(database, 1, {"定价": "价格"}, "书号")
    for number in range(3, 15):
        (folder / f"books/b/{number}.html").unlink()

    (books,) = [family for family in learn(database, folder) if "定价" in family.fields]

    assert books.number != 1
    row = next(site_results.table_rows(database, site_results.find_family(database, None, books.number)))
    record = apply(site_results.family_template(database, None, books.number), book(7))
    assert (row["价格"], record["价格"]) == (["20"], ["27"])
    assert not {"定价", "书号"} & {*row, *record}


def test_a_column_is_known_again_by_its_values_and_keeps_the_name_that_a_new_field_also_has():
    choices = [Column("field", "姓名"), Column("field_2", "field_2", False), Column("gone", "备注")]
    pages = [({"field": ["王芳"], "field_2": ["广告"]}, {"field": ["新"], "field_2": ["王芳"], "field_3": ["广告"]})]

    columns = columns_of(["姓名", "field", "field_2", "field_3"], carried_over(choices, pages))

    assert [column[1:] for column in columns] == [("姓名_2", True), ("field", True), ("姓名", True), ("field_3", False)]


@pytest.mark.parametrize(
    ("names", "cause"),
    [({"定价": "书号"}, "Two columns"), ({"定价": "价{格}"}, "without"), ({"定价": "价" * 101}, "100")],
)
def test_a_column_s_name_must_be_its_own_and_fit_a_template(learned, names, cause):
    with pytest.raises(UserError, match=cause):
        choose(learned, 1, names)


def test_a_kept_template_is_listed_with_its_family_and_is_not_replaced_unasked(database, folder):
    example = learn(database, folder)[0].example
    books, stories = (site_results.family_template(database, None, number) for number in (1, 2))
    keep_template(database, "图书", books, example=example)
    keep_template(database, "图书", books, example=example)

    with pytest.raises(TemplateExistsError):
        keep_template(database, " 图书", stories)
    learn(database, folder)

    assert [kept[2:] for kept in list_kept(database)] == [(list(books.field_names), "shop.example.com", 1, [])]
    keep_template(database, "图书", stories, replace=True)
    assert [kept[2:] for kept in list_kept(database)] == [(list(stories.field_names), None, None, [])]


def test_a_template_that_a_watched_column_uses_is_not_removed(learned):
    keep_template(learned, "图书", site_results.family_template(learned, None, 1))
    add_sources(learned, [Source("https://shop.example.com/books/", name="新书", template="图书")])

    with pytest.raises(UserError, match="新书"):
        remove_kept(learned, "图书")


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
    keep_template(learned, "图书", site_results.family_template(learned, None, 1))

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
