"""Web archives go through the pipelines of a crawl, with no fetching."""

import gzip
import io
import json
from datetime import UTC, datetime

import pytest
from typer.testing import CliRunner
from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

import webclassify
from tests.support.columns import Column, title
from tests.support.corpora import run
from tests.support.crawling import NO_DELAY
from tests.support.site import STORIES, article, document, hub
from tests.support.storing import select
from webclassify.actions.results.importing import import_archives
from webclassify.cli import build_app
from webclassify.errors import UserError
from webclassify.files.warc import Archive
from webclassify.pipelines import store
from webclassify.store.database import Database

HOME = "http://a.example"
READ = "url, title, text, published_at, label, duplicate_of"


def record(path, body="", day=1, status="200 OK", kind="response", about=(), **head):
    stream, data = io.BytesIO(), body.encode() if isinstance(body, str) else body
    fields = {"Content-Type": "text/html"} | {name.replace("_", "-"): value for name, value in head.items()}
    how = {"warc_headers_dict": {"WARC-Date": f"2024-03-0{day}T08:00:00Z", **dict(about)}}
    how["http_headers"] = StatusAndHeaders(status, list(fields.items()), protocol="HTTP/1.1")
    writer = WARCWriter(stream, gzip=False)
    writer.write_record(writer.create_warc_record(HOME + path, kind, io.BytesIO(data), len(data), **how))
    return stream.getvalue()


def imported(database, path, *records):
    path.write_bytes(b"".join(records))
    [counts] = run("import", path, "--db", database.url)
    return {name: count for name, count in counts.items() if count and name != "crawl"}


def rows(database, query=f"SELECT {READ} FROM pages ORDER BY url"):
    return select(database, query)


def split(story):
    """The story on two pages, by path."""
    pager = '<div class="page"><a href="/s.html">1</a><a href="/s_2.html">2</a><a href="/s_2.html">下一页</a></div>'
    more = article(STORIES[5]).replace(STORIES[5].title, story.title)
    back = pager.replace('<a href="/s_2.html">下一页</a>', '<a href="/s.html">上一页</a>')
    return {"/s.html": article(story, pager), "/s_2.html": more.replace("</body>", f"{back}</body>")}


def test_articles_are_labelled_and_found_and_every_other_reply_is_counted(database, tmp_path):
    first, second = STORIES[:2]
    packed = gzip.compress(article(second).replace("utf-8", "gbk").encode("gbk"))
    records = [
        record("/1", article(first)),
        record(
            "/2", b"%x\r\n%s\r\n0\r\n\r\n" % (len(packed), packed), Content_Encoding="gzip", Transfer_Encoding="chunked"
        ),
        record("/copy", article(first)),
        record("/", hub({story.path: story.title for story in STORIES})),
        record("/1", day=2, kind="revisit"),
        record("/moved", status="301 Moved"),
        record("/a.png", b"\x89PNG", Content_Type="image/png"),
        record("/a.pdf", b"%PDF-1.7"),
        record("/gone", document("404 Not Found", "<h1>404 Not Found</h1>")),
        record("/private", article(STORIES[2], head='<meta name="robots" content="noindex">')),
    ]
    skipped = {"hubs": 1, "revisits": 1, "not_200": 1, "not_html": 2, "error_pages": 1, "noindex": 1}

    assert imported(database, tmp_path / "a.warc", *records) == {"stored": 3, "duplicates": 1, **skipped}

    stored = rows(database)
    assert [(row.title, row.label, row.duplicate_of) for row in stored] == [
        (first.title, first.channel, None),
        (second.title, second.channel, None),
        (first.title, first.channel, f"{HOME}/1"),
    ]
    [hit] = run("search", second.title, "--crawl", "a.warc", "--db", database.url)
    assert (hit["url"], hit["facts"]["kind"]) == (f"{HOME}/2", "other")
    assert imported(database, tmp_path / "a.warc", *records) == {"known": 3, **skipped}
    assert rows(database) == stored


def test_latest_capture_of_a_page_is_its_row_in_any_order(database, tmp_path):
    old, new, newest = (record("/1", article(story), day) for day, story in enumerate(STORIES[:3], 1))

    assert imported(database, tmp_path / "a.warc", new, old, newest) == {"stored": 2, "known": 1}

    assert [row.title for row in rows(database)] == [STORIES[2].title]
    assert rows(database, "SELECT title FROM page_versions") == [(STORIES[1].title,)]
    run("export", tmp_path / "a.jsonl", "--db", database.url)
    fetched_at = json.loads((tmp_path / "a.jsonl").read_text("utf-8"))["fetched_at"]
    assert datetime.fromisoformat(fetched_at) == datetime(2024, 3, 3, 8, tzinfo=UTC)


def test_fault_in_a_pipeline_costs_only_its_page(sqlite_url, tmp_path, monkeypatch):
    def read_facts(page, sound=store.read_facts):
        return {}["fault"] if page.url == f"{HOME}/1" else sound(page)

    monkeypatch.setattr(store, "read_facts", read_facts)
    (path := tmp_path / "a.warc").write_bytes(b"".join(record(f"/{n}", article(STORIES[n])) for n in range(3)))

    with Database.open(sqlite_url) as database:
        counts = import_archives(database, [path], (errors := []).append)

        assert [row.url for row in rows(database)] == [f"{HOME}/0", f"{HOME}/2"]
    assert (counts.stored, counts.unreadable) == (2, 1)
    assert [f"{HOME}/1" in str(error) for error in errors] == [True]


