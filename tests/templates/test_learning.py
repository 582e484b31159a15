import pytest

from webclassify.templates import (
    Document,
    TemplateError,
    TemplateMismatchError,
    apply,
    apply_list,
    from_data,
    learn,
    pick,
    pick_rows,
    read_field,
)

TEXT = [
    "为保障供水安全，本市将于下周对城东管网进行检修，期间部分小区暂停供水。",
    "请各位居民提前储水，互相转告，不便之处敬请谅解。",
]


def carried_over(example, values, other):
    return apply(learn(example, {"it": values}), other)["it"]


@pytest.mark.parametrize(
    ("example", "values", "other", "expected"),
    [
        ("<div class=crumb><a>甲</a></div><h1>甲</h1>", ["甲"], "<div class=crumb><a>丙</a></div><h1>乙</h1>", ["乙"]),
        ("<table><tr><td>页数<td>96</table>", ["96"], "<table><tr><td>译者<td>孙<tr><td>页数<td>7</table>", ["7"]),
        ("<p><b>电话：</b>123<br><b>传真：</b>456", ["456"], "<p><b>传真：</b>789", ["789"]),
        ("<p>It's by: <i>Ann</i>", ["Ann"], "<p>New<p>It's by: <i>Bo</i>", ["Bo"]),
        ("<p>作者：王芳　来源：日报", ["王芳"], "<p>导语<p>作者：李强 赵敏　来源：晚报", ["李强 赵敏"]),
        ("<p class=a>2024-03-05 08:00 日报", ["2024-03-05 08:00"], "<p class=a>原创 2023-1-9 9:30", ["2023-1-9 9:30"]),
        (
            "<p class=a>县政府 二〇二四年三月五日",
            ["二〇二四年三月五日"],
            "<p class=a>茶叶局二〇二三年十二月二十日",
            ["二〇二三年十二月二十日"],
        ),
        ("<p class=a>May 5, 2024 9:30 by Ann", ["May 5, 2024 9:30"], "<p class=a>Bo, Oct. 12, 2023", ["Oct. 12, 2023"]),
        ("<p class=a>共 12 件", ["12"], "<p class=a>现货，共 1,300 件", ["1,300"]),
        ("<p class=t><a>甲</a> <a>乙</a>", ["甲", "乙"], "<p class=t><a>丙</a><a>丁</a><a>戊</a>", ["丙", "丁", "戊"]),
        ("<p>导演：<a>甲</a>", ["甲"], "<p>导演：<a>乙</a>、<a>丙</a>", ["乙", "丙"]),
        ("<p>主演：<a>甲</a><br>导演：<a>乙</a>", ["甲"], "<p>主演：<a>丙</a><br>导演：<a>丁</a>", ["丙"]),
        ("<p>关键词：甲、乙", ["甲", "乙"], "<p>关键词：丙、丁、戊", ["丙", "丁", "戊"]),
        ("<i class=a>甲</i><b class=b>乙</b>", ["甲", "乙"], "<i class=a>丙</i><b class=b>丁</b>", ["丙", "丁"]),
        ("<p id=post-20391 class=by>甲", ["甲"], "<p>导语<p id=post-20392 class=by>乙", ["乙"]),
        ("<img class=cover src=a.jpg>", ["a.jpg"], "<img src=logo.png><img class=cover src=b.jpg>", ["b.jpg"]),
        ("<meta name=author content=甲>", ["甲"], "<meta name=x content=丙><meta name=author content=乙>", ["乙"]),
    ],
)
def test_a_learned_field_holds_on_another_page(example, values, other, expected):
    assert carried_over(example, values, other) == expected


def test_a_body_keeps_its_paragraphs_and_loses_what_the_example_left_out():
    page = "<h1>通知</h1><div id=zoom>{}<div class=share>分享到微博</div></div><p>版权所有"
    example = page.format("".join(f"<p>{line}" for line in TEXT))

    assert carried_over(example, ["\n".join(TEXT)], page.format("<p>一。<p>二。<p>三。")) == ["一。\n二。\n三。"]


def test_an_absent_labelled_value_is_reported_and_not_replaced_by_its_neighbour():
    with pytest.raises(TemplateMismatchError, match="'it'"):
        carried_over("<dl><dt>作者<dd>王芳<dt>页数<dd>96</dl>", ["王芳"], "<dl><dt>页数<dd>7</dl>")


def test_a_selector_copied_from_a_browser_is_replaced_by_one_that_lasts():
    template = learn("<p>导语<p class=by>甲", {}, selectors={"by": "/html/body/p[2]"})

    assert apply(template, "<p>导语<p>广告<p class=by>乙") == {"by": ["乙"]}


@pytest.mark.parametrize(
    ("values", "selectors", "message"),
    [
        ({"it": ["丙"]}, {}, "does not show '丙'"),
        ({"it": ["甲", "丙"]}, {}, "does not show '丙'"),
        ({"it": [" "]}, {}, "has no value"),
        ({}, {"it": ".none"}, "finds nothing"),
        ({}, {"it": "p["}, "not a CSS selector"),
    ],
)
def test_what_cannot_be_learned_is_named(values, selectors, message):
    with pytest.raises(TemplateError, match=message):
        learn("<p>甲", values, selectors=selectors)


def path(document, xpath):
    return document.path_of(document.root.xpath(xpath)[0])


def test_a_picked_element_is_found_on_a_page_where_it_stands_elsewhere():
    document = Document("<div><p>导语</div><div class=main><span>甲</span></div>")

    field = pick(document, path(document, "//span"))

    assert read_field(field, Document("<span>广告</span><div class=main><p><span>乙</span></div>")) == ["乙"]


@pytest.mark.parametrize(
    ("frame", "row"),
    [
        ("<ul class=news>{}</ul>", "<li class=row{n}><a href={n}.html><b>题{n}</b></a><span>{n}日</span>"),
        ("<table><tr><th>标题<th>日期{}</table>", "<tr><td><a href={n}.html><b>题{n}</b></a><td><span>{n}日</span>"),
        ("<div id=all>{}</div>", "<div><h3><a href={n}.html><b>题{n}</b></a></h3><p><span>{n}日</span></div>"),
        ("<div id=all>{}</div>", "<ul><li><a href={n}.html><b>题{n}</b></a><span>{n}日</span></ul>"),
    ],
)
@pytest.mark.parametrize("size", [2, 6])
def test_picks_in_one_row_read_every_row(frame, row, size):
    menu = "<ul class=menu><li><a href=/>首页</a><li><a href=/about>简介</a></ul>"
    document = Document(menu + frame.format("".join(row.format(n=n) for n in range(size))))
    title = path(document, "(//b)[2]")
    rows = pick_rows(document, title)
    fields = {
        "link": pick(document, title, rows=rows, type="url"),
        "date": pick(document, path(document, "//span"), rows=rows),
    }

    listing = apply_list(from_data({"list": {"rows": rows, "fields": fields}}), document)

    assert listing.rows == [{"link": [f"{n}.html"], "date": [f"{n}日"]} for n in range(size)]


def test_a_pick_outside_the_page_or_the_rows_is_refused():
    document = Document("<h1>甲</h1><ul><li>一<li>二</ul>")

    with pytest.raises(TemplateError, match="no element at"):
        pick(document, [1, 9])
    with pytest.raises(TemplateError, match="not in one of the list's rows"):
        pick(document, [1, 0], rows="li")
    with pytest.raises(TemplateError, match="in no list"):
        pick_rows(document, [1, 0])
