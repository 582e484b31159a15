import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.notices import SMALL_PRINT
from tests.support.site import STORIES
from webclassify.dedup import Sketch, is_duplicate
from webclassify.dedup.differences import stretches

TITLE = "松岭区图书馆空调维保服务招标公告"
TENDER = f"松岭区图书馆现就空调维保服务公开招标，欢迎合格的单位参加。\n{SMALL_PRINT}"
NEWS = "\n".join(paragraph for story in STORIES[:3] for paragraph in story.paragraphs)


def alike(one, other):
    there, back = is_duplicate(Sketch(*one), Sketch(*other)), is_duplicate(Sketch(*other), Sketch(*one))
    assert there == back
    return there


@pytest.mark.parametrize(
    "title",
    [
        f"{TITLE}（二次）",
        f"{TITLE}[第3轮]",
        f"{TITLE}-重招",
        f"【重新招标】{TITLE}",
        f"{TITLE}（Ⅱ）",
        f"{TITLE}的更正",
        TITLE.replace("招标", "再次招标"),
        TITLE.replace("招标", "延期开标"),
        TITLE.replace("服务", "服务B标段"),
    ],
)
def test_further_step_is_no_repost_even_if_only_the_headline_says_so(title):
    assert not alike((TITLE, TENDER), (title, TENDER))


@pytest.mark.parametrize(
    ("title", "added"), [(TITLE, "上次报名不足三家，现再次组织采购。"), (f"{TITLE}（复招）", "上回无人应标。")]
)
def test_further_step_is_known_by_what_its_text_adds(title, added):
    assert not alike((TITLE, TENDER), (title, f"{added}\n{TENDER}"))


@pytest.mark.parametrize(
    ("title", "text"),
    [
        ("{}电梯维保结果公示", "采购单位：{}。\n" + SMALL_PRINT),
        ("{}电梯维保结果公示", SMALL_PRINT),
        ("结果公示", "经评审，确定{}为承接单位。\n" + SMALL_PRINT),
        ("结果公示", "承接单位\n{}\n" + SMALL_PRINT),
        ("电梯维保", "序号\t单位\n1\t{}\n" + SMALL_PRINT),
        ("整改通知书", "{}：\n" + SMALL_PRINT),
        ("整改通知书", SMALL_PRINT + "\n{}"),
        ("{}举办开放日", "上周，{}举办了开放日。\n" + NEWS),
    ],
)
@pytest.mark.parametrize(
    "names", [("松岭区图书馆有限公司", "望江机电厂"), ("东湖街道", "西湖街道"), ("王建国", "李秀英")]
)
def test_same_form_about_another_party_is_no_repost(title, text, names):
    assert not alike(*((title.format(name), text.format(name)) for name in names))


def test_branch_is_another_party_than_its_school():
    assert not alike(
        *((f"{name}维修公告", f"{name}需要维修。{SMALL_PRINT}") for name in ("育才学校", "育才学校南校区"))
    )


@pytest.mark.parametrize("text", [TENDER, NEWS], ids=["notice", "news"])
@pytest.mark.parametrize(
    "title",
    [
        TITLE,
        f"[转]{TITLE}",
        f"最新！{TITLE}",
        f"{TITLE}（附原文）",
        f"{TITLE}_松岭区政府网",
        f"{TITLE}发布，本周截止",
        "图书馆的空调要找人维护了",
    ],
)
def test_repost_may_have_another_headline_a_lead_and_its_own_credits(title, text):
    original = f"来源：松岭日报 作者：周平\n{text}\n责任编辑：孙丽\n关闭窗口"
    repost = f"{title}\n小编带你看看。\n来源：望江在线\n{text}\n（责任编辑：钱峰）\n长按识别二维码"

    assert alike((TITLE, original), (title, repost))


def test_news_may_be_reworded_and_a_notice_may_be_cut():
    told = "{}讯（记者{}）我市昨天{}，名额{}用完。\n" + NEWS

    assert alike(
        ("快讯", told.format("本报", "周平", "宣布", "已经")), ("快讯", told.format("中新网", "钱峰", "表示", "早就"))
    )
    assert alike((TITLE, TENDER), (TITLE, TENDER.rpartition("\n")[0]))


@given(st.text("甲乙丙丁ab", max_size=30), st.text("甲乙丙丁ab", max_size=30))
def test_stretches_hold_all_that_differs(one, other):
    pairs = list(stretches([one], [other]))

    assert bool(pairs) == (one != other)
    assert len(one) - sum(len(ours.own) for ours, _ in pairs) == len(other) - sum(len(its.own) for _, its in pairs)
    assert all("".join(ours[:3]) in (one, "") for ours, _ in pairs)
