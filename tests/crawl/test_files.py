"""A page's files in real crawls: large ones, and pictures."""

import hashlib
import random
from pathlib import Path

import pytest

import webclassify
from tests.support.attachments import docx
from tests.support.columns import Column
from tests.support.crawling import NO_DELAY
from tests.support.scans import saved, scan
from tests.support.site import Reply
from webclassify.actions.results.reprocess import reprocess
from webclassify.attachments import limits, ocr
from webclassify.crawling import fetching
from webclassify.crawling.spooling import IN_MEMORY
from webclassify.store.database import Database


def collect(column, crawls):
    webclassify.crawl("collect", seeds=[column.url], db=crawls.db, settings=NO_DELAY | {"RETRY_TIMES": 0})
    return {row.url.rpartition("/")[2]: row for row in crawls.rows("SELECT * FROM attachments")}


def test_large_file_is_kept_whole_or_not_at_all(site, crawls, monkeypatch):
    monkeypatch.setitem(fetching.FILE_LIMITS, "download_maxsize", 4 * IN_MEMORY)
    column, data = Column(site).add(1, 2, 3), b"Rar!" + random.Random(1).randbytes(3 * IN_MEMORY)
    column.notices[1] += "".join(f'<p><a href="/{name}.rar">材料</a></p>' for name in ("whole", "cut", "endless"))
    site["/whole.rar"] = site["/row.rar"] = Reply(data)
    site["/cut.rar"] = Reply(data[:-9], headers={"Content-Length": len(data)})
    site["/endless.rar"] = Reply(2 * data, headers={"Content-Length": "unknown"})
    site[column.path] = column.list_page(1).replace("/a/2.html", "/row.rar")

    files = collect(column, crawls)

    assert {name: row.sha256 for name, row in files.items()} == dict.fromkeys(
        ("whole.rar", "row.rar"), hashlib.sha256(data).hexdigest()
    )
    assert [path.read_bytes() for path in Path(files["row.rar"].folder).rglob("*") if path.is_file()] == [data]
    assert crawls.failures() == {site.url("/cut.rar"): "reply cut short", site.url("/endless.rar"): "reply too large"}


def test_file_with_new_bytes_has_changed_only_if_its_text_has(site, crawls):
    column = Column(site).add(1, 2, 3)
    column.notices[1] += '<p><a href="/form.docx">申报表</a></p>'
    site[column.path] = column.list_page(1).replace("/a/2.html", "/row.docx")
    for stamp, amount in enumerate((3000, 3000, 5000)):
        for name in ("form", "row"):
            site[f"/{name}.docx"] = Reply(docx(f"{name}：每户补贴{amount}元。", markup=f"<!--{stamp}-->"))
        folder = Path(collect(column, crawls)["row.docx"].folder)

    assert crawls.rows("SELECT run_id, kind FROM changes WHERE NOT first_run") == [(3, "changed")] * 2
    assert len(list(folder.rglob("*.docx"))) == 4


def test_scans_wait_for_the_ocr_extra_and_reading_them_later_is_no_change(site, crawls, tmp_path):
    column, picture = Column(site).add(1, 2, 3), scan(["明日上午停电"], size=(500, 500))
    column.notices[1] = '<p><img src="/notice.jpg"></p>'
    column.notices[3] += f'<p>{"各村要按时报送验收材料。" * 5}</p><p><img src="/photo.png"></p>'
    site["/notice.jpg"], site["/photo.png"] = Reply(saved(picture)), Reply(saved(picture, "PNG"))
    site["/row.pdf"] = Reply(saved(picture, "PDF", resolution=150))
    site[column.path] = column.list_page(1).replace("/a/2.html", "/row.pdf")
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['rapidocr'] = None")
    with pytest.MonkeyPatch.context() as without_the_extra:  # in the readers' processes
        without_the_extra.syspath_prepend(tmp_path)
        before = collect(column, crawls)

    with Database.open(crawls.db) as database:
        assert reprocess(database).files_changed == 2
    after = collect(column, crawls)

    for name in ("notice.jpg", "row.pdf"):
        assert before[name].unread == limits.scan(limits.NEEDS_OCR)
        assert (after[name].text, after[name].unread) == (f"{ocr.BEGINS}\n明日上午停电", None)
    assert after["photo.png"].unread == "unsupported kind: png"
    assert crawls.rows("SELECT kind FROM changes WHERE NOT first_run") == []


def test_attachment_with_no_address_is_a_failure_until_it_has_one(site, crawls):
    column = Column(site).add(1, 2, 3)
    column.notices[1] += '<p><a href="javascript:save(7)">名单.txt</a></p>'
    site["/7.txt"] = Reply("名单".encode(), headers={"Content-Type": "text/plain"})

    assert not collect(column, crawls)
    [failure] = crawls.rows("SELECT * FROM failures")
    assert (failure.url.endswith("#attachments"), failure.reason.endswith("名单.txt")) == (True, True)

    column.notices[1] = column.notices[1].replace("javascript:save(7)", "/7.txt")
    assert (list(collect(column, crawls)), crawls.rows("SELECT * FROM failures")) == (["7.txt"], [])
