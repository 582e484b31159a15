"""Dates as pages, lists and data write them."""

import re
from collections.abc import Collection, Iterator
from datetime import date, datetime, timedelta
from typing import Literal

from webclassify.page.memo import memoised

# For patterns that look in one place, such as a row's end. Learned templates hold CLOCK, so RE2 must be able to run it.
NUMERIC_DAY = r"\d{4}[-/.]\d\d?[-/.]\d\d?"
CLOCK = r"[ T]?\d\d?[:：]\d\d(?::\d\d)?"

Order = Literal["day first", "month first"]  # of 5/3/2024
ORDERS: tuple[Order, Order] = ("day first", "month first")

_CHINA = timedelta(hours=8)
_DIGITS = str.maketrans("〇○零Ｏ一二三四五六七八九０１２３４５６７８９：／－．", "00001234567890123456789:/-.")
_OTHER_DIGIT = re.compile(f"[{''.join(map(chr, _DIGITS))}]")
_LETTER_FOR_ZERO = re.compile("(?<=[一二九O])O")  # 二OO五
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
MONTH = (
    r"jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|(?:nov|dec)(?:ember)?"
)
_YEAR = r"(?P<year>(?:1\d|20)\d\d)"
_YEAR_LAST = re.compile(rf"(?<![\d.])(?P<day>\d\d?)(?P<mark>[-/.])(?P<month>\d\d?)(?P=mark){_YEAR}(?!\d)", re.ASCII)
_WITH_YEAR = tuple(
    re.compile(pattern, re.IGNORECASE | re.ASCII)
    for pattern in (
        rf"(?<!\d){_YEAR} ?(?P<mark>[-/.]) ?(?P<month>\d\d?) ?(?P=mark) ?(?P<day>\d\d?)(?=\D|$|\d\d:)",
        r"(?<!\d)(?P<year>\d{4}|1\d\d|[012]\d) ?年 ?(?P<month>[\d十]{1,3}) ?月 ?(?P<day>[\d十廿]{1,3})(?: ?[日号號])?",
        rf"\b(?P<month>{MONTH})\.? (?P<day>\d\d?)(?:st|nd|rd|th)?,? {_YEAR}",
        rf"(?<!\d)(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>{MONTH})\.?,?[ -]{_YEAR}",
        _YEAR_LAST.pattern,
        r"(?<![\d-])(?P<year>[012]\d)(?P<mark>[-/])(?P<month>\d\d?)(?P=mark)(?P<day>\d\d?)(?= \d\d?:\d\d)",
        r"^(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?P<day>\d\d)$",
    )
)
_WITH_NUMBERED_MONTH = tuple(pattern for pattern in _WITH_YEAR if MONTH not in pattern.pattern)
_TWO_DIGITS, _WORD = re.compile("[0-9][0-9]"), re.compile("[a-zA-Z][a-zA-Z][a-zA-Z]")
_WITHOUT_YEAR = re.compile(r"(?<![\d年/.-])(?P<month>\d\d?)(?:月|-(?=\d\d(?![\d-])))(?P<day>\d\d?)日?", re.ASCII)
_TIMESTAMP = re.compile(r"(?:/Date\()?([12]\d{9}|9\d{8})(?:\d{3})?(?:[+-]\d{4})?(?:\)/)?", re.ASCII)
_DIGIT = re.compile(r"\d")
_PLAIN_CLOCK = re.compile(CLOCK, re.ASCII)
_ZONE = re.compile(
    r"(?:\.\d+)?(?: ?(?:GMT|UTC|(?=[+-]\d\d:?\d\d))([+-])(1[0-4]|0?\d):?([0-5]\d)?|Z| ?GMT| ?UTC)\b", re.ASCII
)
_CLOCK = re.compile(
    r"[ ,T]*(?:[(（]?(?:星期|周|週).[)）]? *|at )?(?P<half>[上下]午|晚上)? ?"
    r"(?P<hour>\d\d?)[:时時](?P<minute>\d\d)(?:[:分](?P<second>\d\d))?(?: ?(?P<suffix>[ap])\.?m\b)?",
    re.IGNORECASE | re.ASCII,
)
_DAYS_BACK = {"今天": 0, "昨天": 1, "前天": 2}
_DAY_WORD = re.compile(r"[今昨前]天(?![\u4e00-\u9fff])|[今昨前]天(?=[上下]午|晚上)")
_SECONDS = {
    unit: seconds
    for units, seconds in {
        "秒 second": 1,
        "分钟 分鐘 分 minute": 60,
        "小时 小時 hour": 3600,
        "天 day": 86400,
        "周 週 星期 week": 7 * 86400,
        "个月 個月 month": 30.44 * 86400,
        "年 year": 365.25 * 86400,
    }.items()
    for unit in units.split()
}
_AMOUNT = re.compile(rf"(\d{{1,3}}|\d?十\d?|[半两兩]|\ban?) ?[个個]??({'|'.join(_SECONDS)})s?")
_AGO = re.compile(rf"(?<![\d十])(?:{_AMOUNT.pattern}(?:[ ,又]|and){{0,6}}){{1,3}}(?:以?前|ago)|刚刚$")
_AMOUNTS = {"半": 0.5, "两": 2, "兩": 2, "a": 1, "an": 1}
_IN_URL = re.compile(
    r"(?<=[/_=ta-])((?:19|20)\d\d)[-/_]?([01]\d)[-/_]?([0-3]\d)(?![\da-f]{12}|\d{1,3}\b)"
    r"|/((?:19|20)\d\d)/(\d\d?)/(\d\d?)/",
    re.ASCII,
)


