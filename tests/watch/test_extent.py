"""A list that goes on is never taken for one that has ended."""

import json

import pytest

from tests.support.columns import URL, frame, read, rows, title
from tests.watch.test_paging import LIST, saved
from webclassify.watch.notices.model import Step

NEXT = '<a href="javascript:;" onclick="turn(2)">下一页</a>'


@pytest.mark.parametrize(
    "pager",
    [
        NEXT,
        "第1页/共7页 <a>下一页</a>",
        "<span>共 7 页</span>",
        "共40条 <a>下一页</a>",
        '<b>1</b> <a href="#p=2">2</a> <a href="#p=3">3</a>',
    ],
)
def test_pager_that_cannot_be_followed_is_reported_with_the_rows(pager):
    page = read(frame(f"{LIST}<div>{pager}</div>"))

    assert (len(page.rows), page.next, page.fault) == (6, None, "pages unread")


@pytest.mark.parametrize(
    ("number", "pager"),
    [
        (1, f"共6条 {NEXT}"),
        (1, f"1/1 {NEXT}"),
        (1, '<a href="javascript:void(0)">下一页</a>'),
        (2, '共7页 <a href="p6.html">6</a> <b class="current">7</b> 下一页'),
        (2, "共40条 第7页 共7页"),
        (3, '共18条 <a href="p1.html">1</a> <a href="p2.html">2</a> 3'),
    ],
)
def test_last_page_is_no_fault(number, pager):
    assert read(frame(f"{LIST}<div>{pager}</div>"), Step(URL, number=number)).fault is None


def after(first, second):
    records = [{"title": title(n), "url": f"/a/{n}.html"} for n in range(3)]
    requests = {"first": [f"{URL}?p=1", None], "second": [f"{URL}?p=2", None], "index": 0}
    step = Step(f"{URL}?p=1", family="json", is_data=True, state={"base": URL, **requests})
    step = read(json.dumps(first | {"rows": records}) if first else rows(), saved(step)).next
    return read(second if isinstance(second, str) else json.dumps(second), saved(step))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"success": True}, {"success": False, "rows": []}),
        ({"code": 0}, {"code": 5001, "data": None}),
        ({"page": 1}, {"msg": "操作过于频繁"}),
        ({"page": 1}, "<html><h1>Gateway</h1></html>"),
        ({"total": 30}, {"total": 0, "rows": []}),
        (None, "<p>系统繁忙，请稍后再试</p>"),
    ],
)
def test_error_under_status_200_is_not_the_end_of_the_data(first, second):
    assert after(first, second).fault == "down"


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ({"success": True}, {"success": True, "error": None, "rows": []}),
        ({"code": 0}, {"code": 1, "msg": "没有更多数据"}),
        ({"code": 0, "total": 3}, {"code": 500}),
        ({"total": 4}, {"total": 4, "rows": []}),
        (None, ""),
    ],
)
def test_page_past_the_end_of_the_data_is_only_empty(first, second):
    assert after(first, second).fault == "suddenly empty"


def test_pager_widget_whose_place_is_not_on_the_page_is_a_leftover():
    page = read(
        frame(f"<ul>{rows(numbers=[9, 8, 7])}</ul>", side="")
        + "<script>$('#gone').Paging({pagesize: 3, count: 90})</script>"
    )

    assert (len(page.rows), page.next, page.fault) == (3, None, None)
