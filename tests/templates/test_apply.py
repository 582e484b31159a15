import re
from pathlib import Path

import pytest

from webclassify.templates import TemplateMismatchError, apply, apply_list, from_text

MANUAL = (Path(__file__).parents[2] / "docs/formats.md").read_text(encoding="utf-8")
EXAMPLE = from_text(re.search(r"```json\n(.*?)```", MANUAL, re.DOTALL)[1])
DETAIL = """<h1>停水通知</h1><p class=info>作者：王芳　时间：2024-03-05<p class=tags><a>供水</a><a>检修</a>
<div id=content><p>第一段。<script>track()</script><p>第<b>二</b>段。<div class=share>分享</div></div>"""
LIST = """<ul class=news><li>标题<li><a href=1.html title=完整的标题>完整…</a><span>2024年3月5日</span>
<li><a href=2.html>短标题</a><li><a href=3.pdf>附件</a><li><a href=/other/4.html>别处</a></ul>
<a href=p2.html>下一页</a>"""


def test_the_manuals_example_reads_a_detail_page():
    assert apply(EXAMPLE, DETAIL) == {
        "title": ["停水通知"],
        "author": ["王芳"],
        "tags": ["供水", "检修"],
        "text": ["第一段。\n第二段。"],
    }


def test_the_manuals_example_reads_a_list_page():
    listing = apply_list(EXAMPLE, LIST, "http://example.com/tzgg/")

    assert listing.rows == [
        {"link": ["http://example.com/tzgg/1.html"], "title": ["完整的标题"], "date": ["2024-03-05"]},
        {"link": ["http://example.com/tzgg/2.html"], "title": ["短标题"], "date": []},
    ]
    assert listing.next_url == "http://example.com/tzgg/p2.html"


def test_a_page_that_does_not_fit_is_reported_with_the_field_that_failed():
    with pytest.raises(TemplateMismatchError, match="'text'") as caught:
        apply(EXAMPLE, DETAIL.replace("id=content", "id=other"))

    assert caught.value.failed == ["text"]
    assert caught.value.found["title"] == ["停水通知"]