def test_parts_of_an_article_are_joined_though_they_lie_apart(sqlite_url, tmp_path):
    first, second = (record(*part) for part in split(STORIES[0]).items())

    with Database.open(sqlite_url) as database:
        counts = imported(database, tmp_path / "a.warc", second, record("/x", article(STORIES[1])), first)
        text = rows(database)[0].text

    assert counts == {"stored": 2, "later_parts": 1}
    assert text.split() == " ".join([*STORIES[0].paragraphs, *STORIES[5].paragraphs]).split()


def test_later_capture_of_only_the_first_part_leaves_the_whole_article(sqlite_url, tmp_path):
    parts = split(STORIES[0])
    with Database.open(sqlite_url) as database:
        imported(database, tmp_path / "a.warc", *(record(*part) for part in parts.items()))
        whole = rows(database)

        assert imported(database, tmp_path / "b.warc", record("/s.html", parts["/s.html"], day=2)) == {"refused": 1}
        assert rows(database) == whole


@pytest.mark.parametrize("about", [{"WARC-Truncated": "length"}, {"WARC-Segment-Number": "1"}])
def test_record_that_holds_a_part_of_its_reply_is_counted_and_is_no_page(sqlite_url, tmp_path, about):
    page, path = article(STORIES[0]), tmp_path / "b.warc"
    cut = record("/1", page[: page.index(STORIES[0].paragraphs[-1])], day=2, about=about)
    with Database.open(sqlite_url) as database:
        imported(database, tmp_path / "a.warc", record("/1", page))
        whole = rows(database)

        assert imported(database, path, cut) == {"truncated": 1}
        assert rows(database) == whole
    extracted = CliRunner().invoke(build_app(), ["extract", str(path)])
    assert (extracted.stdout, "truncated 1" in extracted.stderr) == ("", True)


def test_import_and_saved_site_go_on_with_the_crawl_that_has_the_title(sqlite_url, tmp_path):
    (archive := tmp_path / "a.warc").write_bytes(record("/1", article(STORIES[0])))
    (folder := tmp_path / "saved").mkdir()
    (folder / "index.html").write_text(article(STORIES[1]), "utf-8")
    for words, title_given in ((["import", archive], "存档"), (["site", "learn", folder], "旧站")):
        run(*words, "--db", sqlite_url)
        run("crawls", "rename", words[-1].name, title_given, "--db", sqlite_url)
        run(*words, "--crawl", title_given, "--db", sqlite_url)

    with Database.open(sqlite_url) as database:
        assert rows(database, "SELECT name, title FROM crawls ORDER BY id") == [("a.warc", "存档"), ("saved", "旧站")]


def test_exported_archive_gives_the_same_pages_again_and_leaves_its_own_database_alone(site, sqlite_url, tmp_path):
    for path, page in {**split(STORIES[0]), "/1": article(STORIES[1]), "/": hub(["/s.html", "/1", "/2"])}.items():
        site[path] = page
    site["/2"] = article(STORIES[1])
    column, copy = Column(site).add(1, 2), f"sqlite:///{tmp_path}/copy.db"
    webclassify.crawl("topic", seeds=site.url(), db=sqlite_url, settings=NO_DELAY)
    webclassify.crawl("collect", seeds=column.url, db=sqlite_url, settings=NO_DELAY)
    run("export", archive := tmp_path / "a.warc.gz", "--db", sqlite_url)
    site.hits.clear()

    [own], [other] = run("import", archive, "--db", sqlite_url), run("import", archive, "--db", copy)

    assert (own["known"], own["stored"], other["stored"], site.hits) == (5, 0, 5, [])
    with Database.open(sqlite_url) as before, Database.open(copy) as after:
        assert rows(after) == rows(before)
        assert title(1) in {row.title for row in rows(after)}


def test_damaged_file_is_an_error_that_costs_neither_its_first_pages_nor_other_files(sqlite_url, tmp_path):
    one, two, three = (record(story.path, article(story)) for story in STORIES[:3])
    files = {"cut.warc.gz": gzip.compress(one) + gzip.compress(two)[:-30], "no.warc": b"<html>", "empty.warc": b""}
    for name, content in (files := files | {"packed.warc": gzip.compress(three)}).items():
        (tmp_path / name).write_bytes(content)

    result = CliRunner().invoke(build_app(), ["import", *(str(tmp_path / name) for name in files), "--db", sqlite_url])

    assert (result.exit_code, json.loads(result.stdout)["stored"]) == (1, 2)
    assert (result.stderr.count("cut short"), result.stderr.count("not a web archive")) == (1, 2)


def test_damaged_gzip_member_gives_no_page_and_costs_none_before_it(tmp_path):
    long, path, read = "<p>甲</p>" * 20_000, tmp_path / "a.warc.gz", []
    whole = gzip.compress(record("/1", long)) + bytes(9) + gzip.compress(record("/2", "<p>乙</p>"))
    path.write_bytes(whole + gzip.compress(record("/3", "<p>third</p>"), compresslevel=0).replace(b"third", b"thirt"))

    with pytest.raises(UserError, match="damaged after 2 records"):
        read.extend(capture.data.decode() for capture in Archive(path))

    assert read == [long, "<p>乙</p>"]


def test_archive_that_is_cut_anywhere_in_a_record_is_not_taken_for_whole(tmp_path):
    whole, path = record("/1", "<p>甲</p>"), tmp_path / "a.warc"
    for last in (record("/2", "<p>乙</p>"), record("/a.png", b"\x89PNG", Content_Type="image/png")):
        for size in range(1, len(last.rstrip())):
            path.write_bytes(whole + last[:size])
            with pytest.raises(UserError, match="cut short"):
                list(Archive(path))
