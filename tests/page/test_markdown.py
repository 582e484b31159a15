from html import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from parsel import Selector

from tests.support.site import document
from webclassify.page import read_page
from webclassify.page.language import language_of
from webclassify.page.markdown import render

SAID = "各乡镇要在月底前完成茶园改造的申报和初审，并把材料送到县农业农村局。"
ARTICLE = f"""<article><h1>茶园改造申报指南</h1><p>{SAID}详见<a href="/a(1).html">实施方案</a>。</p>
<h2>一、申报条件</h2>
<ol><li>面积不少于五亩，土地权属清楚。<ul><li>连片的茶园优先安排。</li></ul></li>
<li>树龄超过二十年。</li></ol>
<table><tr><th>项目</th><th>补助</th></tr><tr><td>换种|改植</td><td>800元</td></tr></table>
<pre>if area &gt;= 5:\n\n    apply("```")</pre>
<p><img src="/b.png" alt="流程"></p><blockquote>{SAID[::-1]}。</blockquote></article>"""


def as_html(markdown):
    return Selector(MarkdownIt("commonmark").enable("table").render(markdown))


def test_structure_survives():
    page = read_page(document("茶园改造申报指南", ARTICLE), "http://a.example/", marked=True)
    html = as_html(render(page.title, page.text, page.marked))

    assert html.css("h1::text, h2::text").getall() == ["茶园改造申报指南", "一、申报条件"]
    assert (html.css("a::text").get(), html.css("a::attr(href)").get()) == (
        "实施方案",
        "http://a.example/a%281%29.html",
    )
    assert (len(html.css("ol > li")), html.css("ol ul li::text").get()) == (2, "连片的茶园优先安排。")
    assert html.css("th::text, td::text").getall() == ["项目", "补助", "换种|改植", "800元"]
    assert html.css("pre code::text").get() == 'if area >= 5:\n\n    apply("```")\n'
    assert (html.css("img::attr(src)").get(), len(html.css("blockquote"))) == ("http://a.example/b.png", 1)


def written(markup):
    page = read_page(
        document("茶园改造申报指南", f"<article><h1>茶园改造申报指南</h1><p>{SAID}</p>{markup}<p>{SAID}</p></article>"),
        marked=True,
    )
    return render("", page.text, page.marked).replace(SAID, "").strip()


@pytest.mark.parametrize(
    ("markup", "markdown"),
    [
        ("<p>调用<code>a_b(*c)</code>，<b>不要</b>用<em>旧 接口</em>。</p>", "调用`a_b(*c)`，**不要**用*旧 接口*。"),
        ("<p><strong>注意：</strong>请看<b>《办法》</b>。</p>", "**注意**：请看《**办法**》。"),
        ("<p>茶园的茶，<b>茶</b>园。</p><p><b>茶园</b></p><p>茶园</p>", "茶园的茶，**茶**园。\n\n**茶园**\n\n茶园"),
        (
            '<p>截止<span style="font-weight: 700">月底<span style="font-weight:normal">前</span></span>。',
            "截止**月底**前。",
        ),
        ('<p>详见<b>今年的<a href="http://a.example/">方案</a></b>。', "详见**今年的**[**方案**](http://a.example/)。"),
        ("<h3><b>一、用</b><code>`</code>引用</h3>", "### 一、用`` ` ``引用"),
        ("<ol><li><b>面积</b>至少3000m<sup>2</sup>，<i>连片</i>。</li></ol>", "1. **面积**至少3000m²，*连片*。"),
        ("<table><tr><td><b>或</b><td><code>a|b</code></table>", "| **或** | `a\\|b` |\n| --- | --- |"),
    ],
)
def test_code_bold_and_italics_are_kept_where_they_stand(markup, markdown):
    assert written(markup) == markdown


TAGS = st.sampled_from(["{}", "<b>{}</b>", "<i>{}</i>", "<b><i>{}</i></b>", "<code>{}</code>"])


@given(st.lists(st.tuples(TAGS, st.text("茶a1：“¥*`_\\&;<! ", min_size=1, max_size=3)), max_size=6))
def test_emphasis_never_changes_what_is_said(runs):
    markup = "<p>茶" + "".join(tag.format(escape(text)) for tag, text in runs) + "</p>"
    said = " ".join(("茶" + "".join(text for _, text in runs)).split())
    assert as_html(written(markup)).xpath("string(//p)").get() == said


def test_stored_text_decides_what_is_said():
    page = read_page(document("茶园改造申报指南", ARTICLE), "http://a.example/", marked=True)
    assert (
        render("", "另一段。\n一、申报条件", [one for one in page.marked if one.text])
        == "另一段。\n\n## 一、申报条件\n"
    )


@given(st.lists(st.text("茶1.)#-+=*_`<>&;[]()!|~\\ ab", min_size=1).map(str.strip).filter(bool), max_size=4))
def test_crawled_text_stays_text(lines):
    paragraphs = as_html(render("", "\n".join(lines), [])).css("body > *")
    assert [(one.root.tag, one.root.text, len(one.root)) for one in paragraphs] == [("p", line, 0) for line in lines]


def test_language_is_told_by_script_first():
    texts = {
        "詳見附件": "zh",
        "并发的例子如下：public static void main(String[] args) { run(); }": "zh",
        "東京都は本日、新しい予算案を発表しました。": "ja",
        "서울시는 오늘 새 예산안을 발표했다": "ko",
        "The council approved the budget for the new library on Monday.": "en",
        "2024 1 2": None,
    }
    assert {text: language_of("", text) for text in texts} == texts
