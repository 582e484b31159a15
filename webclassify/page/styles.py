"""Which characters of a line are code, bold or in italics.

Only Markdown wants to know. So the layout, which every page pays for, keeps none of it, and each line is looked up
again in the tree's text.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from selectolax.lexbor import LexborHTMLParser, LexborNode

from webclassify.page.layout import BOXES, UNSEEN

ITALIC, BOLD, CODE = 1, 2, 4  # the first two are also Markdown's numbers of stars

_OF_TAG = {"i": ITALIC, "em": ITALIC, "b": BOLD, "strong": BOLD, "code": CODE, "kbd": CODE, "samp": CODE, "tt": CODE}
_WEIGHT = re.compile(r"(?<![\w-])font-weight\s*:\s*(?:(bold|[6-9]00)|normal|[1-5]00)")
_SLANT = re.compile(r"(?<![\w-])font-style\s*:\s*(?:(italic)|normal)")
_REACH = 100_000  # characters, so that lines that are not in the tree cost little
_MOST_MATCHES = 50
_PIECE, _SLACK = 6, 20  # characters
_LONGEST_COMPARED = 600  # comparing takes the square of the length


class Styles:
    """Ask for the lines in the page's order. White space is left out on both sides, as the layout changes it."""

    def __init__(self, tree: LexborHTMLParser) -> None:
        texts, self._styles, self._breaks, self._place = list[str](), bytearray(), {0}, 0
        for text, style in _texts(tree.root):
            if text is None:
                self._breaks.add(len(self._styles))
            elif text := "".join(text.split()):
                texts.append(text)
                self._styles += bytes([style]) * len(text)
        self._text = "".join(texts) if any(self._styles) else ""

    def of(self, line: str) -> list[int]:
        """For each character. A space has what the characters on both sides have in common."""
        solid = "".join(line.split())
        if not (solid and self._text and any(found := self._whole(solid) or self._nearly(solid))):
            return [0] * len(line)
        styles, place = list[int](), 0
        for character in line:
            if not character.isspace():
                styles.append(found[place])
                place += 1
            else:
                styles.append(found[place - 1] & found[place] if 0 < place < len(found) and character != "\t" else 0)
        return styles

    def _whole(self, solid: str) -> bytearray | None:
        """Where it is a line of its own: its words may also be a part of another."""
        start = self._place - 1
        for _ in range(_MOST_MATCHES):
            if (start := self._text.find(solid, start + 1, self._place + _REACH + len(solid))) < 0:
                break
            if start in self._breaks and start + len(solid) in self._breaks:
                self._place = start + len(solid)
                return self._styles[start : self._place]
        return None

    def _nearly(self, solid: str) -> bytearray:
        """For a line that has gained a number or an exponent, or lost some filler. Pieces of its start place it."""
        styles, offsets = bytearray(len(solid)), range(min(len(solid) - _PIECE + 1, _SLACK))
        found = {self._text.find(solid[n : n + _PIECE], self._place, self._place + _REACH) for n in offsets} - {-1}
        if found and len(solid) <= _LONGEST_COMPARED:
            start = max(self._place, min(found) - _SLACK)
            around = self._text[start : min(found) + len(solid) + _SLACK]
            for here, there, size in SequenceMatcher(None, solid, around, autojunk=False).get_matching_blocks():
                if size > 1:
                    styles[here : here + size] = self._styles[start + there : start + there + size]
                    self._place = start + there + size
        return styles


def _texts(root: LexborNode | None) -> Iterator[tuple[str | None, int]]:
    """Each text with its style, and None wherever a line may end."""
    stack: list[tuple[LexborNode | None, int, bool]] = [(root, 0, False)]
    while stack:
        node, style, is_after_box = stack.pop()
        if is_after_box:
            yield None, 0
        if node is None:
            continue
        is_box = node.tag in BOXES or node.tag in ("br", "hr")
        stack.append((node.next, style, is_box))
        if (text := node.text_content) is not None:
            yield text, style
        elif node.tag not in UNSEEN:
            stack.append((node.first_child, _inside(node, style), is_box))


def _inside(node: LexborNode, style: int) -> int:
    style |= _OF_TAG.get(node.tag or "", 0)
    if declared := (node.attributes.get("style") or "").lower():
        for pattern, bit in ((_WEIGHT, BOLD), (_SLANT, ITALIC)):
            if found := pattern.search(declared):
                style = style | bit if found[1] else style & ~bit
    return style
