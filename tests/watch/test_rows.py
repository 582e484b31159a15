import pytest

from tests.support.columns import ORIGIN, ROW, SIDE, day, frame, read, rows, title
from webclassify.templates import from_data
from webclassify.watch.notices.lists import Layout

PAGER = '<div><a href="?p=2">下一页</a></div>'
EXPECTED = [(f"{ORIGIN}/a/{n}.html", title(n), str(day(n))) for n in range(6, 0, -1)]
SCRIPT = """<script>var base = "/a/";
function view(kind, id) { var to = base + id + "." + kind; window.open(to, "_blank"); }
var jump = function (id) { location.href = `/a/${id}.html` }</script>"""

LISTS = {
    "date first": ("<ul>{}</ul>", '<li><span>{day:%Y/%m/%d}</span><a href="{href}">{title}</a></li>'),
    "cut title": ("<ul>{}</ul>", '<li><a href="{href}" title="{title}">{cut}…</a> [{day}]</li>'),
    "tooltip": ("<ul>{}</ul>", '<li><a href="{href}" title="文章标题：{title}\n作者：甲">{cut}...</a>{day}</li>'),
    "all in the link": ("<ul>{}</ul>", '<li><a href="{href}"><em>[置顶]</em>{title}<i>{day}</i></a></li>'),
    "short year": ("<ul>{}</ul>", '<li><a href="{href}">{title}</a><i>{day:%y-%m-%d}</i></li>'),
    "no year": ("<ul>{}</ul>", '<li><a href="{href}">{title}</a><i>[{day:%m-%d}]</i></li>'),
    "day over month": (
        "<ul>{}</ul>",
        '<li><a href="{href}"><p><b>{day:%d}</b>{day:%Y.%m}</p><h4>{title}</h4></a></li>',
    ),
    "year over day": ("<ul>{}</ul>", '<li><p>{day:%Y}</p><p>{day:%m/%d}</p><a href="{href}">{title}</a></li>'),
    "three leaves": (
        "<ul>{}</ul>",
        '<li><b>{day:%d}</b><b>{day:%b}</b><b>{day:%Y}</b><a href="{href}">{title}</a></li>',
    ),
    "category link": ("<ul>{}</ul>", '<li><a href="/c/{n}/">[公示]</a><a href="{href}">{title}</a>{day}</li>'),
    "long department link": (
        "<ul>{}</ul>",
        '<li><a href="/d/">枫桥县住房和城乡建设局村镇建设管理与危房改造服务中心</a>'
        '<a href="{href}">{title}</a>{day}</li>',
    ),
    "cards": (
        "<div>{}</div>",
        '<div><a href="{href}"><img src="/{n}.png"></a><h3><a href="{href}">{title}</a></h3>'
        '<p>请于2023年1月9日前报送材料，逾期不再受理。<a href="{href}">[详细]</a></p><div>{day}</div></div>',
    ),
    "bare links": ("<div>{}</div>", '<a href="{href}"><div class="tit">{title}</div><div>{day}</div></a>'),
    "line breaks": ("<div>{}</div>", '·<a href="{href}">{title}</a> ({day})<br>'),
    "line breaks, date first": ("<div>{}</div>", '{day} <a href="{href}">{title}</a><br>'),
    "definitions": ("<dl>{}</dl>", '<dt><a href="{href}">{title}</a></dt><dd>{day}</dd>'),
    "table with a header": (
        "<table><tr><th>序号</th><th>标题</th><th>日期</th></tr>{}</table>",
        '<tr><td>{n}</td><td><a href="{href}">{title}</a></td><td>{day:%Y年%m月%d日}</td></tr>',
    ),
    "link that says nothing": (
        "<table>{}</table>",
        '<tr><td>{title}</td><td>{day}</td><td><a href="{href}">查看</a></tr>',
    ),
    "a table for each row": ("<div>{}</div>", '<table><tr><td><a href="{href}">{title}</a><td>{day}</table>'),
    "a list for each row": ("<div>{}</div>", '<ul><li><a href="{href}">{title}</a></li><li>{day}</li></ul>'),
    "clickable row": ("<table>{}</table>", "<tr onclick=\"location='{href}'\"><td>{title}</td><td>{day}</td></tr>"),
    "function of two": ("<ul>{}</ul>", "<li><a href=\"javascript:view('html',{n})\">{title}</a>{day}</li>"),
    "function in onclick": ("<ul>{}</ul>", '<li><a href="javascript:;" onclick="jump({n})">{title}</a>{day}</li>'),
    "function elsewhere": ("<ul>{}</ul>", '<li><a href="#" onclick="pop(\'{href}\', 600)">{title}</a>{day}</li>'),
}


