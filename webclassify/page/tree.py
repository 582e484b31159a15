"""The one tree that extraction, templates and previews share."""

import re

from selectolax.lexbor import LexborHTMLParser

from webclassify.page.model import UnreadablePageError

MAX_NESTING = 10_000
MAX_TAGS = 500_000

_TAG = re.compile(r"<(/?)([a-z][a-z0-9]*)", re.IGNORECASE)
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "frame", "hr", "img", "input", "link", "meta", "source", "wbr"}
)
_CLOSED_BY_NEXT = frozenset({"p", "li", "dd", "dt", "tr", "td", "th", "option", "a"})
_CLOSES_CHILDREN = frozenset({"div", "p", "li", "ul", "ol", "dl", "table", "tr", "td", "th", "select", "svg", "script"})


def parse(text: str) -> LexborHTMLParser:
    """Parse as a browser does. Raise ``UnreadablePageError`` past ``MAX_TAGS`` or ``MAX_NESTING``."""
    tags = text.count("<")
    if tags > MAX_TAGS:
        raise UnreadablePageError(f"more than {MAX_TAGS:,} tags")
    if tags > MAX_NESTING:
        _refuse_deep_nesting(text)
    return LexborHTMLParser(text)


def _refuse_deep_nesting(text: str) -> None:
    """Estimate the depth from the tags alone, since the parser's time grows with its square."""
    stack: list[str] = []
    open_count: dict[str, int] = {}
    for closing, spelling in _TAG.findall(text):
        name = spelling.lower()
        if closing:
            if open_count.get(name) and (name in _CLOSES_CHILDREN or stack[-1] == name):
                while (inner := stack.pop()) != name:
                    open_count[inner] -= 1
                open_count[name] -= 1
        elif name not in _VOID and not (name in _CLOSED_BY_NEXT and name in stack[-2:]):
            stack.append(name)
            open_count[name] = open_count.get(name, 0) + 1
            if len(stack) > MAX_NESTING:
                raise UnreadablePageError(f"nested deeper than {MAX_NESTING:,}")
