"""The manual says what the product does, and leaves nothing out."""

import os
import re
import shlex
import sqlite3
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import pytest
import sqlalchemy as sa
from typer.main import get_command

from tests.support.crawling import NO_DELAY_OPTIONS, ROOT
from tests.support.forking import fork
from webclassify.actions.running.jobs import SPIDERS
from webclassify.cli import build_app

DOCS = ROOT / "docs"
READMES = sorted(ROOT.glob("README*.md"))
PAGES = [*READMES, *sorted(DOCS.rglob("*.md"))]
WALK_THROUGHS = ["find.md", "watch.md", "discover.md", "brief.md", "learn.md"]
PRACTICE_SITE = "http://127.0.0.1:8800/"

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def manual(name):
    return (DOCS / name).read_text("utf-8")


def sections(name):
    return dict(re.findall(r"^## ([^\n]+)\n(.*?)(?=^## |\Z)", manual(name), re.S | re.M))


def first_column(text):
    """What the tables of a text name, in code type, in their first column."""
    return [name for cell in re.findall(r"^\|(.*?)\|", text, re.M) for name in re.findall(r"`(.*?)`", cell)]


def without_fences(page):
    return re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.S)


def fences(page):
    return re.findall(r"```.*?```", page.read_text("utf-8"), re.S)


def links(page):
    return re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", without_fences(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.+)", without_fences(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def command_names(command, prefix=""):
    for name, child in command.commands.items():
        yield from command_names(child, f"{prefix}{name} ") if hasattr(child, "commands") else [prefix + name]


@each_page
def test_links_lead_to_a_file_and_a_heading(page):
    targets = [(page.parent / path if path else page, anchor) for path, anchor in links(page)]

    assert [(file, anchor) for file, anchor in targets if not file.exists()] == []
    assert [(file, anchor) for file, anchor in targets if anchor and anchor not in anchors(file)] == []


@pytest.mark.parametrize(
    ("index", "pages"),
    [
        ("README.md", "docs/*.md"),
        ("docs/README.md", "docs/*.md"),
        ("README.zh.md", "docs/zh/*.md"),
        ("docs/zh/README.md", "docs/zh/*.md"),
    ],
)
def test_each_index_links_every_page(index, pages):
    page = ROOT / index

    assert set(ROOT.glob(pages)) - {page} <= {page.parent / path for path, _ in links(page)}


def test_chinese_readme_links_what_the_english_one_does():
    english, chinese = ({path.replace("/zh/", "/") for path, _ in links(readme)} for readme in READMES)

    assert english ^ chinese == {readme.name for readme in READMES}


@pytest.mark.parametrize("name", WALK_THROUGHS)
def test_chinese_walk_through_has_the_english_commands_and_output(name):
    """So following the English one, below, tests both."""
    assert fences(DOCS / "zh" / name) == fences(DOCS / name) != []


def test_the_table_of_commands_is_complete():
    documented = {re.sub(r" [A-Z].*", "", name) for name in first_column(manual("commands.md"))}

    assert documented == set(command_names(get_command(build_app())))


@pytest.mark.parametrize("spider", SPIDERS)
def test_the_tables_of_spider_arguments_are_complete(spider):
    tables = sections("spiders.md")
    documented = first_column(tables["Every spider"] + tables[f"`{spider}`"].partition("\n### ")[0])

    assert set(documented) == set(SPIDERS[spider].meanings())


def test_every_setting_of_our_own_is_documented():
    code = "".join(file.read_text("utf-8") for file in (ROOT / "webclassify").rglob("*.py"))

    assert set(re.findall(r"WEBCLASSIFY_\w+", manual("settings.md"))) == set(re.findall(r"WEBCLASSIFY_\w+", code))


def test_every_view_is_documented_with_its_columns(database):
    inspector = sa.inspect(database.engine)
    documented = {name.strip("`"): text for name, text in sections("database.md").items() if name.startswith("`")}

    assert documented.keys() == set(inspector.get_view_names())
    for view, text in documented.items():
        assert [column["name"] for column in inspector.get_columns(view) if f"`{column['name']}`" not in text] == []


def test_readme_query_gives_the_output_shown(tmp_path):
    subprocess.run([sys.executable, "-m", "webclassify", "demo", "--port", "0"], cwd=tmp_path, check=True)

    (tmp_path / "demo.db").rename(tmp_path / "alone.db")  # the one file must hold everything

    for readme in READMES:
        query, shown = re.search(r"```sql\n(.*?)```\n```text\n(.*?)```", readme.read_text("utf-8"), re.S).groups()
        with closing(sqlite3.connect(tmp_path / "alone.db")) as connection:
            assert ["|".join(map(str, row)) for row in connection.execute(query)] == shown.splitlines()


def test_demo_gives_the_brief_shown(tmp_path):
    command = [sys.executable, "-m", "webclassify", "demo", "--brief", "--port", "0"]
    in_china = os.environ | {"TZ": "Asia/Shanghai"}
    printed = subprocess.run(command, cwd=tmp_path, env=in_china, capture_output=True, encoding="utf-8").stdout

    shown = re.search(r"```text\n(.*?)```", manual("brief.md"), re.S)[1]
    expected, found = (re.sub(r"\d", "0", text).splitlines() for text in (shown, printed))
    assert [line for line in expected if line not in found] == [], printed


def test_python_example_runs():
    names = {}
    for code in re.findall(r"```python\n(.*?)```", manual("python.md"), re.S):
        exec(code, names)

    assert (names["verdict"].label, names["attachment"].text) == ("体育", "申报指南")


@contextmanager
def practice_site(*options):
    command = [sys.executable, DOCS / "practice_site.py", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield re.search(r"http://[\d.]+:(\d+)/", server.stdout.readline())
        finally:
            server.terminate()


@pytest.mark.parametrize("name", WALK_THROUGHS)
def test_walk_through_can_be_followed(name, tmp_path):
    """Each command succeeds, and the crawls sum up as shown. Tables are not compared, as a pipe gets JSON."""
    with ExitStack() as running:
        home, port = running.enter_context(practice_site("--port", "0")).group(0, 1)
        for step in sections(name).values():
            if "`--later`" in step:
                running.close()
                running.enter_context(practice_site("--port", port, "--later"))
            printed = ""
            for line in "".join(re.findall(r"```bash\n(.*?)```", step, re.S)).splitlines():
                words = shlex.split(line.replace(PRACTICE_SITE, home))
                command = [sys.executable, "-m", *words, *(NO_DELAY_OPTIONS if words[1] == "crawl" else [])]
                (log := tmp_path / "printed.log").write_text("")
                (process := fork(command, log, cwd=tmp_path)).join()
                printed += log.read_text("utf-8")
                assert process.exitcode == 0, (line, printed)
            shown = re.findall(r"^ *((?:Topic|Labels|Notices|Learned the site):.*)", step, re.M)
            assert [line for line in shown if line not in printed] == [], printed