def found(page):
    return [(row.url, row.title, row.published_at) for row in page.rows]


@pytest.mark.parametrize("name", LISTS)
def test_rows_are_found_with_full_title_and_date(name):
    holder, row = LISTS[name]

    assert found(read(frame(holder.format(rows(row)) + PAGER, SCRIPT))) == EXPECTED


@pytest.mark.parametrize("blocks", ["<ul>{}</ul><hr><ul>{}</ul>", '<div><ul class="top">{}</ul></div><ul>{}</ul>'])
def test_list_in_several_blocks_is_one(blocks):
    assert found(read(frame(blocks.format(rows(numbers=[6, 5]), rows(numbers=[4, 3, 2, 1])) + PAGER))) == EXPECTED


def test_list_in_the_next_column_is_not_joined():
    main, side = rows(), rows(numbers=[9, 8])

    assert found(read(f"<table><tr><td><ul>{main}</ul>{PAGER}<td><ul>{side}</ul></table>")) == EXPECTED


def test_lone_row_over_a_pager_beats_a_long_sidebar():
    assert found(read(frame(f"<ul>{rows(numbers=[6])}</ul><p>共1条</p>"))) == EXPECTED[:1]


def test_without_a_pager_the_rows_under_the_columns_own_path_win():
    page = read(frame("<ul>" + rows(ROW.replace("{href}", "./{n}.html")) + "</ul>"))

    assert [row.title for row in page.rows] == [row[1] for row in EXPECTED]


@pytest.fixture
def layout():
    return Layout.from_text(read(frame(f"<ul>{rows()}</ul>{PAGER}")).layout.to_text())


def test_list_is_found_where_it_was_when_its_pager_is_gone(layout):
    assert found(read(frame(f"<ul>{rows(numbers=[6])}</ul>"), layout=layout)) == EXPECTED[:1]


@pytest.mark.parametrize(
    ("main", "fault"),
    [
        ("<ul></ul>", "suddenly empty"),
        ("<ul></ul><p>共0条 下一页</p>", "suddenly empty"),
        ("<p>暂无信息</p>", "suddenly empty"),
        ('<iframe src="/new/"></iframe>', "layout changed"),
    ],
)
def test_sidebar_never_stands_in_for_a_missing_list(layout, main, fault):
    page = read(frame(main), layout=layout)

    assert (page.rows, page.fault) == ([], fault)


def test_moved_list_is_followed_in_silence_if_it_has_known_rows(layout):
    page = read(frame(f'<ol class="new">{rows()}</ol>{PAGER}'), layout=layout, knows_any=lambda _: True)

    assert (found(page), page.fault) == (EXPECTED, None)


@pytest.mark.parametrize(
    "markup",
    [
        '<meta http-equiv="Refresh" content="0;url=/list.html">',
        '<script>window.location.href = "/list.html";</script>',
        '<iframe src="/top.html"></iframe><iframe src="/list.html"></iframe>',
    ],
)
def test_page_that_only_leads_to_the_list_is_passed_through(markup):
    step = read(markup).next

    assert (step.url, step.number) == (f"{ORIGIN}/list.html", 1)


def test_empty_shell_suggests_a_browser():
    page = read('<div id="app"></div><script src="/app.js"></script>')

    assert (page.fault, "render=yes" in page.problem) == ("no list", True)


def test_template_chooses_the_list_and_filters_its_links():
    section = {"rows": ".l li", "fields": {"link": "a"}}
    template = from_data({"version": 1, "urls": {"exclude": "[1-8]"}, "list": section})

    page = read(frame(f"<ul>{rows()}</ul>{PAGER}", side=SIDE), template=template)

    assert found(page) == [(f"{ORIGIN}/yw/0.html", "县领导到第0联络区调研秋收和防火工作", "2024-05-20")]


