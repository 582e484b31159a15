import pytest

from tests.support.columns import NOW, ORIGIN, frame, notice_page, title
from webclassify.watch.notices.detail import file_notice, read_notice
from webclassify.watch.notices.model import Row

URL = f"{ORIGIN}/a/1.html"
TITLE = title(1)
BODY = "<p>验收定于下月开始，请各乡镇提前备齐档案，并安排专人陪同。</p>"


def read(markup, listed=TITLE, day="2024-03-05"):
    return read_notice([(URL, "text/html", markup.encode())], Row(URL, listed, day), None, NOW)


@pytest.mark.parametrize(
    ("listed", "shown"),
    [
        (title(1)[:8] + "...", title(1)),
        (title(1)[:12], title(1)),
        (f"[住建]{title(1)}", title(1)),
        (title(1), f"{title(1)}（更正）"),
        (title(1), title(1).replace("验收", "复核")),
    ],
)
def test_title_is_the_pages_where_the_list_cuts_tags_or_lags(listed, shown):
    assert read(notice_page(shown, BODY), listed).page.title == shown


@pytest.mark.parametrize("heading", ["<div>{}</div>", "<table><tr><td>{}</td></tr></table>", "<p><b>{}</b></p>"])
def test_notice_of_a_few_words_and_no_date_keeps_its_text_and_file(heading):
    page = read(
        frame(heading.format(title(1)) + '<div><p>详见附件。</p><p><a href="/f/1.pdf">名单.pdf</a></p></div>')
    ).page

    assert (page.title, page.published_at) == (title(1), "2024-03-05")
    assert (page.text.replace("名单.pdf", "").strip(), [medium.name for medium in page.media]) == (
        "详见附件。",
        ["名单.pdf"],
    )


def test_byline_and_counter_inside_the_texts_box_are_left_out():
    body = f"<p>办公室 2024年3月5日 被阅览108次</p>{BODY}<p>本文已被浏览 108 次</p>"

    assert read(frame(f"<div><p>{TITLE}</p>{body}</div>")).page.text == BODY[3:-4]


def test_text_of_four_characters_is_kept():
    assert read(notice_page(title(1), "<p>详见附件</p>")).page.text == "详见附件"


def test_notice_without_date_or_file_keeps_its_one_sentence():
    assert (
        read(frame(f"<div>{title(1)}</div><div>因故延期，时间另行通知。</div>")).page.text == "因故延期，时间另行通知。"
    )


@pytest.mark.parametrize(
    ("own", "listed", "expected"),
    [
        ("2024-03-05 09:30", "2024-03-05", "2024-03-05T09:30:00"),
        ("2021-03-05", "2024-03-05", "2021-03-05"),
        ("2024-02-27", "2024-03-05", "2024-03-05"),
        ("2024-02-27", None, "2024-02-27"),
    ],
)
def test_day_is_the_lists_and_the_page_adds_time_and_year(own, listed, expected):
    assert read(notice_page(title(1), BODY, own), day=listed).page.published_at == expected


@pytest.mark.parametrize(
    "markup",
    [frame("<p>抱歉，该信息已撤销。</p>"), "<script>alert('文章不存在！');history.back()</script>", "<h1>404</h1>"],
)
def test_page_that_says_the_notice_is_gone_is_a_soft_404(markup):
    assert read(markup).page.not_found


@pytest.mark.parametrize("markup", ["<h1>系统维护中，请稍后访问</h1>", frame("<p>请先登录</p>")])
def test_maintenance_or_login_page_is_neither_the_notice_nor_its_removal(markup):
    notice = read(markup)

    assert (notice.is_recognised, notice.page.not_found) == (False, False)


def test_notice_about_a_withdrawal_is_not_withdrawn():
    assert not read(notice_page(title(1), "<p>原公告已撤销，相关信息已删除。</p>")).page.not_found


def test_cut_title_of_a_file_is_completed_from_its_first_line():
    assert file_notice(URL, Row(URL, title(1)[:8] + "…"), "P01.pdf", f"{title(1)}\n正文。").page.title == title(1)


@pytest.mark.parametrize("heading", ["<h1>{}<div>{}</div></h1>", "<h1>{}<br>{}</h1>"])
def test_cut_title_is_completed_from_a_headline_on_two_lines(heading):
    markup = f"<title>{TITLE}</title>{heading.format(TITLE[:9], TITLE[9:])}<p>2024-03-05</p>{BODY}"

    assert read(markup, TITLE[:6] + "...").page.title == TITLE
