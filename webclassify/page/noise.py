"""Marking the lines that are no part of what a page says."""

import re

from webclassify.page import rules
from webclassify.page.layout import Box, Layout


def _by_name(patterns: dict[str, str]) -> str:
    return "|".join(f"(?P<{noise}>{pattern})" for noise, pattern in patterns.items())


_HEADING = re.compile(rf"\W*(?:{_by_name(rules.NOISE_HEADINGS)})[\W\d]*", re.IGNORECASE)
_LINE = re.compile(_by_name(rules.NOISE_LINES), re.IGNORECASE)


def mark_noise(layout: Layout, headline: int | None) -> None:
    """Set ``noise`` on lines by their words and on boxes by their headings, and hand it down as ``inherited``."""
    for index, line in enumerate(layout.lines):
        if index == headline or not 0 < line.size <= rules.NOISE_LINE_SIZE:
            continue
        if line.size < 10 and (found := _HEADING.fullmatch(line.text)):
            line.noise = found.lastgroup
            if section := _section_opened(line.box, index):
                section.noise = section.noise or found.lastgroup
        elif (line.linked < line.size or line.size < 6) and (found := _LINE.search(line.text)):
            line.noise = found.lastgroup
    for box in reversed(layout.boxes):
        if headline is not None and box.start <= headline < box.end:
            box.noise = None  # such as <div class="with-sidebar">, around the whole page
        box.inherited = (box.parent and box.parent.inherited) or box.noise


def _section_opened(box: Box, index: int) -> Box | None:
    while box.end - box.start < 2 and box.parent:
        box = box.parent
    return box if box.start == index and box.parent else None
