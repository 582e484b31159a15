import re
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.patterned import RandomSite
from webclassify.templates import (
    TemplateError,
    TemplateMismatchError,
    alignment,
    apply,
    from_data,
    from_text,
    induce,
    induction,
    to_text,
)

NAMES = ["王芳", "李强", "赵敏", "陈刚", "周杰"]


def prose(page, count):
    return [
        f"第{page}篇的第{n}段写道，今年的工作已经全部完成，明年的计划也已排定，请各单位按时落实。" for n in range(count)
    ]


def notice(page, count, before=""):
    text = "".join(f"<p>{line}</p>" for line in prose(page, count))
    return (
        f"{before}<h1>通知{page}</h1><p class=info>作者：{NAMES[page]}　时间：2024-03-05</p>"
        f"<div id=content>{text}<div class=tools>打印本页</div></div>"
    )


@settings(max_examples=20, derandomize=True, deadline=None)
@given(st.integers(0, 10**6))
def test_pages_of_a_random_template_fit_the_induced_one_and_give_their_data_back(seed):
    site = RandomSite(Random(seed))
    pages = [site.page() for _ in range(20)]

    template = from_text(to_text(induce(markup for markup, _ in pages)))

    records = [apply(template, markup) for markup, _ in pages]
    columns = [[list(filter(None, record[name])) for record in records] for name in template.field_names]
    for name in {name for _, data in pages for name in data}:
        assert [data.get(name, []) for _, data in pages] in columns


def test_a_pattern_reads_as_the_page_does():
    assert induce([notice(0, 2), notice(1, 4), notice(2, 3)]).pattern == [
        "html",
        "  body",
        "    h1 | {title!}",
        "    p.info | 作者：{作者} 时间：{date:date}",
        "    div#content ... {text!}",
        "      div.tools = 打印本页",
    ]


def test_free_text_is_one_field_whatever_markup_a_new_page_brings():
    template = induce([notice(0, 2), notice(1, 4)])

    record = apply(template, notice(2, 1).replace("<div class=tools", "<h2>附则</h2><ol><li>一条</ol><div class=tools"))

    assert record["text"] == ["\n".join([*prose(2, 1), "附则", "一条"])]


def test_an_element_that_moved_is_found_by_its_name():
    template = induce([notice(0, 2), notice(1, 4)])

    assert apply(template, notice(2, 2, before="<section><div class=wide>"))["作者"] == ["赵敏"]


def test_a_text_that_lacks_one_label_still_gives_the_other_values():
    template = induce([notice(0, 2), notice(1, 4)])

    record = apply(template, notice(2, 2).replace("作者：赵敏", ""))

    assert (record["作者"], record["date"]) == ([], ["2024-03-05"])


def test_a_page_of_another_family_does_not_fit():
    with pytest.raises(TemplateMismatchError) as caught:
        apply(induce([notice(0, 2), notice(1, 4)]), "<h1>列表</h1><ul><li><a href=1.html>一</a></ul>")

    assert caught.value.failed == ["text"]


@pytest.mark.parametrize("row", ["<tr><td>{}<td>{}", "<tr><th>{}：<td>{}", "<dt>{}<dd>{}", "<p><b>{}：</b>{}"])
def test_labelled_values_are_known_by_their_labels_not_by_their_places(row):
    def page(title, **facts):
        rows = "".join(row.format(*fact) for fact in facts.items())
        return f"<h1>{title}</h1>" + (f"<table>{rows}</table>" if "<tr" in row else f"<dl>{rows}</dl>")

    template = induce(page(f"书{n}", 作者=NAMES[n], 页数=100 + n, 装帧="平装") for n in range(3))

    record = apply(template, page("新书", 译者="孙丽", 页数=320, 装帧="精装"))

    assert record == {"title": ["新书"], "作者": [], "页数": ["320"], "装帧": ["精装"]}


def test_a_tables_columns_are_named_by_their_headings_and_stay_in_step():
    def page(*rows):
        cells = "".join("<tr><td>{}<td>{}<td>{}".format(*row) for row in rows)
        return f"<table><tr><th>品名<th>产地<th>价格{cells}</table>"

    template = induce([page(("白菜", "河北", 1), ("土豆", "甘肃", 2)), page(("苹果", "山东", 5))])

    assert apply(template, page(("大葱", "", 3), ("香蕉", "海南", 4))) == {
        "品名": ["大葱", "香蕉"],
        "产地": ["", "海南"],
        "价格": ["3", "4"],
    }


def test_a_lists_links_are_fields_and_a_menus_are_not():
    def page(n):
        menu = "".join(f"<a href=/{n}/{item}>栏目{n}{item}</a>" for item in range(4))
        rows = "".join(f"<li><a href={n}{row}.html>文件{n}{row}</a>" for row in range(12))
        return f"<div class=menu>{menu}</div><ul class=news>{rows}</ul>"

    record = apply(induce([page(1), page(2)]), page(3), "http://example.com/a/")

    assert list(record) == ["news_link", "news"]
    assert record["news_link"][0] == "http://example.com/a/30.html"


