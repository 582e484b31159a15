"""Telling free text, which is one field however it is marked up, from structure."""

import re
from collections import Counter
from collections.abc import Container, Sequence

from webclassify.page.layout import size_of
from webclassify.templates.kinds import Kind
from webclassify.templates.outline import GROUP, TEXT, Node
from webclassify.templates.reading import BOXES
from webclassify.templates.wording import ends_as_label

_SENTENCE = re.compile(r"[，。！？；]|[,.!?] ")
_PARAGRAPH = 20  # Chinese characters, or three times as many letters
_BODY = 60
_LISTS = frozenset({"ul", "ol", "dl", "table", "tbody", "tr", "html", GROUP})
_EMPHASIS = frozenset({TEXT, "a", "b", "i", "u", "em", "strong", "font", "span", "sup", "sub", "small", "abbr", "code"})


def is_phrase(nodes: Sequence[Node]) -> bool:
    """Whether the elements hold one text each, or a line in which links and emphasis come and go."""
    if all(len(node.children) <= 1 and all(child.text for child in node.children) for node in nodes):
        return True
    inner = [each for node in nodes for child in node.children for each in child.walk()]
    if any(each.tag not in _EMPHASIS or ends_as_label(each.lead) for each in inner):
        return False
    builds = {tuple(child.tag == TEXT for child in node.children) for node in nodes if node.children}
    opens_both_ways = len({build[0] for build in builds}) > 1
    return opens_both_ways or len({sum(build) for build in builds}) > 2


def is_body(nodes: Sequence[Node], kinds: dict[Node, Kind], landmarks: Container[Node]) -> bool:
    """Whether the elements are mostly paragraphs of their own."""
    if nodes[0].tag in _LISTS:
        return False
    seen = Counter(text for node in nodes for text in set(node.texts))
    bodies = 0
    for node in nodes:
        free = [child for child in node.children if _is_free(child, kinds[child], len(nodes), landmarks)]
        sizes = [size for child in free if (size := _prose(child, seen)) >= _PARAGRAPH]
        whole = sum(size_of(text) for text in node.texts if seen[text] == 1)
        loose = sum(size_of(text) for child in free for text in child.texts)
        bodies += sum(sizes) >= _BODY and (2 * sum(sizes) >= whole or (len(sizes) > 2 and 2 * loose >= whole))
    return 5 * bodies >= 2 * len(nodes)


def is_fixture(kind: Kind, rows: int) -> bool:
    """Whether a child of a body is the template's, as a headline or a tool bar is."""
    once = sum(count == 1 for count in kind.counts.values())
    if 2 * once < rows or once < min(2, rows) or kind.tag == TEXT or (kind.tag == "p" and once < len(kind.counts)):
        return False
    if kind.label or kind.tag == "h1":
        return True
    sizes = [_prose(node, Counter()) for node in kind.members]
    return bool(kind.names) and (kind.tag in _LISTS or sum(sizes) < _BODY * len(sizes))


def _is_free(child: Node, kind: Kind, rows: int, landmarks: Container[Node]) -> bool:
    if (child.tag in (TEXT, "p") and not child.id) or (child.tag == "font" and not kind.names):
        return True
    most = max(kind.counts.values())
    if most == 1 and len(kind.counts) == rows:
        return False
    inner = list(child.walk())
    is_record = most > 1 and bool(kind.names) and any(each.tag in BOXES for each in inner[1:])
    return not is_record and not any(each in landmarks or each.tag == "h1" for each in inner)


def _prose(node: Node, seen: Counter[str]) -> float:
    if node.text:
        return size_of(node.text) if seen[node.text] <= 1 and _SENTENCE.search(node.text) else 0.0
    return 0.0 if node.tag == "a" else sum(_prose(child, seen) for child in node.children)
