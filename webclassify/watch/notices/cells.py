"""A row's title and date, from its elements."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import NamedTuple

from webclassify.page.dates import MONTH, NUMERIC_DAY, Order, find_date
from webclassify.page.rules import VAGUE_ANCHOR
from webclassify.templates.document import Element
from webclassify.templates.shown_text import paragraphs, squeeze

MAX_TITLE = 300

_MONTH_NAME = rf"(?:{MONTH})\.?"
_DATE_PART = re.compile(rf"(?:[\d\s年月日:./,\[\]()（）【】|-]|{_MONTH_NAME})++", re.IGNORECASE)
_MARK = r"置顶|顶|最新|新|热门?|推荐|重要|图文?|new!?|hot|top"
_BADGE = re.compile(rf"[\[【(（]?(?:{_MARK})[\]】)）]?", re.IGNORECASE)
_BEFORE_TITLE = re.compile(rf"^(?:[·•▪■◆●○>»*\s]|[\[【(（](?:{_MARK})[\]】)）])+", re.IGNORECASE)
_AFTER_TITLE = re.compile(rf"\s?[\[(（【]{NUMERIC_DAY}[\])）】]$|\s{NUMERIC_DAY}$")
_MONTH_AND_DAY = re.compile(rf"\d[-/.月] ?\d|{_MONTH_NAME}", re.IGNORECASE)
_TOOLTIP = re.compile(r"标\s*题[:：]\s*([^\r\n]+)")
_CUT = re.compile(r"(?:\.{2,}|…+|。{3})$")
_NAMES_A_TITLE = re.compile(r"tit|name|\bbt\b", re.IGNORECASE)
_HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
_LONGEST_DATE_CELL = 40
_MOST_TEXTS = 100  # of one row


class Dated(NamedTuple):
    date: str
    lacks_year: bool = False


def uncut(title: str) -> str:
    return _CUT.sub("", title).rstrip()


def clean_title(text: str) -> str:
    return _AFTER_TITLE.sub("", _BEFORE_TITLE.sub("", squeeze(text)[:MAX_TITLE])).strip()


def title_of(link: Element) -> str:
    """The link's title in full, without the date, badge or summary that it may wrap. Empty for "详情" or a picture."""
    shown = _shown_title(link)
    for element in (link, *link.iterfind(".//*[@title]"), link.getparent()):
        stated = "" if element is None else element.get("title", "")
        stated = clean_title(found[1] if (found := _TOOLTIP.search(stated)) else stated)
        if stated and not VAGUE_ANCHOR.fullmatch(stated) and _is_fuller(stated, shown):
            return stated
    return shown


def _is_fuller(stated: str, shown: str) -> bool:
    stem = uncut(shown)
    return stem[-6:] in stated and (len(stated) >= len(stem) or stated in stem)


def _shown_title(link: Element) -> str:
    if not len(link):
        lines = [link.text or ""]
    else:
        inner = list(link.iterdescendants())
        named = [e for e in inner if e.tag in _HEADINGS] + [
            e for e in inner if _NAMES_A_TITLE.search(e.get("class", ""))
        ]
        extras = {element for element in inner if _is_extra(element)}
        lines = [line for holder in (*named[:3], link) if holder not in extras for line in paragraphs(holder, extras)]
    titles = [
        title for title in map(clean_title, lines) if not (VAGUE_ANCHOR.fullmatch(title) or _DATE_PART.fullmatch(title))
    ]
    return next((title for title in titles if len(title) > 5), max(titles, key=len, default=""))


def _is_extra(element: Element) -> bool:
    """A date or a badge. A number that is marked up in the middle of a title is neither."""
    if len(element) or not (text := squeeze(element.text or "")):
        return False
    if _BADGE.fullmatch(text):
        return True
    return bool(_DATE_PART.fullmatch(text)) and (not text.isdigit() or not (element.tail or "").strip())


