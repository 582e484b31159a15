import os
import subprocess
import sys
from contextlib import suppress

import pytest

from tests.support.corpora import on_a_terminal
from tests.support.site import STORIES, article
from webclassify.actions.doctor import examine
from webclassify.actions.running.jobs import SPIDERS
from webclassify.cli import GROUPS
from webclassify.cli.output import as_plain_text
from webclassify.files.warc import Capture, write_warc


@pytest.mark.parametrize(
    ("value", "shown"),
    [
        (False, "no"),
        (True, "yes"),
        (0, "0"),
        (-0.0001, "0.000"),
        (-0.25, "-0.250"),
        (["a.pdf", "b\x1b.doc"], "a.pdf, b.doc"),
        ({"项目": ["茶园"], "金额": "800"}, "项目: 茶园\n金额: 800"),
    ],
)
def test_a_person_is_shown_words_rather_than_python_values(value, shown):
    assert as_plain_text(value) == shown


def test_crawl_help_names_each_spider_with_its_arguments():
    shown = " ".join(on_a_terminal("crawl", "--help"))

    assert "site: Fetch a whole site, then learn it. -a seeds, max_pages, model, allow, deny, headers," in shown
    assert [spider for spider in SPIDERS if f" {spider}: " not in shown] == []


@pytest.mark.parametrize("spider", SPIDERS)
def test_a_spiders_help_explains_its_own_arguments(spider):
    explained = [line.split(maxsplit=2) for line in on_a_terminal("crawl", spider, "--help") if line.startswith("-a ")]

    assert [name for _, name, meaning in explained if meaning[0] != "."] == list(SPIDERS[spider].meanings())


def test_help_is_grouped_by_job_and_doctor_says_how_to_get_what_is_missing(monkeypatch):
    shown = subprocess.run([sys.executable, "-m", "webclassify", "--help"], capture_output=True, text=True).stdout
    assert [line for line in shown.splitlines() if line.endswith(":")] == ["Options:", *(f"{one}:" for one in GROUPS)]

    monkeypatch.setenv("WEBCLASSIFY_CHROMIUM", "no-such-browser")
    [line] = [line for line in on_a_terminal("doctor") if line.startswith("Chromium")]
    assert line.startswith("Chromium no render install")
    assert {part.name: part.to_get for part in examine()}["extra parquet"].startswith("pip install 'pyarrow")


def test_top_level_help_loads_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "webclassify", "--help"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr.split()

    assert {"scrapy", "sqlalchemy", "numpy", "webclassify.actions", "webclassify.page"}.isdisjoint(imported)


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_progress_is_drawn_on_a_terminal_and_stays_out_of_the_results(tmp_path):
    pages = [Capture(f"http://a.example{story.path}", None, "text/html", article(story).encode()) for story in STORIES]
    write_warc(archive := tmp_path / "[red]a.warc", pages)
    screen, terminal = os.openpty()
    command, drawn = [sys.executable, "-m", "webclassify", "extract", archive], b""
    with (tmp_path / "out").open("wb") as results:
        process = subprocess.Popen(command, stdout=results, stderr=terminal, env=os.environ | {"TERM": "xterm"})
    os.close(terminal)
    with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as stream:
        while chunk := stream.read(4096):
            drawn += chunk

    assert (process.wait(), b"Reading [red]a.warc" in drawn, b"100%" in drawn) == (0, True, True)
    assert [line[:1] for line in (tmp_path / "out").read_bytes().splitlines()] == [b"{"] * len(STORIES)
