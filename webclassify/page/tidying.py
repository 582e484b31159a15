"""Taking out of the tree what no reader sees as text: filler, line numbers, and the copies of a formula."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from selectolax.lexbor import LexborNode

from webclassify.page.memo import memoised
from webclassify.page.numerals import raised
from webclassify.page.tree import Landmarks

_MOST = 2000  # of each kind, in one page
_MOST_SHEETS, _LONGEST_SHEET = 10, 5000  # filler is hidden by a small sheet of its own
_DEEPEST_FORMULA = 40
_FORMULA_HOLDER = re.compile(r"katex|math|mjx", re.IGNORECASE)
_NUMBERS_NAME = re.compile(r"line-?_?n(?:um|o)|\b(?:ln[tr]?|gutter|line-?counter)\b", re.IGNORECASE)
_MAY_BE_NUMBERS = '[class*="line" i], [class*="ln" i], [class*="gutter" i]'
_UNSEEN_STYLE = re.compile(
    r"display\s*:\s*none|visibility\s*:\s*hidden|font-size\s*:\s*[01](?:px)?\s*(?:[;!}]|$)|opacity\s*:\s*0(?![.\d])"
    r"|left\s*:\s*-\d{4}"
)
_MEDIA_RULE = re.compile(r"@media[^{]*+\{(?:[^{}]*+\{[^{}]*+\})*+")
_CLASS_RULE = re.compile(r"(?:^|,)\s*(?:span|font|em|i)?\.([a-zA-Z_][\w-]*)\s*(?=,|$)")
_HIDDEN_ELSEWHERE = ("jammer", "katex-mathml")  # by the style files of Discuz and KaTeX


def tidy(found: Landmarks) -> set[str]:
    """Change their tree. Return the classes that hide an inline element, by the page's own style sheets."""
    _drop_line_numbers(found["pre"][:_MOST])
    tex = [script for script in found["script"] if (script.attrs.get("type") or "").startswith("math/tex")]
    _spell_formulas(tex[:_MOST], found["math"][:_MOST])
    sheets = (style.text() for style in found["style"][:_MOST_SHEETS] if style.attributes.get("media") != "print")
    return {
        *_HIDDEN_ELSEWHERE,
        *(name for sheet in sheets if len(sheet) < _LONGEST_SHEET for name in _hidden_by(sheet)),
    }


@memoised
def is_unseen(style: str) -> bool:
    """For an inline element. A box that is styled so is often faded in later."""
    return _UNSEEN_STYLE.search(style.lower()) is not None


@lru_cache(maxsize=256)
def _hidden_by(sheet: str) -> list[str]:
    if not _UNSEEN_STYLE.search(sheet):
        return []
    rules = (rule.rpartition("{") for rule in _MEDIA_RULE.sub("", sheet).split("}"))
    return [name for names, _, body in rules if _UNSEEN_STYLE.search(body) for name in _CLASS_RULE.findall(names)]


def _drop_line_numbers(listings: list[LexborNode]) -> None:
    """A gutter is known by what it says: it counts the lines of the listing beside it, or in which it stands."""
    for listing in listings:
        numbers = [node for node in listing.css(_MAY_BE_NUMBERS) if _names_numbers(node.attributes["class"] or "")]
        for node in [number for number in numbers if number.text().strip().isdecimal()]:
            node.decompose(recursive=False)
        if not _counts(listing):
            for node in [near for near in _around(listing) if _counts(near)]:
                node.decompose(recursive=False)


@memoised
def _names_numbers(classes: str) -> bool:
    return _NUMBERS_NAME.search(classes) is not None


def _around(listing: LexborNode) -> Iterator[LexborNode]:
    yield from (child for child in islice(listing.iter(), 3) if child.tag in ("ul", "ol", "div"))
    node: LexborNode | None = listing
    for _ in range(3):
        if node is None or node.tag == "body":
            return
        beside = [
            one for one in (_sibling(node, "prev"), _sibling(node, "next")) if one and one.tag not in ("p", "pre")
        ]
        yield from beside
        node = node.parent


def _sibling(node: LexborNode, side: str) -> LexborNode | None:
    other: LexborNode | None = getattr(node, side)
    return getattr(other, side) if other is not None and other.tag == "-text" else other


def _counts(node: LexborNode) -> bool:
    first = next(
        (
            text
            for inner in islice(node.traverse(include_text=True), 20)
            if (text := (inner.text_content or "").strip())
        ),
        "",
    )
    if not first[:1].isdecimal():
        return False
    words = node.text(separator=" ").split()
    start = int(words[0]) if words[0].isdecimal() and len(words[0]) < 7 else 1
    is_one = len(words) == 1 and not _names_numbers(node.attributes.get("class") or "")
    return not is_one and words == [str(number) for number in range(start, start + len(words))]


def _spell_formulas(scripts: list[LexborNode], formulas: list[LexborNode]) -> None:
    """Each becomes one text: its TeX if the page has it, since its glyphs alone would make ab of a fraction."""
    for script in scripts:
        while (drawn := script.prev) and "MathJax" in (
            drawn.attributes.get("class") or "" if drawn.is_element_node else ""
        ):
            drawn.decompose(recursive=False)
        script.replace_with(script.text())
    for math in formulas:
        tex = math.css_first('annotation[encoding*="tex" i]')
        text = tex.text() if tex else math.attributes.get("alttext") or _spelt(math)
        holder = math
        while (parent := holder.parent) and _holds_a_formula(parent):
            holder = parent
        if holder.parent:
            holder.replace_with(re.sub(r"^\{\\(?:display|text)style (.*)\}$", r"\1", text.strip()))


def _holds_a_formula(node: LexborNode) -> bool:
    tag = node.tag or ""
    is_named = tag.startswith("mjx-") or (tag == "span" and _FORMULA_HOLDER.search(node.attributes.get("class") or ""))
    return bool(is_named) and not node.text(deep=False).strip() and len(node.css("math")) == 1


def _spelt(node: LexborNode, depth: int = 0) -> str:
    """MathML in one line."""
    children = [child for child in node.iter() if not (child.tag or "").startswith("annotation")]
    if not children or depth > _DEEPEST_FORMULA:
        return node.text().strip()
    parts = [_spelt(child, depth + 1) for child in children]
    first, *others = (part if part.isalnum() else f"({part})" for part in parts)
    if node.tag == "msqrt":
        return f"√({''.join(parts)})"
    if node.tag == "msup" and others and raised(parts[1]) != parts[1]:
        return first + raised(parts[1])
    marks = {"mfrac": "/", "msup": "^", "msub": "_", "msubsup": "_^"}.get(node.tag or "")
    return first + "".join(map("".join, zip(marks, others, strict=False))) if marks else "".join(parts)
