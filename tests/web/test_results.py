import csv
import io
import json
import zipfile
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pytest
from parsel import Selector
from playwright.sync_api import expect

from tests.support.storing import store_page
from webclassify.actions.labelling.stored_labels import corrected_texts
from webclassify.labelling import starter_model
from webclassify.store.attachments import Attachment, keep_file, set_attachments
from webclassify.store.database import Database
from webclassify.store.duplicates import Original

MATCH, TEA, COPY = "http://sport.example/1", "http://www.farm.example/2?a=1&b=2", "http://copy.example/3"
MATCH_TEXT = "联赛第十轮昨晚结束，主队补时进球。\n教练称赞球员，球迷涌入球场。"
MARKUP = '<script>alert(1)</script>"><img src=x>{{7*7}}'


def by_starter(label):
    return {"label": label, "score": 0.9, "model_name": "starter", "model_fingerprint": starter_model().fingerprint}


def fill(database):
    first = store_page(database, MATCH, "主队绝杀", MATCH_TEXT, published_at="2024-03-01", **by_starter("体育"))
    store_page(database, TEA, "茶园通知", "每亩茶园补贴三百元。", published_at="2024-05-01", label="农业")
    store_page(database, COPY, "转载：主队绝杀", MATCH_TEXT, original=Original(first, MATCH))
    return first


def attach(client, document, folder, name, text):
    sha256 = keep_file(client.database, folder, text.encode(), name)
    with client.database.write() as connection:
        set_attachments(connection, document, [Attachment("http://sport.example/file", name, sha256)])


def view(client, path="/results/", **query):
    return Selector(client.get(path, query_string=query, follow_redirects=True).text)


def titles(screen):
    return screen.css(".hits h3").xpath("string()").getall()


def test_user_searches_reads_corrects_and_exports_by_clicks(page, sqlite_url):
    with Database.open(sqlite_url) as database:
        fill(database)
    page.get_by_role("link", name="结果", exact=True).click()
    page.get_by_label("搜索词").fill("进球")
    page.get_by_label("隐藏重复网页").check()
    page.get_by_role("button", name="搜索").click()
    expect(page.locator(".hits mark")).to_have_text(["进球"])

    page.get_by_role("link", name="主队绝杀").click()
    expect(page.get_by_text("支持“体育”的词")).to_be_visible()
    page.get_by_label("更正类别").fill("足球")
    page.get_by_role("button", name="保存").click()
    expect(page.get_by_text("已人工更正")).to_be_visible()

    page.get_by_role("link", name="← 结果").click()
    page.get_by_text("导出这些结果").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON Lines").click()
    rows = map(json.loads, download.value.path().read_text(encoding="utf-8").splitlines())
    assert [(row["url"], row["label"]) for row in rows] == [(MATCH, "足球")]


def test_empty_database_points_to_the_ways_of_filling_it(client):
    assert view(client).css(".empty a::attr(href)").getall() == ["/find/", "/watch/"]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ({}, ["茶园通知", "主队绝杀", "转载：主队绝杀"]),
        ({"words": "补贴"}, ["茶园通知"]),
        ({"label": "体育"}, ["主队绝杀"]),
        ({"label": " "}, ["转载：主队绝杀"]),
        ({"site": "farm.example"}, ["茶园通知"]),
        ({"since": "2024年4月1日"}, ["茶园通知"]),
        ({"until": "2024-04-01", "words": "球迷"}, ["主队绝杀"]),
        ({"originals": "1", "label": "", "page": "x"}, ["茶园通知", "主队绝杀"]),
        ({"words": "火星"}, []),
    ],
)
def test_list_and_its_export_have_the_pages_that_pass_the_filters(client, query, expected):
    fill(client.database)

    exported = client.get("/results/export.csv", query_string=query).data.decode("utf-8-sig")

    assert titles(view(client, **query)) == expected
    assert [row["title"] for row in csv.DictReader(io.StringIO(exported))] == expected


