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