@pytest.mark.parametrize(
    "opening", ["<div><h3>图片新闻</h3>", "<div><p><a>更多</a><b>热门资讯</b></p>", '<div class="leftside">']
)
def test_box_of_picks_is_no_column_by_its_heading_or_its_name(opening):
    assert read(f"{opening}<ul>{rows()}</ul></div>").rows == []
    assert found(read(f"<div><h3>最新公告</h3><ul>{rows()}</ul></div>")) == EXPECTED


@pytest.mark.parametrize(
    "opening", ['<div class="nav_right">', "<aside>", '<div id="hotnews">', "<div><h3>热门资讯</h3>"]
)
def test_only_list_with_a_pager_is_the_column_whatever_its_box_is_called(opening):
    assert found(read(frame(f"{opening}<ul>{rows()}</ul>{PAGER}"))) == EXPECTED


@pytest.mark.parametrize(
    "opening",
    ['<div class="sidebar-left"><h1>通知</h1>', "<title>热门资讯 - 枫桥县</title><div><h3>热门资讯</h3>"],
)
def test_box_that_bears_the_pages_own_heading_is_no_aside(opening):
    assert found(read(f"{opening}<ul>{rows()}</ul></div>")) == EXPECTED


def test_sidebar_with_a_pager_of_its_own_loses_to_the_column():
    assert found(read(f"<aside><ul>{SIDE}</ul>{PAGER}</aside><div><ul>{rows()}</ul>{PAGER}</div>")) == EXPECTED


def test_blocks_whose_addresses_are_random_letters_are_one_list():
    blocks = "".join(f"<ul>{rows(ROW.replace('{href}', f'/{k}XK7WQ{{n}}ZT.html'), [1, 2])}</ul>" for k in "GHJ")

    assert len(read(frame(blocks + PAGER)).rows) == 6


def test_rows_that_stray_end_tags_have_parted_are_one_list():
    row = '<tr><td><a class="t" href="{href}">{title}</a></td><td>{day}</td></tr>'
    markup = f"<table><tr><td><table>{rows(row, [6])}</table></td></tr>{rows(row, [5, 4, 3, 2, 1])}</table>"

    assert found(read(frame(markup + PAGER))) == EXPECTED


def test_date_that_ends_a_title_is_not_the_rows_if_it_has_another():
    page = read(frame(f"<ul>{rows(ROW.replace('{title}', '{title}（2020.06.05）'))}</ul>{PAGER}"))

    assert found(page) == [(url, f"{title}（2020.06.05）", day) for url, title, day in EXPECTED]


def yearless(days, step=None):
    items = (ROW.format(href=f"/a/{n}.html", title=title(n), day=day[5:]) for n, day in enumerate(days))
    return read(frame(f"<ul>{''.join(items)}</ul>{PAGER}"), step)


@pytest.mark.parametrize(
    "days",
    [
        "2024-05-10 2023-12-12 2023-07-15 2023-02-15 2022-09-20",
        "2024-02-10 2023-09-12 2023-04-15 2022-12-01",
        "2023-09-01 2024-05-28 2024-05-20 2024-05-11 2024-05-02",
        "2024-05-28 2024-05-20 2024-05-22 2024-05-11 2024-05-02",
        "2024-05-28 2024-05-20 2023-08-01 2024-05-11 2024-05-02",
        "2024-01-05 2024-02-05 2024-03-05 2024-04-05",
        "2023-06-20 2023-06-09 2023-05-30 2023-05-31 2023-05-12",
    ],
    ids=["sparse", "quiet lately", "pinned", "slightly out of order", "stray", "oldest first", "quiet for a year"],
)
def test_rows_without_a_year_go_back_in_order(days):
    assert [row.published_at for row in yearless(days.split()).rows] == days.split()


def test_years_go_on_from_the_page_before():
    first, second = ["2024-03-01", "2023-11-01", "2023-07-01"], ["2023-03-01", "2022-11-01", "2022-07-01"]

    assert [row.published_at for row in yearless(second, yearless(first).next).rows] == second
