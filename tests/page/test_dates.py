from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import BODY, article, read, rows
from webclassify.page import Boilerplate
from webclassify.page.dates import date_of_timestamp, date_spans, find_date

NOW = datetime(2024, 3, 6, 1, 0)


@pytest.mark.parametrize(
    "text",
    [
        "2024年3月5日",
        "二〇二四年三月五日",
        "２０２４／０３／０５",
        "2024.3.5",
        "民國113年3月5日",
        "March 5th, 2024",
        "5 Mar 2024",
        "20240305",
        "昨天",
        "3小时前",
        "03-05",
    ],
)
def test_spellings_of_a_day(text):
    assert find_date(text, NOW) == "2024-03-05"


@pytest.mark.parametrize(
    "text",
    [
        "2024-03-05 14:30",
        "2024年03月05日14:30",
        "2024-03-05T14:30:00+08:00",
        "2024/3/5 下午2:30",
        "Mar 5, 2024 at 2:30 pm",
        "昨天 14:30",
    ],
)
def test_spellings_of_a_time(text):
    assert find_date(text, NOW) == "2024-03-05T14:30:00"


@pytest.mark.parametrize("text", ["", "2024-02-30", "电话 0571-2024-1234", "版本 1.2.3", "今天天气不错", "2024年3月"])
def test_what_is_no_date_gives_none(text):
    assert find_date(text, NOW) is None


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("2024-03-05T20:00:00.000Z", "2024-03-06T04:00:00"),
        ("2024-03-05T20:00:00.000+0000", "2024-03-06T04:00:00"),
        ("Tue, 05 Mar 2024 20:00:00 GMT", "2024-03-06T04:00:00"),
        ("2024-03-05T09:00:00-05:00", "2024-03-05T22:00:00"),
        ("2024-03-05 09:00:00 +0530", "2024-03-05T11:30:00"),
        ("2024-03-05 09:00 GMT+8", "2024-03-05T09:00:00"),
        ("2024-03-05 09:00-11:30", "2024-03-05T09:00:00"),
        ("2024-03-05T09:00-18:00", "2024-03-05T09:00:00"),
        ("2024-03-05 09:00 Z世代", "2024-03-05T09:00:00"),
    ],
)
def test_a_time_that_names_its_zone_becomes_chinas(text, moment):
    assert find_date(text) == moment


@pytest.mark.parametrize("value", ["1709668800", "1709668800000", "/Date(1709668800000+0800)/"])
def test_a_timestamp_becomes_chinas_time(value):
    assert date_of_timestamp(value) == "2024-03-06T04:00:00"


def test_the_letter_o_is_a_zero_only_among_chinese_numerals():
    assert find_date("二OO五年十月五日") == find_date("发表于 Oct 5, 2005") == "2005-10-05"


@pytest.mark.parametrize(
    ("text", "dates"),
    [
        ("落款：二〇二四年三月五日 印发", ["二〇二四年三月五日"]),
        ("2024-03-05 14:30 至 3月9日", ["2024-03-05 14:30", "3月9日"]),
        ("2024年3月5日 星期二 14:30", ["2024年3月5日"]),
        ("born March 14, 1879 in Ulm", ["March 14, 1879"]),
        ("编号 2024-13-45，比分 03-05，13月45日", []),
    ],
)
def test_spans_are_the_real_dates_as_they_are_written(text, dates):
    assert [text[start:end] for start, end in date_spans(text)] == dates


def test_tens_in_chinese_numerals():
    assert find_date("二○二三年十二月三十一日") == "2023-12-31"


def test_a_day_without_a_year_is_never_in_the_future():
    assert find_date("12月30日", NOW) == "2023-12-30"


def test_a_relative_date_is_unknown_without_the_time_of_fetching():
    assert find_date("昨天 14:30") is None


@settings(derandomize=True, max_examples=400)
@given(st.lists(st.sampled_from([*"0129十廿〇年月日-/.: ", "2024", "may", "天前", "²"])).map("".join))
def test_any_text_gives_a_real_date_or_none(text):
    found = find_date(text, NOW)

    assert found is None or datetime.fromisoformat(found).year >= 1900