@pytest.mark.parametrize(
    ("heading", "names"), [("", ["title", "link"]), ("<h1>第{}组</h1>", ["title", "link", "link_text"])]
)
def test_unnamed_headlines_of_a_list_are_its_title_unless_the_page_has_one(heading, names):
    def page(n):
        rows = "".join(f"<li><a href={n}{row}.html>关于第{n}{row}次停水检修的通知</a>" for row in range(12))
        return f"{heading.format(n)}<ul>{rows}</ul>"

    record = apply(induce([page(1), page(2)]), page(3), "http://example.com/a/")

    assert list(record) == names
    assert record["link_text" if heading else "title"][0] == "关于第30次停水检修的通知"


def test_a_part_first_seen_on_a_late_page_joins_the_pattern():
    pages = [f"<h1>第{n}号</h1>" + f"<p><b>更正：</b>见{n}</p>" * (n == 90) for n in range(100)]

    assert apply(induce(pages), pages[90])["更正"] == ["见90"]


def test_pages_past_those_that_are_kept_fit_too(monkeypatch):
    monkeypatch.setattr(induction, "MOST_PAGES", induction.FIRST_PAGES)
    pages = [f"<h1>第{n}号</h1>" for n in range(induction.FIRST_PAGES)] + ["<p>没有标题"]

    assert apply(induce(pages), pages[-1]) == {"title": []}


def test_no_pages_is_an_error():
    with pytest.raises(TemplateError, match="no pages"):
        induce([])


@pytest.mark.parametrize(
    "page",
    [
        lambda n: "",
        lambda n: "<div>" * 3000 + f"深{n}",
        lambda n: "".join(f"<p class=c{chr(0x4E00 + row)}>{n}{row}</p>" for row in range(400)),
        lambda n: f"<text>{n}</text><group>{n}</group><o:p>{n}</o:p><a.b>{n}</a.b><p>{{花括号}}：{n}<p>a{{b}} c:{n}",
    ],
    ids=["empty", "deep", "wide", "odd"],
)
def test_any_pages_give_a_template_that_can_be_read_back_and_applied(page):
    template = from_text(to_text(induce([page(1), page(2)])))

    assert list(apply(template, page(3))) == list(template.field_names)


def test_matching_compares_each_node_with_each_slot_once_however_ambiguous_the_pattern(monkeypatch):
    slots = [f"      p* | {{f{n}}}" for n in range(10)]
    template = from_data({"pattern": ["html", "  body", "    group*", *slots, "    hr"]})
    comparisons = []
    similarity = alignment.similarity
    monkeypatch.setattr(alignment, "similarity", lambda *pair: comparisons.append(1) or similarity(*pair))

    record = apply(template, "<p>同" * 2000)

    assert sum(len(list(filter(None, values))) for values in record.values()) == 2000
    assert len(comparisons) <= 11 * 2000 + 1


BRIEF_BODIES = {
    "paragraphs": "<p>现将{name}的申报事项通知如下。</p><p>请于3月2{n}日17时前报送材料。</p>",
    "boxes": "<div>现将{name}的申报事项通知如下。</div><div>请于3月2{n}日17时前报送材料。</div>",
    "line breaks": "现将{name}的申报事项通知如下。<br>请于3月2{n}日17时前报送材料。",
    "one sentence": "<p>请于3月2{n}日17时前报送材料。</p>",
    "one sentence with emphasis": "<p>请{name}于<b>3月2{n}日</b>前报送材料。</p>",
    "English": "<p>Send the forms to the county office by March 2{n}, 2025.</p>",
}


@pytest.mark.parametrize("body", BRIEF_BODIES.values(), ids=BRIEF_BODIES)
def test_the_sentences_of_a_brief_notice_come_out_whole_in_one_field(body):
    bodies = [body.format(name=name, n=n) for n, name in enumerate(NAMES)]
    pages = [
        f"<h1>通知{n}</h1><div>时间：2025-03-0{n + 1}</div><div id=zoom>{own}</div>" for n, own in enumerate(bodies)
    ]

    record = apply(induce(pages[:4]), pages[4])

    text = re.sub("<.*?>", "", re.sub("</p>|</div>|<br>", "\n", bodies[4])).strip()
    assert list(record.values()) == [["通知4"], ["2025-03-05"], [text]]


def test_the_stock_phrases_of_a_brief_notice_stay_in_its_text():
    page = "<h1>通知{0}</h1><div id=zoom><p>各乡镇：</p><p>请于<b>3月2{0}日</b>前报送材料。</p><p>特此通知。</p></div>"

    record = apply(induce(map(page.format, range(4))), page.format(4))

    assert record["text"] == ["各乡镇：\n请于3月24日前报送材料。\n特此通知。"]


def test_sentences_with_a_name_or_a_label_stay_fields_of_their_own():
    card = "<div><p class=use>适合{0}使用。</p><p class=care>请{0}手洗。</p></div>"
    card += "<div><p>优点：{0}说轻。</p><p>缺点：{0}嫌贵。</p></div>"

    record = apply(induce(map(card.format, NAMES)), card.format("孙丽"))

    assert list(record.values()) == [["适合孙丽使用。"], ["请孙丽手洗。"], ["孙丽说轻。"], ["孙丽嫌贵。"]]


@pytest.mark.parametrize(
    ("written", "is_date"), [("2024-03-0{}", True), ("二〇二四年三月{}日", True), ("2024-13-4{}", False)]
)
def test_only_a_real_date_makes_a_date_field(written, is_date):
    pages = [f"<h1>通知{n}</h1><p class=info>{written.format(n)}</p>" for n in ("一二三" if "年" in written else "123")]

    assert ("date" in induce(pages).field_names) is is_date
