"""What stands in and around a notice's text, and is no part of what it says."""

import re

from webclassify.page.dates import find_date

_COUNTED = r"(?:浏览|瀏覽|阅[读览]|閱讀|点击|點擊|访问|查看|看过|下载|人气|点赞|热度)"
_END = r"(?![\u4e00-\u9fff])"
_COUNTER = re.compile(
    rf"{_COUNTED}(?:次数|次數|人数|人次|数|數|量|率)?\s?[:：(（\[]\s?[\d,]*+(?![\d.年月:-])"
    rf"|(?:{_COUNTED}(?:次数|数|量)|人气|热度)\s?\d+|{_COUNTED}了?\s?\d*+\s?人?次{_END}"
    rf"|(?<!\d)\d++\s?(?:人次?已?|次){_COUNTED}{_END}|第\s?\d+\s?位(?:访|读者)|\b(?:views?|hits)\s?:\s?\d+",
    re.IGNORECASE,
)
_COUNTER_NAME = re.compile(rf"{_COUNTED}|views?$|hits$|clicks$", re.IGNORECASE)
_PASSING = re.compile(r"\W*(?:[上下前后]一[篇条则]|今天是|当前时间)")
_LONGEST_BYLINE = 60
_EDGE = 2  # lines


def without_counters(line: str) -> str:
    return _COUNTER.sub("", line)


def names_a_counter(name: str) -> bool:
    return _COUNTER_NAME.search(name) is not None


def is_passing(line: str) -> bool:
    """A link to a neighbouring notice, or today's date."""
    return _PASSING.match(line) is not None and not line.endswith("。")


def trimmed(text: str) -> str:
    """Without the bylines and links to neighbours that were taken for its first or last lines."""
    lines = [line for line in text.splitlines() if not is_passing(line)]
    return "\n".join(
        line for index, line in enumerate(lines) if _EDGE <= index < len(lines) - _EDGE or not _is_byline(line)
    )


def _is_byline(line: str) -> bool:
    rest = without_counters(line)
    return (
        rest != line and len(line) < _LONGEST_BYLINE and "。" not in line and (len(rest) < 8 or bool(find_date(rest)))
    )