@pytest.mark.parametrize(
    ("query", "field"),
    [
        ({"since": "soon"}, "since"),
        ({"since": "2024-05-01", "until": "2024-01-01"}, "until"),
        ({"crawl": "none such"}, "crawl"),
        ({"site": "a\0b"}, "site"),
        ({"words": "字" * 201}, "words"),
    ],
)
def test_mistaken_filter_is_explained_beside_its_field(client, query, field):
    assert view(client, **query).css(".error::attr(id)").getall() == [f"{field}-note"]


def test_paging_keeps_the_search_and_ends_at_the_last_page(client):
    for number in range(23):
        store_page(client.database, f"http://a.example/{number}", f"通知{number}", "补贴" if number else "其他")

    first = view(client, words="补贴")
    second = Selector(client.get(first.css("[rel=next]::attr(href)").get()).text)

    assert sorted(titles(first) + titles(second)) == sorted(f"通知{number}" for number in range(1, 23))
    assert not second.css("[rel=next]")
    assert titles(view(client, words="补贴", page=10**30)) == titles(second)


def test_page_shows_its_paragraphs_and_the_words_behind_its_label(client):
    fill(client.database)

    screen = view(client, "/results/page", url=MATCH, words="教练")

    assert screen.css("article .prose p").xpath("string()").getall() == MATCH_TEXT.splitlines()
    assert screen.css("mark::text").getall() == ["教练"]
    assert "联赛" in screen.css(".terms a::text").getall()
    assert screen.css(".nearest .tag::text").get() == "体育"
    assert not screen.css(".nearest .muted"), "a model does not know who labelled its corpus"


def test_no_reasons_are_given_by_a_model_other_than_the_one_that_labelled(client):
    store_page(client.database, MATCH, text=MATCH_TEXT, **by_starter("体育") | {"model_fingerprint": "older"})

    reply = client.get("/results/page", query_string={"url": MATCH})

    assert "reasons cannot be shown" in reply.text
    assert not Selector(reply.text).css(".terms")


def test_original_and_duplicate_link_to_each_other(client):
    fill(client.database)

    assert view(client, "/results/page", url=MATCH).css(".entries a::text").getall() == ["转载：主队绝杀"]
    assert view(client, "/results/page", url=COPY).css(".entries a::text").getall() == ["主队绝杀"]


def test_way_back_leads_to_the_same_list_and_row_also_from_a_duplicate_and_after_a_correction(client):
    first = fill(client.database)
    for number in range(20):
        store_page(
            client.database, f"http://b.example/{number}", "快讯", "联赛", published_at="2025-01-01", label="体育"
        )
    listed = view(client, label="体育", page=2)
    original = Selector(client.get(listed.css(f"#row-{first} a::attr(href)").get()).text)

    copy = client.post(original.css(".entries a::attr(href)").get(), data={"correction": "体育"}, follow_redirects=True)

    path, _, row = Selector(copy.text).css("a.back::attr(href)").get().partition("#")
    assert parse_qs(urlsplit(path).query) == {"label": ["体育"], "page": ["2"]}
    assert row == f"row-{first}"


def test_correction_covers_the_duplicates_if_ticked_and_they_are_learnt_once(client):
    fill(client.database)
    assert view(client, "/results/page", url=COPY).css("[name=duplicates][checked]")
    assert not view(client, "/results/page", url=TEA).css("[name=duplicates]")

    client.post("/results/page", query_string={"url": COPY}, data={"correction": "足球"})
    assert len(titles(view(client, label="足球"))) == 1
    client.post("/results/page", query_string={"url": COPY}, data={"correction": "足球", "duplicates": "on"})

    assert len(titles(view(client, label="足球"))) == 2
    assert [text.id for text in corrected_texts(client.database)] == [MATCH]
    client.post("/results/page", query_string={"url": MATCH}, data={"undo": "", "duplicates": "on"})
    assert corrected_texts(client.database) == []


