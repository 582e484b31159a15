import pytest

from tests.support.pages import BODY, TEXT, article, read
from webclassify.page.noise import heads_noise, is_passing, without_counters

COUNTERS = ["人气：12", "浏览次数：1,024", "閱讀(12)", "12人看过", "已下载12次", "您是本站第12位访客", "Views: 12"]


@pytest.mark.parametrize("counter", COUNTERS)
def test_a_counter_is_one_for_the_text_and_for_a_comparison(counter):
    assert read(article(f"{BODY}<p>{counter}</p>")).text == TEXT
    assert without_counters(counter) == without_counters(counter.replace("2", "7"))


@pytest.mark.parametrize(
    "line", ["供稿：气象局", "上传时间：2024-03-05 14:30:07", "入库 2024年3月5日 点赞 12 次", "今天是：2024年3月5日"]
)
def test_credit_or_stamp_under_any_label_is_no_part_of_the_text(line):
    assert read(article(f"<p>{line}</p>{BODY}")).text == TEXT


@pytest.mark.parametrize(
    "line",
    [
        "开标时间：2024-03-05 09:30:00",
        "截止时间：2024-03-05 23:59:59",
        "资金来源：县财政",
        "记者：观测站有什么用？",
        "下载：申请表1",
        "今天是世界气象日",
        "排名第3位",
    ],
)
def test_what_only_looks_like_a_byline_stays(line):
    assert read(article(f"<p>{line}</p>{BODY}<p>{line}</p>")).text == f"{line}\n{TEXT}\n{line}"


def test_neighbours_and_todays_date_pass():
    assert all(map(is_passing, ["上一篇：通知", "【下一則】", "今天是 2024年3月5日"]))
    assert not is_passing("上一条规定自即日起废止。")


def test_heading_names_the_kind_of_its_section():
    headings = ["相关阅读", "热门资讯", "精彩文章", "点击排行榜", "相关要求", "最新公告"]

    assert list(map(heads_noise, headings)) == ["related", "sidebar", "sidebar", "sidebar", None, None]