def plain_title(row: Element) -> str:
    """For a row whose link says only "详情": its longest text."""
    return max((clean_title(text) for text in _texts([row]) if not _DATE_PART.fullmatch(text)), key=len, default="")


def date_of(
    parts: Sequence[Element | str], title: str, url: str, now: datetime, order: Order | None = None
) -> Dated | None:
    """The date in a row's parts. One that is split over several elements, or has no year, is completed."""
    stem = uncut(title)
    texts = [text.replace(stem, " ").strip() if stem else text for text in _texts(parts)]
    cells = [text for text in texts if text and not (len(text) > 10 and text.rstrip(".…") in stem)]
    short = [cell for cell in cells if len(cell) <= _LONGEST_DATE_CELL and not re.search("[，。]|截止", cell)]
    pieces = [cell.strip("[]()（）【】|/,.- ") for cell in short if _DATE_PART.fullmatch(cell)]
    pieces = [re.sub(r"^[012]\d([-/.])\d\d\1\d\d$", r"20\g<0>", piece) for piece in pieces]
    if found := next(
        filter(None, (find_date(text, order=order) for text in [*pieces, *short, *_rejoined(pieces[:5])])), None
    ):
        return Dated(found)
    yearless = [re.sub(r"^(\d\d)[./](\d\d)$", r"\1-\2", piece) for piece in pieces]
    for cell in yearless + [cell for cell in short if len(cell) < 16]:
        if guess := find_date(cell, now):
            in_url = re.search(rf"(?<!\d)(20\d\d)[-/_]?{guess[5:7]}(?:[-/_]|{guess[8:10]})", url)
            return Dated(in_url[1] + guess[4:]) if in_url else Dated(guess, bool(_MONTH_AND_DAY.search(cell)))
    return None


def with_own_date(title: str, link: Element) -> str:
    """The title with the date that ends its link, for a row whose own date stands elsewhere."""
    whole = squeeze("".join(link.itertext())) if not len(link) else ""
    return whole[whole.index(title) :] if title in whole and _AFTER_TITLE.search(whole) else title


def _rejoined(pieces: Sequence[str]) -> Iterator[str]:
    """Calendar leaves: 05 over 2024-03, 03-05 over 2024, or 05, 3月 and 2024."""
    for start in range(len(pieces) - 1):
        for group in (pieces[start : start + 2], pieces[start : start + 3]):
            words = [re.findall(rf"\d+|{_MONTH_NAME}", piece, re.IGNORECASE) for piece in group]
            years = [word for piece in words for word in piece if len(word) == 4 and word.isdigit()]
            if len(years) != 1 or sum(map(len, words)) != 3:
                continue
            # The month is the number that is marked as one, or else stands with the year, or follows it.
            ranked = sorted(
                (
                    not (word.isalpha() or f"{word}月" in text),
                    years[0] not in piece,
                    index * _order(words, years[0]),
                    word,
                )
                for index, (text, piece) in enumerate(zip(group, words, strict=True))
                for word in piece
                if word != years[0]
            )
            if len(ranked) == 2:
                together = next((piece for piece in words if len(piece) == 2 and years[0] not in piece), None)
                month, day = together if together and ranked[0][0] else (ranked[0][-1], ranked[1][-1])
                yield f"{month} {day}, {years[0]}" if month[0].isalpha() else f"{years[0]}-{month}-{day}"


def _order(words: Sequence[Sequence[str]], year: str) -> int:
    return 1 if year in words[0] else -1


def _texts(parts: Sequence[Element | str]) -> Iterator[str]:
    for part in parts:
        for text in [part] if isinstance(part, str) else _own_texts(part):
            if text := squeeze(text):
                yield text


def _own_texts(element: Element) -> list[str]:
    code = {inner.text for inner in islice(element.iter(), _MOST_TEXTS) if inner.tag in ("script", "style")}
    return [text for text in islice(element.itertext(), _MOST_TEXTS) if text not in code]
