"""The docs say what the product does."""

import re
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from typer.main import get_command

from tests.support.crawling import ROOT
from webclassify.cli import build_app

READMES = sorted(ROOT.glob("README*.md"))
PAGES = [*READMES, *sorted(ROOT.glob("docs/*.md"))]


def command_names(command, prefix="webclassify"):
    for name, child in getattr(command, "commands", {}).items():
        yield from command_names(child, f"{prefix} {name}") if hasattr(child, "commands") else [f"{prefix} {name}"]


def test_readme_query_gives_the_output_shown(tmp_path):
    subprocess.run([sys.executable, "-m", "webclassify", "demo", "--port", "0"], cwd=tmp_path, check=True)

    (tmp_path / "demo.db").rename(tmp_path / "alone.db")  # the one file must hold everything

    for readme in READMES:
        query, shown = re.search(r"```sql\n(.*?)```\n```text\n(.*?)```", readme.read_text("utf-8"), re.S).groups()
        with closing(sqlite3.connect(tmp_path / "alone.db")) as connection:
            assert ["|".join(map(str, row)) for row in connection.execute(query)] == shown.splitlines()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text("utf-8"), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_is_in_the_manual():
    manual = "".join(page.read_text("utf-8") for page in PAGES)

    assert [name for name in command_names(get_command(build_app())) if name not in manual] == []
