"""Printed pages break lines in the middle of Chinese words, where a search would miss them."""

import re
from collections.abc import Sequence

_FULL_LINE = 0.85  # of the page's longest; a paragraph's first line is indented
_SHORTEST_WRAPPED = 16
_OPEN_END = re.compile(r"[\u3400-\u9fff，、]$")
_NEW_ITEM = re.compile(r"[(（]?[一二三四五六七八九十\d]+[、)）]|\d+[.．]\D|\d+\s|第.{1,5}[条章节]")


def unwrap(lines: Sequence[str]) -> str:
    """Join each full line that stops in mid-sentence to the next."""
    lines = [line.strip() for line in lines]
    full = max(_SHORTEST_WRAPPED, _FULL_LINE * max(map(_width, lines), default=0))
    return "".join(
        line + ("" if _width(line) >= full and _OPEN_END.search(line) and not _NEW_ITEM.match(following) else "\n")
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
    )


def _width(line: str) -> float:
    return len(line) - len(line.encode("ascii", "ignore")) / 2
