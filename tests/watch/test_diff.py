import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.watch.notices.diff import File, Version, compare, only_flickers, says_the_same


def version(text="", *files, title="通知"):
    return Version(title, None, text, files)


@pytest.mark.parametrize(
    "line",
    [
        "来源：办公室 浏览次数：{}",
        "附件【名单.pdf】已下载{}次",
        "阅读({})",
        "点击量 {}",
        "{}人浏览",
        "下一篇：第{}号公告",
        "Views: {}",
    ],
)
def test_counters_and_neighbours_are_no_change(line):
    assert says_the_same(version(f"正文。\n{line.format(9)}"), version(f"正 文。\n{line.format(1024)}"))


@pytest.mark.parametrize("line", ["截止时间为{}时。", "每人可下载{}次试卷。", "文件下载：{}月5日起", "预算：{}万元"])
def test_other_numbers_are_a_change(line):
    assert not says_the_same(version(line.format(9)), version(line.format(10)))


def test_line_that_differs_on_every_fetch_is_no_change_in_any_wording():
    def fetched(hour, count):
        return version(f"{hour}时截止。\n电话 {hour}\n围观 {count}")

    assert only_flickers(fetched(9, 1), fetched(9, 50), fetched(9, 51))
    assert not only_flickers(fetched(9, 1), fetched(10, 50), fetched(10, 51))
    assert not only_flickers(version("电话 9"), version("电话 8"), version("电话 8"))


def test_files_count_by_content_and_a_failed_one_not_at_all():
    had = version("", File("/1?t=1", "甲.pdf", "aa"), File("/2", "乙.pdf", None))

    assert says_the_same(had, version("", File("/2", "乙.pdf", "bb"), File("/1?t=2", "甲.pdf", "aa")))
    assert not says_the_same(had, version("", File("/1?t=1", "甲.pdf", "cc")))


def test_picture_counts_only_in_a_notice_that_has_little_else():
    def pictured(text, sha256):
        return version(text, File("/1.png", "1.png", sha256, "image"))

    assert not says_the_same(pictured("见图。", "aa"), pictured("见图。", "bb"))
    assert says_the_same(pictured("正文" * 40, "aa"), pictured("正文" * 40, "bb"))


def test_diff_shows_only_what_changed_and_a_number_whole():
    edits = compare(
        version("各单位：\n17时截止。\n特此通知。"), version("各单位：\n11时截止。\n特此通知。\n另附说明。")
    )

    assert list(map(str, edits)) == ["[-17-]{+11+}时截止。", "{+另附说明。+}"]


@given(st.text("甲乙丙1a", min_size=1), st.text("甲乙丙1a", min_size=1))
def test_pieces_of_an_edited_line_spell_both_versions(old, new):
    pieces = [piece for edit in compare(version(old), version(new)) for piece in edit.pieces]

    def without(kind):
        return "".join(text for own, text in pieces if own != kind)

    assert (without("inserted"), without("deleted")) == ((old, new) if old != new else ("", ""))
