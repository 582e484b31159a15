"""Leaving out what stands in the article's box but is no part of its text."""

from bisect import bisect_right
from collections.abc import Collection, Sequence
from itertools import accumulate

from webclassify.page import rules
from webclassify.page.content import is_prose
from webclassify.page.layout import Box, Layout, Line
from webclassify.page.noise import is_byline

_HOME_DEPTH = 4


def main_lines(layout: Layout, boxes: Sequence[Box], headline: int | None, repeated: Collection[Line]) -> list[int]:
    """The indexes of the article's lines in ``boxes``. The lines left out are given their reason as ``noise``."""
    lines = layout.lines
    inside: dict[Box | None, str | None] = dict.fromkeys(boxes)
    for box in reversed(layout.boxes):
        if box.parent in inside:
            is_list = box.anchors > 2 and box.score < 0 and box.tag not in ("p", "tr")
            inside[box] = inside[box.parent] or box.noise or ("related" if is_list else None)
    held = [index for index, line in enumerate(lines) if line.box in inside]
    for index in held:
        lines[index].noise = lines[index].noise or inside[lines[index].box]
    if repeated:
        _mark_boilerplate([lines[index] for index in held], repeated)
    held = _between_headline_and_close(lines, held, headline)
    for edge in (held, held[::-1]):
        for index in edge:
            line = lines[index]
            if line.noise or not line.size:
                continue
            if is_byline(line.text):
                line.noise = "byline"
            elif line.mostly_links and not line.attaches:
                line.noise = "related"
            else:
                break
    kept = [index for index in held if not lines[index].noise]
    if len(boxes) > 1:  # replies quote each other
        return sorted({lines[index].text or index: index for index in reversed(kept)}.values())
    return kept


def _mark_boilerplate(lines: Sequence[Line], repeated: Collection[Line]) -> None:
    """Drop what the site appends to every article in a box of its own. Stock sentences of the text itself stay."""
    own = [line for line in lines if line not in repeated and not line.noise and is_prose(line)]
    if sum(line.size for line in own) < 5 * rules.BRIEF:
        return
    homes = {"", *map(_home, own)}
    for line in lines:
        if line in repeated and _home(line) not in homes:
            line.noise = line.noise or "boilerplate"


def _home(line: Line) -> str:
    """The name of the nearest box around a line that the site's template, not its editor, is likely to have made."""
    box: Box | None = line.box
    for _ in range(_HOME_DEPTH):
        if not box or box.tag == "tr":
            break
        if box.tag == "div" and box.name.strip():
            return box.name
        box = box.parent
    return ""


def _between_headline_and_close(lines: Sequence[Line], held: list[int], headline: int | None) -> list[int]:
    """Cut what stands above the headline, and under a closing line such as 责任编辑, unless that is most of it."""
    sizes = [0.0 if lines[index].noise else lines[index].size - lines[index].linked for index in held]
    said = [0.0, *accumulate(sizes)]
    start = 0
    if headline is not None and headline in held:
        at = held.index(headline)
        start = at + 1 if said[at] < said[-1] / 2 or at < 3 else 0
    for at in range(bisect_right(said, rules.CLOSING_AFTER * said[-1], start), len(held)):
        line = lines[held[at]]
        if line.opens_section or rules.CLOSING.match(line.text):
            return held[start:at]
    return held[start:]