def find_date(text: str, now: datetime | None = None, order: Order | None = None) -> str | None:
    """Return the first date in ``text`` as ISO 8601, with the time of day if one follows it.

    Reads 2024-03-05, 2024年3月5日, 二〇二四年三月五日, 民國113年3月5日 and March 5, 2024. With ``now``, also 昨天,
    3小时前 and 03-05, which is the last such day. A time that names its zone is converted to China's time.
    5/3/2024 is read only in a given ``order``.
    """
    text = " ".join(_in_digits(text).split())
    matches = _with_year(text)
    for found in matches:
        if (day := _day_of(found, order)) and 1900 <= day.year < 2100:
            return _with_clock(day, text, found.end())
    return _relative(text, now) if now and not matches else None


def date_spans(text: str) -> Iterator[tuple[int, int]]:
    """Where the dates stand, 3月5日 too, each with the digits of its time of day."""
    text, end = _in_digits(text), 0
    if not _DIGIT.search(text):
        return
    days = [found.span() for found in _with_year(text) if _day_of(found, "day first")]
    named = (found for found in _WITHOUT_YEAR.finditer(text) if found[0][-1] == "日")  # a bare 03-05 may be a score
    days += [found.span() for found in named if _valid(2000, int(found["month"]), int(found["day"]))]
    for start, day_end in sorted(days):
        if start >= end:
            end = clock.end() if (clock := _PLAIN_CLOCK.match(text, day_end)) else day_end
            yield start, end


def has_date(text: str) -> bool:
    return any(date_spans(text))


def date_of_timestamp(value: str) -> str | None:
    """For seconds or milliseconds since 1970, bare or in ASP.NET's ``/Date(...)/``."""
    found = _TIMESTAMP.fullmatch(value)
    return (datetime(1970, 1, 1) + timedelta(seconds=int(found[1])) + _CHINA).isoformat() if found else None


def has_ambiguous_date(text: str) -> bool:
    """Whether it has a date such as 01/02/2024, whose day and month could change places."""
    found = _YEAR_LAST.search(_in_digits(text))
    numbers = {int(found["day"]), int(found["month"])} if found else set()
    return len(numbers) == 2 and max(numbers) <= 12


def order_in(text: str, known: Collection[str] = ()) -> Order | None:
    """The order of the text's dates, as one such as 25/3/2024 shows it, or one that is among the ``known`` days."""
    orders: set[Order] = set()
    for found in _YEAR_LAST.finditer(text):
        days = {order: day for order in ORDERS if (day := _day_of(found, order))}
        if max(first := int(found["day"]), int(found["month"])) > 12:
            orders.update([ORDERS[first <= 12]] if days else ())
        elif len(set(days.values())) == 2:
            orders.update(order for order, day in days.items() if day.isoformat() in known)
    return orders.pop() if len(orders) == 1 else None


