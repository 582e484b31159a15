"""Parquet, compressed JSON lines, WARC and Markdown, and the filters of corpus builders."""

import gzip
import hashlib
import json
from datetime import date, datetime

import pandas as pd
import pytest
from typer.testing import CliRunner
from warcio.archiveiterator import ArchiveIterator

import webclassify
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES
from tests.support.storing import store_page
from webclassify.cli import build_app
from webclassify.errors import UserError
from webclassify.files.plain import MAX_BYTES, read_bytes


def crawl(database, site, stories):
    site.publish(stories)
    webclassify.crawl("topic", seeds=site.url(), db=database.url, settings=NO_DELAY)


def titles(path):
    return {json.loads(line)["title"] for line in gzip.decompress(path.read_bytes()).splitlines()}


def test_parquet_has_typed_days_and_times(database, tmp_path):
    for number, published in enumerate(["2024-03-05", "2024-03-06T09:30", None]):
        store_page(database, f"http://a.example/{number}", text=f"正文{number}", published_at=published)
    run("export", tmp_path / "a.parquet", "--db", database.url)

    pages = pd.read_parquet(tmp_path / "a.parquet").sort_values("url")
    assert list(pages["published_day"]) == [date(2024, 3, 5), date(2024, 3, 6), None]
    assert list(pages["published_time"].dropna()) == [datetime(2024, 3, 6, 9, 30)]
    assert (str(pages["first_seen_at"].dt.tz), set(pages["language"])) == ("UTC", {"zh"})
    assert pages["text_hash"].iloc[0] == hashlib.sha256("正文0".encode()).hexdigest()


def test_archive_is_read_back_whole_and_a_cut_one_is_an_error(database, site, tmp_path):
    crawl(database, site, STORIES[:3])
    store_page(database, "http://a.example/pruned")
    told = CliRunner().invoke(build_app(), ["export", str(path := tmp_path / "a.warc.gz"), "--db", database.url]).stderr

    assert "no raw bytes: 1" in told
    with path.open("rb") as stream:
        assert [record.rec_type for record in ArchiveIterator(stream, check_digests="raise")].count("response") == 3
    pages = run("extract", path, "--markdown")
    assert {(page["url"], page["title"]) for page in pages} == {(site.url(one.path), one.title) for one in STORIES[:3]}
    assert pages[0]["markdown"].startswith(f'---\nurl: "{pages[0]["url"]}"\n')

    for cut, whole in ((path, path.read_bytes()), (tmp_path / "a.warc", gzip.decompress(path.read_bytes()))):
        cut.write_bytes(whole[:-200])
        result = CliRunner().invoke(build_app(), ["extract", str(cut)])
        assert (result.exit_code, len(result.stdout.splitlines()), "cut short" in result.stderr) == (1, 2, True)


def test_what_is_new_is_exported_once_and_markdown_has_its_source(database, site, tmp_path):
    path, db = tmp_path / "new.jsonl.gz", ("--db", database.url)
    crawl(database, site, STORIES[:2])
    (tmp_path / "taken.jsonl.gz").mkdir()
    with pytest.raises(UserError, match="Cannot write"):
        run("export", tmp_path / "taken.jsonl.gz", "--new", *db)
    run("export", path, "--new", *db)
    assert titles(path) == {story.title for story in STORIES[:2]}

    crawl(database, site, STORIES[:3])
    run("export", path, "--new", *db)
    assert titles(path) == {page["title"] for page in run("search", "--since-run", 1, *db)} == {STORIES[2].title}

    run("export", tmp_path / "md", "--markdown", "--since-run", 1, *db)
    [file] = (tmp_path / "md").rglob("*.md")
    front, _, body = file.read_text("utf-8").removeprefix("---\n").partition("---\n")
    values = {name: json.loads(value) for name, value in (line.split(": ", 1) for line in front.splitlines())}
    assert all(values[name] for name in ("url", "fetched_at", "text_hash", "model_fingerprint"))
    assert body.split() == ["#", *STORIES[2].title.split(), *" ".join(STORIES[2].paragraphs).split()]


def test_filters_on_score_language_and_length(database):
    store_page(database, "http://a.example/1", "甲", "正文" * 50, score=0.9)
    store_page(database, "http://a.example/2", "乙", "正文", score=0.4)
    store_page(
        database, "http://a.example/3", "Budget", "The council approved the budget for the new library on Monday."
    )
    found = {"--min-score 0.5": {"甲"}, "--language ZH": {"甲", "乙"}, "--min-length 60": {"甲", "Budget"}}

    for line, expected in found.items():
        assert {page["title"] for page in run("search", *line.split(), "--db", database.url)} == expected
    for line in ("--min-score 90", "--language 中文", "--since-run 7", "--min-length -1"):
        with pytest.raises(UserError, match=line.split()[1]):
            run("search", *line.split(), "--db", database.url)


def test_file_over_the_limit_is_refused_unread(tmp_path):
    with (path := tmp_path / "a.csv").open("wb") as sparse:
        sparse.truncate(MAX_BYTES + 1)
    with pytest.raises(UserError, match="Split it"):
        read_bytes(path)
