"""Cutting a page's lines into text blocks and link blocks, each with its heading."""

from collections.abc import Collection, Sequence
from itertools import groupby

from webclassify.page import rules
from webclassify.page.layout import Box, Layout, Line
from webclassify.page.model import Block

_LIST_ANCHORS = 4  # the smallest box with this many links is a list; one with fewer is a row of it
_HEADING_SIZE = 14
_MENU_ANCHOR_SIZE = 5.0


def cut_blocks(
    layout: Layout, article: Collection[Line], title: str, repeated: Collection[Line]
) -> list[tuple[Block, list[Line]]]:
    """Return the blocks in reading order, each with its lines. ``article`` is empty on a hub."""
    lists: dict[Box | None, Box] = {}
    for box in reversed(layout.boxes):
        lists[box] = box if box.anchors >= _LIST_ANCHORS else lists.get(box.parent, box)

    root = layout.boxes[-1] if layout.boxes else None

    def place(line: Line) -> tuple[Box | None, str | None]:
        if line in article:
            return None, None
        noise = line.box.inherited or line.noise
        return (root if noise == "teaser" else lists[line.box]), noise

    blocks: list[tuple[Block, list[Line]]] = []
    for (where, noise), run in groupby(layout.lines, place):
        lines = list(run)
        if where is None:
            blocks.append((Block("text", title, text_of(lines), main=True), lines))
            continue
        if blocks and not _is_heading(lines[0]):
            earlier, its_lines = blocks[-1]
            if not earlier.main and earlier.noise in (None, noise) and _is_heading(its_lines[-1]):
                lines.insert(0, its_lines.pop())
                if its_lines:
                    earlier.text = earlier.text.rpartition("\n")[0]
                else:
                    blocks.pop()
        blocks.append((_block(lines, noise, repeated), lines))
    return blocks


def text_of(lines: Sequence[Line]) -> str:
    return "\n".join([line.text for line in lines if line.text])


def _is_heading(line: Line) -> bool:
    if not 1 < line.size <= _HEADING_SIZE or line.text[-1].isdigit() or line.text.endswith("。"):
        return False
    return not line.linked or (len(line.references) == 1 and line.size > line.linked + 1 and _says_more(line))


def _says_more(line: Line) -> bool:
    return line.size < 9 and rules.is_vague(line.references[0].text)


def _block(lines: list[Line], noise: str | None, repeated: Collection[Line]) -> Block:
    heading = lines[0].text if len(lines) > 1 and _is_heading(lines[0]) else ""
    body = lines[1:] if heading else lines
    size, linked, anchors = 0.0, 0.0, 0
    for line in body:
        size += line.size
        linked += line.linked
        for reference in line.references:
            anchors += reference.tag == "a"
    is_list = anchors > 0 and (linked >= 0.25 * size or size < 30 * anchors)
    if noise == "teaser" or (noise == "hidden" and is_list):  # lists with excerpts, and lists behind tabs
        is_list, noise = True, None
    if not noise and is_list and anchors > 2 and 0 < size < _MENU_ANCHOR_SIZE * anchors and not heading:
        noise = "navigation"
    if not noise and repeated and size and not is_list and all(line in repeated for line in body if line.size):
        noise = "boilerplate"
    return Block("links" if is_list else "text", heading, text_of(body), noise)
