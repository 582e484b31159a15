import pytest

from webclassify.page.pager_words import mentions_paging, page_number, pager_role


@pytest.mark.parametrize(
    ("role", "labels"),
    [
        ("next", ["下一页", "[下页]", "後一頁 >", "Next Page", "Older posts", "加载更多"]),
        ("previous", ["< 上一頁", "前页", "Prev"]),
        ("first", ["首页"]),
        ("last", ["尾页", "末頁"]),
        ("number", ["2", " [12] ", "第 3 页"]),
        ("arrow", ["›", ">>"]),
        (None, ["", "下一篇", "Next steps", "600519", "2024年", "下一页的内容"]),
    ],
)
def test_label_tells_what_a_link_does_in_a_pager(role, labels):
    assert {label: pager_role(label) for label in labels} == dict.fromkeys(labels, role)


def test_page_number_is_read_through_its_decoration():
    assert [page_number(label) for label in ("[2]", "第12頁", "下1页")] == [2, 12, None]


def test_a_count_of_pages_is_a_pagers_but_a_home_link_is_not():
    assert all(map(mentions_paging, ["共 35 條", "1/8页", "页次：1"]))
    assert not mentions_paging("首页")
