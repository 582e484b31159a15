"""Which fields are an article's title, date and text. The page reader tells, whatever the site calls them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from webclassify.page import UnreadablePageError, read_page, rules
from webclassify.page.dates import find_date
from webclassify.page.layout import HEADINGS
from webclassify.page.sentences import letters
from webclassify.templates.document import Document
from webclassify.templates.errors import Values
from webclassify.templates.outline import Node
from webclassify.templates.pattern import Slot
from webclassify.templates.shown_text import squeeze
from webclassify.templates.texts import Hole

_DATE = re.compile(f"时间|日期|{rules.DATE_LABELS}")


@dataclass(frozen=True, slots=True)
class Reading:
    """A page that is no article has only a title."""

    title: str = ""
    day: str = ""
    text: str = ""

    @classmethod
    def of(cls, document: Document) -> "Reading":
        try:
            page = read_page(document.markup, document.url)
        except UnreadablePageError:
            return cls()
        return cls(page.title, (page.published_at or "")[:10], letters(page.text))

    def is_title(self, value: str) -> bool:
        return letters(value) == letters(self.title) != ""

    def is_date(self, value: str) -> bool:
        return (find_date(value) or "")[:10] == self.day != ""

    def is_text(self, value: str) -> bool:
        shared = sum(len(line) for line in map(letters, value.splitlines()) if line in self.text)
        return 2 * shared > len(self.text) > 0


def mark_headline(root: Node, reading: Reading) -> None:
    """A headline is one value and has no label, even if it opens as "晚报：" does."""
    title = squeeze(reading.title)
    for node in root.walk() if reading.text else ():
        is_in_head = node.tag == "title" and title in node.read()
        node.is_headline = node.texts == (title,) or is_in_head


def find_roles(pattern: Slot, pages: Sequence[tuple[Reading, Values]]) -> dict[Hole, str]:
    """For each role, the field that plays it on most pages, and those that play it where that one is empty."""
    in_lists = {hole for slot in pattern.walk() if slot.repeated for hole in slot.holes}
    in_head = [hole for slot in pattern.children if slot.tag == "title" for hole in slot.holes]
    bodies = [slot.rest for slot in pattern.walk() if slot.rest]
    single = [hole for hole in pattern.holes if hole not in in_lists and hole not in in_head]
    tags = {hole: slot.tag for slot in pattern.walk() for hole in slot.own_holes}
    single.sort(key=lambda hole: tags[hole] != "h1")
    roles = dict.fromkeys(_players(single, pages, Reading.is_title), "title")
    if not roles and not any(hole.name == "title" for hole in single):
        subheadings = [hole for hole in single if tags[hole] in HEADINGS and not hole.is_labelled]
        telling = [hole for hole in subheadings if _tells_pages_apart(hole, pages)]
        roles = dict.fromkeys(_players(in_head, pages, Reading.is_title) or telling[:1], "title")
    if text := _players([*bodies, *(hole for hole in single if hole not in roles)], pages, Reading.is_text):
        dates = [hole for hole in single if hole.is_date]
        date = _players(dates, pages, Reading.is_date) or [hole for hole in dates if _DATE.fullmatch(hole.stem)][:1]
        roles |= dict.fromkeys(text, "text") | dict.fromkeys(date, "date")
    return roles


def _tells_pages_apart(hole: Hole, pages: Sequence[tuple[Reading, Values]]) -> bool:
    cells = [tuple(values[hole.name]) for _, values in pages]
    return all(cells) and 2 * len(set(cells)) > len(cells)


def _players(
    holes: Sequence[Hole], pages: Sequence[tuple[Reading, Values]], agrees: Callable[[Reading, str], bool]
) -> list[Hole]:
    filled: Mapping[Hole, set[int]] = {
        hole: {number for number, (_, values) in enumerate(pages) if values[hole.name]} for hole in holes
    }
    hits = {
        hole: sum(agrees(pages[number][0], "\n".join(pages[number][1][hole.name])) for number in own)
        for hole, own in filled.items()
    }
    players, covered = [], set[int]()
    for hole in sorted(hits, key=lambda hole: -hits[hole]):
        if 2 * hits[hole] >= len(filled[hole]) > 0 and not filled[hole] & covered:
            players.append(hole)
            covered |= filled[hole]
    return players if 2 * len(covered) >= len(pages) else []
