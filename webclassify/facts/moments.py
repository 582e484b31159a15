"""Days and times of day as notices write them: 2024年3月5日上午9点30分, also when cut into lines."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple

from webclassify.facts.amounts import in_words
from webclassify.page.dates import find_date

_NUMERAL = "[〇○零ＯOo0一二三四五六七八九十廿]"
DAY = (
    r"(?:(?:19|20)\d\d\s*(?:年\s*\d\d?\s*月\s*\d\d?\s*[日号]?|[-/.]\d\d?[-/.]\d\d?日?)"
    rf"|[一二]{_NUMERAL}{{3}}年{_NUMERAL}{{1,2}}月{_NUMERAL}{{1,3}}日)"
)
_CLOCK = (
    r"(?P<half{0}>[上下中]午|晚上?)?\s*(?P<hour{0}>\d\d?|[一二两三四五六七八九十]+(?=[时点]))\s*"
    r"(?:[:：时点]\s*(?P<minute{0}>\d\d?)(?!\d)\s*分?|[时点](?P<thirty{0}>半|三十分)?整?)"
)
_SECONDS = r"(?:[:：]?\s*\d\d(?!\d)\s*秒?)?"
_MOMENT = re.compile(
    rf"(?<!\d)(?:(?P<day>{DAY})|(?P<month>\d\d?) ?月 ?(?P<monthday>\d\d?) ?日)"
    r"(?:\s*[（(](?:星期|周|含|北京)[^()（）]{0,5}[)）]| ?(?:星期|周).)?"
    rf"(?:[\sT]*(?:北京时间)?{_CLOCK.format('')}{_SECONDS}(?: ?[-—–~～至到]+ ?{_CLOCK.format('2')})?)?"
)
_UNTIL = re.compile(r"\s*(?:[（(][^()（）]{1,8}[)）])?\s*起?[,，]?\s*[-—–~～至到]+\s*")
_DAY_ALONE = re.compile(r"(\d\d?)日")


class Moment(NamedTuple):
    value: str  # 2024-03-05 or 2024-03-05T09:30
    start: int
    end: int


def day_of(text: str) -> str | None:
    """The day with which the text begins."""
    found = _MOMENT.match(text.strip())
    return _day(found, None) if found else None


def moments(text: str, start: int, end: int, written_on: str | None) -> Iterator[Moment]:
    """Those that begin between two places. Of a period, its end.

    A day without a year is the first such day from ``written_on``, and unknown without that.
    """
    while (found := _MOMENT.search(text, start, end + 60)) and found.start() < end:
        begins, start, day = found.start(), found.end(), _day(found, written_on)
        if until := _UNTIL.match(text, start):
            if last := _MOMENT.match(text, until.end()):
                found, start, day = last, last.end(), _day(last, day or written_on)
            elif day and (alone := _DAY_ALONE.match(text, until.end())):
                found, start, day = None, alone.end(), find_date(f"{day[:8]}{alone[1]}")
        if day:
            yield Moment(day + (_clock(found) if found else ""), begins, start)


def _day(found: re.Match[str], written_on: str | None) -> str | None:
    if found["day"]:
        return find_date("".join(found["day"].split()).replace("o", "O"))
    if not written_on:
        return None
    since = date.fromisoformat(written_on[:10])
    days = (find_date(f"{since.year + later}-{found['month']}-{found['monthday']}") for later in (0, 1))
    return next((day for day in days if day and timedelta() <= date.fromisoformat(day) - since < timedelta(270)), None)


def _clock(found: re.Match[str]) -> str:
    which = "2" if found["hour2"] else ""
    if not found[f"hour{which}"]:
        return ""
    hour = int(said) if (said := found[f"hour{which}"]).isdigit() else in_words(said)
    minute = int(found[f"minute{which}"] or (30 if found[f"thirty{which}"] else 0))
    half = found[f"half{which}"] or found["half"] or ""
    if hour < 12 and (half.startswith(("下", "晚")) or (half == "中午" and hour < 3)):
        hour += 12
    if (hour, minute) == (24, 0):
        return "T23:59"
    return f"T{hour:02}:{minute:02}" if hour < 24 and minute < 60 else ""