def test_correction_to_a_label_that_nothing_has_is_pointed_out(client):
    fill(client.database)

    def said(label):
        return client.post(f"/results/page?url={MATCH}", data={"correction": label}, follow_redirects=True).text

    assert "“体肓” is a new label" in said("体肓")
    assert "is a new label" not in said("财经")


def test_attachment_is_found_read_and_sent_only_as_a_download(client, tmp_path):
    attach(client, fill(client.database), tmp_path, "名单.txt", "首发阵容如下")

    screen = view(client, "/results/page", url=MATCH)
    with client.get(screen.css(".entries a::attr(href)").get()) as reply:
        assert reply.text == "首发阵容如下"

    assert reply.headers["Content-Disposition"].startswith("attachment")
    assert screen.css(".entries .prose p::text").get() == "首发阵容如下"
    assert "名单.txt" in view(client, words="阵容").css(".hits .file::text").get()


@pytest.mark.parametrize("path", ["/results/page", "/results/page?url=http://[", "/results/files/0"])
def test_what_is_not_stored_is_not_found(client, path):
    assert client.get(path).status_code == 404


def test_correction_can_be_undone_and_a_blank_one_changes_nothing(client):
    fill(client.database)

    def send(**form):
        reply = client.post("/results/page", query_string={"url": TEA}, data=form, follow_redirects=True)
        return reply.status_code, Selector(reply.text).css("#label h2 .tag::text").get()

    assert send(correction=" 政策 ") == (200, "政策")
    assert send(correction=" ") == (400, "政策")
    assert send(undo="") == (200, "农业")


def test_crawled_text_stays_text(client, tmp_path):
    url = f"http://a.example/?{MARKUP}"
    columns = dict.fromkeys(("label", "source", "author", "model_name"), MARKUP)
    first = store_page(client.database, url, MARKUP, MARKUP, **columns)
    store_page(client.database, "javascript:alert(1)", MARKUP, MARKUP, original=Original(first, MATCH))
    attach(client, first, tmp_path, f"{MARKUP}.txt", f"附件 {MARKUP}")

    for screen in [
        view(client, words="script"),
        view(client, label=MARKUP, words=MARKUP),
        view(client, "/results/page", url=url, words="alert"),
        view(client, "/results/page", url="javascript:alert(1)"),
    ]:
        assert MARKUP in screen.css("main").xpath("string()").get()
        assert not screen.css("main script, main img, a[href^=javascript]")


def test_workbook_and_corpus_are_whole_downloads(client):
    fill(client.database)

    sheet = openpyxl.load_workbook(io.BytesIO(client.get("/results/export.xlsx").data)).active
    names = zipfile.ZipFile(io.BytesIO(client.get("/results/export.zip").data)).namelist()

    assert [cell.value for cell in sheet["A"]] == ["url", TEA, MATCH, COPY]
    assert {"manifest.json", "体育/000001.txt", "农业/000002.txt"} <= set(names)


def test_screens_say_what_a_date_and_a_corpus_leave_out(client):
    first = Original(fill(client.database), MATCH)
    store_page(client.database, f"{COPY}/2", original=first, label="体育", published_at="2024-03-02")

    assert "no date of publication: 1." in view(client, since="2024-01-01").css("#undated::text").get()
    assert view(client, since="2030-01-01").css("#undated")
    assert not view(client).css("#undated")
    assert titles(view(client, words="转载", originals="1")) == ["转载：主队绝杀"]

    screen = view(
        client,
        view(client, since="2024-01-01").css(".menu a::attr(href)").getall()[-1].partition("?")[0],
        since="2024-01-01",
    )
    counts = dict(zip(screen.css(".figure span::text").getall(), screen.css(".figure b::text").getall(), strict=True))
    assert counts == {"In the corpus": "2", "Left out: repeats": "1", "Left out: no date": "1"}
    download = client.get(screen.css("main a.primary::attr(href)").get()).data
    assert sum(name.endswith(".txt") for name in zipfile.ZipFile(io.BytesIO(download)).namelist()) == 2
