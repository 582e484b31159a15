"""From the lines of printed pages to running text, for PDF, OFD and scans alike.

Printed lines break in the middle of Chinese words, where a search would miss them, and page numbers, running heads
and watermarks stand in the middle of sentences.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise
from typing import Any, NamedTuple

from webclassify.attachments import limits, ocr
from webclassify.attachments.limits import UnreadError

MARGIN = 0.11  # of a page's height, at its top and its foot
FEW_CHARACTERS = 50  # a page that has no more beside a large picture may be a scan

_FULL_LINE = 0.85  # of the page's longest; a paragraph's first line is indented
_SHORTEST_WRAPPED = 16
_OPEN_END = re.compile(r"[\u3400-\u9fff，、]$")
_NEW_ITEM = re.compile(r"[(（]?[一二三四五六七八九十\d]+[、)）]|\d+[.．]\D|\d+\s|第.{1,5}[条章节]")
_PAGE_NUMBER = re.compile(
    r"[-—–－―一~·]+\d{1,4}[-—–－―一~·]+|(?:共\d+[页頁]\W?)?第\d+[页頁](?:\W?共\d+[页頁]\W?)?|page\d+(?:(?:of|/)\d+)?",
    re.IGNORECASE,
)
_BARE_NUMBER = re.compile(r"[-—–]?\d{1,3}(?:/\d{1,4})?[-—–]?|[ivx]{1,5}", re.IGNORECASE)


class Line(NamedTuple):
    text: str
    height: float = 0.5  # from 0 at the page's top to 1 at its foot

    @property
    def in_margin(self) -> bool:
        return not MARGIN < self.height < 1 - MARGIN


@dataclass
class PrintedPage:
    lines: Sequence[Line] = ()
    picture: Callable[[], Any] | None = None  # gives the page as a Pillow image, if it may be a scan
    watermarks: Sequence[str] = ()
    is_recognised: bool = field(default=False, init=False)


def read_pages(pages: Iterable[PrintedPage]) -> Iterator[str]:
    """Yield the text page by page. Watermarks and running heads come last, once each."""
    asides: dict[str, None] = {}
    unread: Counter[str | None] = Counter()
    open_line, was_recognised = "", False
    for page, following in pairwise(chain((_recognised(page, unread) for page in pages), [PrintedPage()])):
        running = {line.text for line in following.lines if line.in_margin}
        asides |= dict.fromkeys(line.text for line in page.lines if line.in_margin and line.text in running)
        lines = [line.text for line in _unnumbered(page.lines) if not (line.in_margin and line.text in asides)]
        asides |= dict.fromkeys(page.watermarks)
        if not lines:
            continue
        if page.is_recognised != was_recognised:
            open_line += f"\n{ocr.BEGINS if page.is_recognised else ocr.ENDS}\n"
            was_recognised = page.is_recognised
        text, _, open_line = (open_line + "\n" * bool(_NEW_ITEM.match(lines[0])) + unwrap(lines)).rpartition("\n")
        yield text
    yield "\n".join([open_line, *(text for text in asides if not _is_page_number(text))])
    count = unread.total()
    if causes := [limits.scan(cause, scanned, count) for cause, scanned in unread.items() if cause]:
        raise UnreadError("; ".join(causes))


def unwrap(lines: Sequence[str]) -> str:
    """Join each full line that stops in mid-sentence to the next. The others end with a line break."""
    full = max(_SHORTEST_WRAPPED, _FULL_LINE * max(map(_width, lines), default=0))
    return "".join(
        line + ("" if _width(line) >= full and _runs_on(line, following) else "\n")
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    )


def _runs_on(line: str, following: str) -> bool:
    return bool(_OPEN_END.search(line)) and not _NEW_ITEM.match(following) and "\t" not in line + following


def _recognised(page: PrintedPage, unread: Counter[str | None]) -> PrintedPage:
    """A scan gets the lines that OCR finds, if they say more than the scanner's stamp. Count the page by its cause."""
    page.lines = [line._replace(text=line.text.strip()) for line in page.lines if line.text.strip()]
    cause = None
    if page.picture:
        try:
            found = [Line(*line) for line in ocr.recognise(page.picture)]
        except UnreadError as error:
            cause = str(error)
        else:
            if _size(found) > 1.5 * _size(page.lines):
                page.lines, page.is_recognised = found, True
            elif all(line.in_margin for line in page.lines):
                cause = limits.OCR_FOUND_NOTHING
    unread[cause] += 1
    return page


def _unnumbered(lines: Sequence[Line]) -> list[Line]:
    """Without the page's number. A bare number counts only in the margin, as it may be a table's last cell."""
    heights = [line.height for line in lines]
    ends = (min(heights), max(heights)) if len(lines) > 1 else ()
    return [line for line in lines if not (line.height in ends and _is_page_number(line.text, line.in_margin))]


def _is_page_number(text: str, may_be_bare: bool = True) -> bool:
    text = "".join(text.split())
    return bool(_PAGE_NUMBER.fullmatch(text) or (may_be_bare and _BARE_NUMBER.fullmatch(text)))


def _size(lines: Iterable[Line]) -> int:
    return sum(character.isalnum() for line in lines for character in line.text)


def _width(line: str) -> float:
    return len(line) - len(line.encode("ascii", "ignore")) / 2