def date_in_url(url: str) -> str | None:
    """The date in a path such as /2024/0305/ or /t20240305_1.html."""
    for found in _IN_URL.finditer(url):
        if day := _valid(*(int(part) for part in found.groups() if part)):
            return day.isoformat()
    return None


def _in_digits(text: str) -> str:
    """Of the same length, so that places in it are places in ``text``."""
    if text.isascii() or not _OTHER_DIGIT.search(text):
        return text
    return _LETTER_FOR_ZERO.sub("0", text).translate(_DIGITS)


@memoised
def _with_year(text: str) -> list[re.Match[str]]:
    if not _TWO_DIGITS.search(text):
        return []
    patterns = _WITH_YEAR if _WORD.search(text) else _WITH_NUMBERED_MONTH
    return sorted([found for pattern in patterns for found in pattern.finditer(text)], key=re.Match.start)


def _day_of(found: re.Match[str], order: Order | None) -> date | None:
    year, month, day = int(found["year"]), _number(found["month"]), _number(found["day"])
    if year < 100:
        year += 2000
    elif year < 200:
        year += 1911  # the Minguo calendar
    if found.re.pattern == _YEAR_LAST.pattern:
        is_open = month != day and max(month, day) <= 12 and found["mark"] != "."  # with dots, the day always leads
        if is_open and not order:
            return None
        if month > 12 or (is_open and order == "month first"):
            month, day = day, month
    return _valid(year, month, day)


def _number(word: str) -> int:
    if word[:3].lower() in _MONTHS:
        return _MONTHS.index(word[:3].lower()) + 1
    tens, ten, units = word.replace("廿", "2十").partition("十")
    return int(tens or 1) * 10 + (int(units) if units.isdigit() else 0) if ten else int(word)


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _with_clock(day: date, text: str, start: int) -> str:
    clock = _CLOCK.match(text, start)
    if not clock:
        return day.isoformat()
    hour, minute, second = int(clock["hour"]), int(clock["minute"]), int(clock["second"] or 0)
    half = (clock["suffix"] or clock["half"] or "").lower()
    if half and hour <= 12:
        hour = hour % 12 + (0 if half in ("a", "上午") else 12)
    if hour > 23 or minute > 59 or second > 59:
        return day.isoformat()
    return (datetime(day.year, day.month, day.day, hour, minute, second) + _behind_china(clock)).isoformat()


def _behind_china(clock: re.Match[str]) -> timedelta:
    zone = _ZONE.match(clock.string, clock.end())
    if not zone or (zone[0].lstrip().startswith("-") and ":" in zone[0] and "T" not in clock[0]):  # 09:00-11:30
        return timedelta()
    offset = timedelta(hours=int(zone[2] or 0), minutes=int(zone[3] or 0))
    return _CHINA + offset if zone[1] == "-" else _CHINA - offset


def _relative(text: str, now: datetime) -> str | None:
    if found := _WITHOUT_YEAR.search(text):
        days = (_valid(now.year - back, int(found["month"]), int(found["day"])) for back in (0, 1))
        # A day's grace, because the page's clock may be ahead of ours.
        if day := next((day for day in days if day and day <= now.date() + timedelta(1)), None):
            return _with_clock(day, text, found.end())
    if found := _DAY_WORD.search(text):
        return _with_clock(now.date() - timedelta(_DAYS_BACK[found[0]]), text, found.end())
    if found := _AGO.search(text):
        parts = [
            (_AMOUNTS.get(amount) or _number(amount), _SECONDS[unit]) for amount, unit in _AMOUNT.findall(found[0])
        ]
        if len(parts) != 1 or parts[0][1] < _SECONDS["month"]:  # 3个月前 alone names no day
            return (now - timedelta(seconds=sum(amount * unit for amount, unit in parts))).date().isoformat()
    return None
