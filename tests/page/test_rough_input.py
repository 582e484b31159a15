import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import BODY, TEXT, TITLE, URL, article, read
from webclassify.page import UnreadablePageError, read_page
from webclassify.page.filetypes import html_kind

TRADITIONAL = "楓橋縣首座鄉村氣象觀測站近日啟用，每隔十分鐘記錄一次氣溫、濕度與雨量，資料會直接傳送到農民的手機。"


@pytest.mark.parametrize("encoding", ["gbk", "gb18030", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("label", ["gb2312", "utf-8", "iso-8859-1"])
def test_the_bytes_outrank_any_label(encoding, label):
    body = article(head=f'<meta charset="{label}">').encode(encoding)

    assert read_page(body, URL, content_type=f"text/html; charset={label}").text == TEXT


def test_half_a_character_near_the_top_of_a_utf8_page_costs_that_character():
    assert read_page(b"<!-- \xe4\xb8 -->" + article().encode(), URL).text == TEXT


def test_headline_cut_within_a_character_does_not_spoil_a_gbk_page():
    body = article(after="<p></p>" * 300).encode("gbk") + "<a href=2.html>气象".encode("gbk")[:-1] + b"...</a>"

    assert read_page(body, URL).text == TEXT


def test_page_is_read_whatever_its_scripts_fill_and_whatever_language_it_is_in():
    padded = ("<script>" + "var a = 1;" * 900 + "</script>" + article()).encode("gbk")
    french = "<p>Le musée présente une très belle série d'œuvres réalisées à côté de la forêt.</p>"

    assert read_page(padded, URL).text == TEXT
    assert read_page(french.encode("cp1252")).blocks[0].text.startswith("Le musée présente")


def test_characters_beyond_gbk_survive():
    assert "𠮷田" in read_page(article(f"{BODY}<p>站长是𠮷田。</p>").encode("gb18030")).text


@pytest.mark.parametrize(
    ("sentence", "encoding"),
    [
        ("县里的图书馆下月开放，读者可凭身份证借书。", "gb18030"),
        ("市議会は、来月から図書館を開くことを会議で決めました。", "euc_jp"),  # its 議 has the bytes of GBK's 的
        ("시립 도서관은 다음 달에 문을 열고，시민은 책을 빌릴 수 있습니다.", "euc_kr"),  # and its comma those of ，
    ],
)
def test_other_double_byte_encodings_are_not_taken_for_gbk(sentence, encoding):
    found = read_page(f"<p>{sentence * 5}</p>".encode(encoding)).encoding

    assert (found == "gb18030") == (encoding == "gb18030")


def test_big5_is_kept_as_written():
    assert read_page(f"<p>{TRADITIONAL * 3}</p>".encode("big5")).text == TRADITIONAL * 3


@pytest.mark.parametrize(
    "markup",
    [
        article().replace("。", "。\0\x08"),
        f"<title>{TITLE}</title>{'<div><font>' * 2500}<h1>{TITLE}</h1>{BODY}",
        f"<html><body>枫桥网</body></html><h1>{TITLE}</h1><div>{BODY}</div>",
        article().replace("<body>", '<body><form><input type="hidden" value="state">'),
        article(head='<script type="application/ld+json">{"headline": "\\ud800", "author": [[]]}</script>'),
        article(after=f"<script>for (i = 0; i<n; i++) a = [{'1, ' * 9000}] > 0</script>"),
    ],
    ids=["controls", "deep", "after the end", "in a form", "odd JSON-LD", "long script"],
)
def test_broken_markup_loses_no_text(markup):
    assert read(markup).text == TEXT


@pytest.mark.parametrize(
    ("body", "content_type", "cause"),
    [
        (b"\x89PNG\r\n" + random.Random(0).randbytes(5000), "text/html", "not HTML"),
        (b"%PDF-1.7\n1 0 obj", "text/html", "not HTML"),
        (b'{"html": "<p>x</p>"}', "application/json", "not HTML"),
        (b"<div>" * 20_000 + b"</div>" * 20_000, "", "nested deeper than 10,000"),
        (b"<br>" * 500_001, "", "more than 500,000 tags"),
        (b"".join(b"<p><b id=%d>x</p>" % n for n in range(3000)), "", "unclosed formatting tags"),
        (b"<p " + b" ".join(b"a%d" % n for n in range(6000)) + b">", "", "more than 5,000 attributes"),
    ],
    ids=["image", "pdf", "json", "nesting", "tags", "formatting", "attributes"],
)
def test_what_is_no_page_or_past_a_limit_is_refused_with_the_cause(body, content_type, cause):
    with pytest.raises(UnreadablePageError, match=cause):
        read_page(body, URL, content_type=content_type)


def test_a_page_sent_under_a_wrong_type_is_read():
    assert read(article(), content_type="application/octet-stream").text == TEXT


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"<!DOCTYPE html>\n<p>log in", "page"),
        (b"\xef\xbb\xbf <!-- a <b> --><?xml version='1.0'?>\n<HTML>", "page"),
        (b"<script>location = '/login'</script>", "page"),
        ("<html><p>验证码".encode("utf-16"), "page"),
        (b'<html xmlns:o="urn:schemas-microsoft-com:office:office">', "office"),
        (b"<html>" + b"<p>news" * 500 + b'<?xml:namespace ns="urn:schemas-microsoft-com:office:office" />', "page"),
        (b"<?xml version='1.0'?><rss><title>", None),
        (b"name,markup\na,<html>", None),
        (b"", None),
    ],
    ids=lambda value: str(value)[:30],
)
def test_first_bytes_tell_a_web_page_from_a_document_that_office_saved(data, kind):
    assert html_kind(data) == kind


def test_a_long_table_without_end_tags_is_not_taken_for_deep_nesting():
    assert read(article("<table>" + "<tr><td>东岭<td>820" * 4000 + "</table>")).text.count("东岭\t820") == 4000


FRAGMENTS = [
    *("<div>", "</div>", "<p>", "<table><tr><td>", "<td>", "</table>", "<h1>", "</h1>", "<pre>", "<br>", "<li>", "<b>"),
    *(
        '<a href="1_2.html">',
        "<a href>",
        '<a href="a.pdf">',
        "</a>",
        "<img src>",
        "<base href>",
        '<div class="comment">',
    ),
    *(f"<title>{TITLE}-论坛</title>", TITLE, BODY, "下一页", "2024-03-05", "相关阅读", "版权所有", "更多", " "),
]


@settings(derandomize=True, max_examples=500, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_any_markup_gives_a_consistent_page(markup):
    page = read(markup)

    assert all(0 <= link.block < len(page.blocks) for link in page.links)
    assert len({link.url for link in page.links}) == len(page.links)
    if page.page_type == "topic":
        assert "\n".join(block.text for block in page.blocks if block.main and block.text) == page.text