@pytest.mark.parametrize(
    "page",
    [
        {"dateline": "<div>成文日期：2024-02-28 发布日期：2024-03-05</div>"},
        {"dateline": "<div>昨天</div>"},
        {"dateline": "", "head": '<meta name="PubDate" content="2024-03-05">'},
        {"dateline": "", "head": '<meta property="article:published_time" content="2024-03-05">'},
        {
            "dateline": "",
            "head": '<script type="application/ld+json">{"@graph": [{"datePublished": "2024-03-05"}]}</script>',
        },
        {"dateline": "<div>03-05</div>", "head": '<meta name="PubDate" content="2024-03-05">'},
        {"dateline": "", "body": f"{BODY}<p>枫桥县气象局</p><p>二〇二四年三月五日</p>"},
    ],
)
def test_where_a_page_may_give_its_date(page):
    assert read(article(**page), fetched_at=NOW).published_at == "2024-03-05"


def test_a_declared_year_outranks_a_guessed_one():
    page = read(article(dateline="<div>03-05</div>", head='<meta name="PubDate" content="2019-03-05">'), fetched_at=NOW)

    assert page.published_at == "2019-03-05"


@pytest.mark.parametrize("path", ["2024/0305/1.html", "202403/t20240305_1.htm", "2024-03/05/c_1.htm", "2024/3/5/a"])
def test_a_date_in_the_url_serves_when_the_page_has_none(path):
    assert read(article(dateline=""), f"http://example.com/{path}").published_at == "2024-03-05"


def test_an_undated_article_takes_neither_today_nor_a_neighbours_date():
    markup = article(dateline="<div>今天是2024年3月6日</div>", after=f"<ul>{rows()}</ul>")

    assert read(markup, fetched_at=NOW).published_at is None


def test_source_and_author_are_read_from_the_byline():
    page = read(article())

    assert (page.source, page.author) == ("枫桥日报", "林小满")


def test_an_empty_author_does_not_take_the_next_label():
    assert read(article(dateline="<div>作者： 时间：2024-03-05</div>")).author is None


@pytest.mark.parametrize(
    ("text", "day"),
    [
        ("1个月10天前", "2024-01-25"),
        ("2天5小时前", "2024-03-03"),
        ("两周前", "2024-02-21"),
        ("十二天前", "2024-02-23"),
        ("1 week, 2 days ago", "2024-02-26"),
        ("3个月前", None),
    ],
)
def test_an_age_counts_all_its_units(text, day):
    assert find_date(text, NOW) == day


@pytest.mark.parametrize(
    ("dateline", "after"),
    [
        ('<div><time datetime="2024-03-05T09:30:00+08:00">去年</time></div>', ""),
        ('<div>发表于 <span title="2024-3-5 09:30">3 天前</span></div>', ""),
        ('<div data-time="1709602200"></div>', ""),
        ("<div><script>document.write(short('2024-03-05 09:30:00'))</script></div>", ""),
        ("<em id=when></em>", "<script>var info = {id: 7, pubDate: '2024-03-05 09:30'};</script>"),
    ],
)
def test_date_that_only_markup_or_a_script_has_is_read(dateline, after):
    assert read(article(dateline=dateline, after=after), fetched_at=NOW).published_at == "2024-03-05T09:30:00"


def test_dates_of_other_pages_in_a_script_are_not_the_articles():
    others = "<script>var hot = [{pubDate: '2024-03-01'}, {pubDate: '2024-03-02'}];</script>"

    assert read(article(dateline="", after=others)).published_at is None


@pytest.mark.parametrize(
    ("more", "options", "day"),
    [
        ({}, {}, None),
        ({"after": "<p>Updated 25/6/2024</p>"}, {}, "2024-03-05"),
        ({"after": "<p>Updated 6/25/2024</p>"}, {}, "2024-05-03"),
        ({}, {"url": "http://example.com/2024/05/03/a.html"}, "2024-05-03"),
        ({}, {"fetched_at": NOW}, "2024-03-05"),
    ],
)
def test_day_and_month_that_could_change_places_are_decided_by_the_page_or_left_unknown(more, options, day):
    page = read(article(dateline="<div>发布时间：5/3/2024</div>", **more), **options)

    assert (page.page_type, page.published_at) == ("topic", day)


def test_a_sites_earlier_articles_decide_the_order_of_day_and_month():
    boilerplate = Boilerplate()
    read(article(dateline="<div>发布时间：4/25/2024</div>"), boilerplate=boilerplate)

    assert read(article(dateline="<div>发布时间：5/3/2024</div>"), boilerplate=boilerplate).published_at == "2024-05-03"
