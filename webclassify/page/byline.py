"""When and by whom: the facts that stand around the headline and the end of the text."""

import re
from collections.abc import Sequence
from datetime import datetime

from webclassify.page import metadata as names
from webclassify.page.dates import Order, date_spans, find_date, has_ambiguous_date
from webclassify.page.layout import Line
from webclassify.page.memo import memoised
from webclassify.page.metadata import Metadata
from webclassify.page.sentences import size_of

_PUBLISHED = re.compile(
    r"(?:发布|發[布佈]|发表|發表|公开|信息|录入)(?:时间|日期|時間|于|於)|published|posted", re.IGNORECASE
)
_OTHER_DATE = re.compile(r"今天是|今日是|截止|有效期|注册")
_VALUE = r"\s*[:：]\s*(?![^\s:：]{2,4}[:：])([^\s:：|｜【】\[\]()（）]{2,30})(?![^\s|｜【】\[\]()（）])"
_SOURCE = re.compile(rf"(?:来源|來源|出处|稿源){_VALUE}")
_AUTHOR = re.compile(rf"(?:作者|记者|記者|撰稿人?){_VALUE}")
_FACT = re.compile(r"[\d:：月天刚]")
_RECENT = re.compile(r"[:：前天]|ago")
_ANY_DAY = datetime(2000, 12, 31)
_LONGEST = 70
_REACH = 10


def lines_around(lines: Sequence[Line], start: int, end: int, headline: int | None) -> tuple[list[str], list[str]]:
    """The short lines at the head of the text ``lines[start:end]`` and those at its foot, likeliest first."""
    if not end:
        return [], []
    top = start if headline is None else headline
    below = range(top + (headline is not None), max(min(start, top + 3 * _REACH), top) + 3)
    above = range(top - 1, top - (_REACH if headline is None else 5), -1)

    def facts(*spans: range) -> list[str]:
        near = [lines[index] for span in spans for index in span if 0 <= index < len(lines)]
        return [
            line.text for line in near if line.size < _LONGEST and _FACT.search(line.text) and _may_state_facts(line)
        ]

    return facts(below, above), facts(range(end - 3, end + _REACH))


def _may_state_facts(line: Line) -> bool:
    return "。" not in line.text and line.box.inherited != "teaser" and not _is_row(line)


def _is_row(line: Line) -> bool:
    """A row of a list, whose date is another page's."""
    if line.linked < 0.45 * line.size or _SOURCE.search(line.text):
        return False
    return any(size_of(link.text.strip()) > 7 and not _is_date(link.text.strip()) for link in line.references)


@memoised
def _is_date(text: str) -> bool:
    """Blogs link their datelines."""
    return any(start == 0 and len(text) - end <= 12 for start, end in date_spans(text))


def dateline(texts: Sequence[str], now: datetime | None, order: Order | None = None) -> str | None:
    """The date that is labelled as that of publication, or else the first. None if that one could be either of two."""
    if not texts:
        return None
    labelled = [text[found.end() :] for text in texts if (found := _PUBLISHED.search(text))]
    plain = [text for text in texts if "，" not in text and not _OTHER_DATE.search(text)]
    dated = (text for text in labelled + plain if find_date(text, now, "day first"))
    return find_date(first, now, order) if (first := next(dated, None)) else None


def has_unsure_dateline(texts: Sequence[str]) -> bool:
    """Whether there is one such as 昨天, 03-05 14:30 or 5/3/2024. Not a bare 03-05: lists are full of those."""
    recent = [text for text in texts if _RECENT.search(text)]
    return bool(dateline(recent, _ANY_DAY) or dateline(list(filter(has_ambiguous_date, texts)), None, "day first"))


def source_and_author(texts: Sequence[str], metadata: Metadata) -> tuple[str | None, str | None]:
    text = " | ".join(texts)
    source, author = _SOURCE.search(text), _AUTHOR.search(text)
    declared_author = metadata.first(names.AUTHOR)
    return (
        metadata.first(names.SOURCE) or (source[1] if source else None),
        author[1] if author else declared_author if declared_author and "://" not in declared_author else None,
    )
