import json

import pytest
from typer.testing import CliRunner

from tests.support.bookshop import bookshop, save
from webclassify.cli import build_app
from webclassify.errors import UserError
from webclassify.templates import load


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save(bookshop(), tmp_path / "shop")

    def invoke(command, status=0):
        result = CliRunner().invoke(build_app(), command.split(), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return invoke


def lines_of(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_cluster_names_an_unreadable_file_and_still_does_the_others(run):
    result = run("cluster shop/news/0.html gone.html shop/books/b/1.html shop/books/b/2.html", status=1)

    assert lines_of(result) == [
        {"file": "shop/news/0.html", "cluster": 2},
        {"file": "shop/books/b/1.html", "cluster": 1},
        {"file": "shop/books/b/2.html", "cluster": 1},
    ]
    assert "Cannot read gone.html" in result.stderr


def test_tree_and_xhtml_of_a_folder_need_no_database(run, tmp_path):
    assert "├─ /books/  图书  (17)" in run("site tree shop").stdout
    assert run("site xhtml shop/index.html").stdout.startswith("<?xml")
    run("site tree shop --out tree.dot")
    run("site xhtml shop --out clean")

    assert (tmp_path / "tree.dot").read_text("utf-8").count("->") == 23
    assert (tmp_path / "clean/books/b/1.html.xhtml").exists()
    assert list(tmp_path.glob("*.db")) == []


def test_shortened_tree_says_how_to_see_every_page(run):
    short, whole = run("site tree shop"), run("site tree shop --all")

    assert " more" in short.stdout
    assert "--all" in short.stderr
    assert " more" not in whole.stdout
    assert len(whole.stdout.splitlines()) == 24


def test_learned_site_gives_its_families_tables_and_templates(run, tmp_path):
    learned = lines_of(run("site learn shop"))
    kept = run("site template 1 --out book.json --name book")

    assert lines_of(run("site families --crawl shop")) == learned
    assert lines_of(run("site list")) == [{"crawl": "shop", "pages": 24, "families": 5}]
    assert lines_of(run("site table 1"))[0]["定价"] == ["20"]
    assert [file["rows"] for file in lines_of(run("site export tables"))] == [15, 4, 3]
    assert list(load(tmp_path / "book.json").field_names) == learned[0]["fields"]
    assert f"Wrote book.json, with the fields: {', '.join(learned[0]['fields'])}" in kept.stderr


def test_columns_are_renamed_and_hidden_and_a_kept_template_is_used_by_its_name(run):
    run("site learn shop")
    run("site template 1 --name book")
    columns = lines_of(run("site columns 1 --rename 定价=价格 --hide 书号"))

    assert {"field": "书号", "name": "书号", "shown": False} in columns
    for command, cause in {"columns 1 --hide 定": "no column '定'", "template 1 --name book": "--replace"}.items():
        with pytest.raises(UserError, match=cause):
            run(f"site {command}")
    run("site template 1 --name book --replace")
    assert [(kept["name"], kept["family"]) for kept in lines_of(run("template list"))] == [("book", 1)]
    assert lines_of(run("template apply book shop/books/b/1.html"))[0]["fields"]["价格"] == ["21"]
    run("template remove book")
    assert lines_of(run("template list")) == []


def test_table_of_a_family_with_no_common_path_is_named_after_its_host(run, tmp_path):
    save(
        {path: f'<h1>page {path}</h1><a href="/a/">a</a><a href="/b/">b</a>' for path in ("/", "/a/", "/b/")},
        tmp_path / "flat",
    )
    run("site learn flat --url http://tea.example/")

    assert [file["file"] for file in lines_of(run("site export tables"))] == ["tables/1-tea-example.xlsx"]


def test_terminal_shows_the_start_of_a_table_and_says_how_to_get_the_rest(run, monkeypatch):
    run("site learn shop")
    for module in ("site", "output"):
        monkeypatch.setattr(f"webclassify.cli.{module}.for_a_person", lambda: True)

    shown = run("site table 1").stdout

    assert "定价" in shown
    assert "Rows: 15." in shown
