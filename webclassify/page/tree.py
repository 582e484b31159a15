"""The one tree that extraction, templates and previews share."""

import re
from collections import Counter, defaultdict

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser, LexborNode

from webclassify.page.model import UnreadablePageError

MAX_NESTING = 10_000
MAX_TAGS = 500_000
MAX_ATTRIBUTES = 5_000  # in one tag
MAX_REOPENED = 1_000_000  # copies of unclosed <font>, <b> and the like, which a parser makes in each later paragraph

_TAG = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9]*+)([^<>]*+)")
_LONG_TAG = re.compile(rf"<[a-zA-Z][^<>]{{{2 * MAX_ATTRIBUTES},}}+>")
_NO_MARKUP = re.compile(r"""<script.*?(?:</script|\Z)|=\s?(?:"[^"<>]*+"|'[^'<>]*+')""", re.IGNORECASE | re.DOTALL)
_FORMATTING = frozenset({"b", "big", "code", "em", "font", "i", "nobr", "s", "small", "strike", "strong", "tt", "u"})
_FORMATTING_TAG = re.compile(rf"<(?![/adlp])(?:{'|'.join(_FORMATTING)})[\s/][^<>]*+", re.IGNORECASE | re.ASCII)
_VOID = frozenset({"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "source"})
_CLOSED_BY_NEXT = frozenset({"p", "li", "dd", "dt", "tr", "td", "th", "option", "a"})
_CLOSES_CHILDREN = frozenset({"div", "p", "li", "ul", "ol", "dl", "table", "tr", "td", "th", "select", "svg", "script"})


Landmarks = dict[str | None, list[LexborNode]]


def parse(text: str, *, as_utf8: bytes | None = None) -> LexborHTMLParser:
    """Parse as a browser does. Raise ``UnreadablePageError`` past the limits, on which a parser's time is quadratic.

    ``as_utf8`` is the same text, if it is at hand so, which spares encoding it again.
    """
    tags = text.count("<")
    if tags > MAX_TAGS:
        raise UnreadablePageError(f"more than {MAX_TAGS:,} tags")
    if tags > MAX_NESTING and tags - text.count("</") > MAX_NESTING:
        _refuse_deep_nesting(text)
    if tags * tags > 4 * MAX_REOPENED and tags * len(set(_FORMATTING_TAG.findall(text))) > MAX_REOPENED:
        _refuse_endless_reopening(text)
    if _may_have_crowded_tag(text):
        _refuse_endless_attributes(text)
    return LexborHTMLParser(as_utf8 or text, options=LexborDocumentOptions.WO_EVENTS)


def landmarks_of(tree: LexborHTMLParser) -> Landmarks:
    """By tag, the few elements that are wanted apart from the text. One search finds them as quickly as one kind."""
    found: Landmarks = defaultdict(list)
    for node in tree.css("meta, script, link, style, title, pre, time, base, math"):
        found[node.tag].append(node)
    return found


def _may_have_crowded_tag(text: str) -> bool:
    """Only a stretch with no tag's end in it can lie inside one, and looking for those is much quicker."""
    end = 0
    for start in range(0, len(text), MAX_ATTRIBUTES):
        if start >= end and text.find(">", start, start + MAX_ATTRIBUTES) < 0:
            tag = _LONG_TAG.match(text, text.rfind("<", 0, start + 1))
            if tag and len(tag[0].split()) + tag[0].count("=") > MAX_ATTRIBUTES:  # most hold a picture as data
                return True
            end = text.find(">", start) % (len(text) + 1)
    return False


def _refuse_endless_attributes(text: str) -> None:
    if any(len(tag.split()) > MAX_ATTRIBUTES for tag in _LONG_TAG.findall(_NO_MARKUP.sub(" ", text))):
        raise UnreadablePageError(f"a tag with more than {MAX_ATTRIBUTES:,} attributes")


def _refuse_deep_nesting(text: str) -> None:
    """Estimate the depth from the tags alone."""
    stack: list[str] = []
    open_count: Counter[str] = Counter()
    for closing, spelling, _ in _TAG.findall(text):
        name = spelling.lower()
        if closing:
            if open_count[name] and (name in _CLOSES_CHILDREN or stack[-1] == name):
                while (inner := stack.pop()) != name:
                    open_count[inner] -= 1
                open_count[name] -= 1
        elif name not in _VOID and not (name in _CLOSED_BY_NEXT and name in stack[-2:]):
            stack.append(name)
            open_count[name] += 1
            if len(stack) > MAX_NESTING:
                raise UnreadablePageError(f"nested deeper than {MAX_NESTING:,}")


def _refuse_endless_reopening(text: str) -> None:
    """Estimate the copies. Tags that are spelt alike count once, and a table cell starts afresh, as in a parser."""
    unclosed: dict[str, dict[str, None]] = defaultdict(dict)
    copies = 0
    for closing, spelling, attributes in _TAG.findall(text):
        name = spelling.lower()
        if name in _FORMATTING:
            if not closing:
                unclosed[name][attributes] = None
            elif unclosed[name]:
                unclosed[name].popitem()
        elif name == "td":
            unclosed.clear()
        elif closing or name in _CLOSED_BY_NEXT:
            copies += sum(map(len, unclosed.values()))
    if copies > MAX_REOPENED:
        raise UnreadablePageError("too many unclosed formatting tags")
