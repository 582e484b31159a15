import json
import subprocess
import sys

import pytest


@pytest.fixture
def template(tmp_path):
    (tmp_path / "pages").mkdir()
    for number, author in enumerate(["王芳", "李强", "赵敏"]):
        page = f"<h1>关于第{number}次停水检修的通知</h1><p>作者：{author}　来源：市自来水公司"
        (tmp_path / "pages" / f"{number}.html").write_text(page, encoding="gbk")
    (tmp_path / "list.html").write_text("<ul><li><a href=0.html>通知</a></ul>", encoding="utf-8")

    def run(*arguments):
        command = [sys.executable, "-m", "webclassify", "template", *arguments]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", check=False)

    return run


def rows(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_a_learned_template_reads_the_pages_that_fit_and_reports_the_others(template):
    template("learn", "pages/0.html", "--field", "author=王芳", "--select", "title=h1", "--out", "t.json")

    done = template("apply", "t.json", "list.html", "missing.html", "pages/1.html")

    misfit, missing, fit = rows(done)
    assert fit["fields"] == {"author": ["李强"], "title": ["关于第1次停水检修的通知"]}
    assert misfit["failed"] == ["author", "title"]
    assert "missing.html" in missing["error"]
    assert done.returncode == 1


def test_an_induced_template_is_shown_and_applied_to_a_folder(template):
    template("induce", "pages", "--out", "t.json")

    assert "p | 作者：{作者} 来源：{来源}" in template("show", "t.json").stdout
    assert [row["fields"]["作者"] for row in rows(template("apply", "t.json", "pages"))] == [
        ["王芳"],
        ["李强"],
        ["赵敏"],
    ]


def test_a_list_page_gives_its_rows(template, tmp_path):
    keys = {"version": 1, "fields": {"title": "h1"}, "list": {"rows": "li", "fields": {"link": "a"}}}
    (tmp_path / "t.json").write_text(json.dumps(keys))

    done = template("apply", "t.json", "list.html", "--url", "http://example.com/")

    assert rows(done)[0]["rows"] == [{"link": ["http://example.com/0.html"]}]
    assert "List, with rows at li" in template("show", "t.json").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["learn", "list.html", "--out", "t.json"], "Say what to find"),
        (["learn", "list.html", "--field", "通知", "--out", "t.json"], "NAME=VALUE"),
        (["induce", "list.html", "--out", "t.json"], "at least two pages"),
        (["induce", "list.html", "list.html", "--out", "t.json"], "Nothing varies"),
        (["induce", "pages", "--out", "list.html"], "is not a template"),
        (["apply", "list.html", "pages"], "is not JSON"),
    ],
)
def test_a_mistake_gets_a_message_and_writes_nothing(template, tmp_path, arguments, message):
    done = template(*arguments)

    assert message in done.stderr
    assert done.returncode and "Traceback" not in done.stderr
    assert not (tmp_path / "t.json").exists()
