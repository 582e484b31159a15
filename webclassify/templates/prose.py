"""Telling free text, which is one field however it is marked up, from structure."""

from collections import Counter
from collections.abc import Container, Sequence

from webclassify.page.layout import BOXES
from webclassify.page.sentences import ends_as_sentence, is_punctuated, size_of
from webclassify.templates.kinds import Kind
from webclassify.templates.outline import GROUP, TEXT, Node
from webclassify.templates.wording import ends_as_label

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
    if nodes[0].tag == "p" and not any(each.classes for each in inner) and all(map(_is_one_sentence, nodes)):
        return True
    builds = {tuple(child.tag == TEXT for child in node.children) for node in nodes if node.children}
    opens_both_ways = len({build[0] for build in builds}) > 1
    return opens_both_ways or len({sum(build) for build in builds}) > 2


def is_body(nodes: Sequence[Node], kinds: dict[Node, Kind], landmarks: Container[Node]) -> bool:
    """Whether the elements are mostly paragraphs of their own."""
    if nodes[0].tag in _LISTS:
        return False
    seen = Counter(text for node in nodes for text in set(node.texts))
    is_once_a_page = len({node.page for node in nodes}) == len(nodes)  # in a list, two sentences may be two fields
    bodies = 0
    for node in nodes:
        free = [child for child in node.children if _is_free(child, kinds[child], len(nodes), landmarks)]
        sizes = [size for child in free if (size := _prose(child, seen)) >= _PARAGRAPH]
        whole = sum(size_of(text) for text in node.texts if seen[text] == 1)
        loose = sum(size_of(text) for child in free for text in child.texts)
        is_long = sum(sizes) >= _BODY and (2 * sum(sizes) >= whole or (len(sizes) > 2 and 2 * loose >= whole))
        bodies += is_long or (is_once_a_page and _is_brief_body(node, free, kinds, len(nodes)))
    return 5 * bodies >= 2 * len(nodes)


def _is_brief_body(node: Node, free: Sequence[Node], kinds: dict[Node, Kind], rows: int) -> bool:
    """Whether it has several plain sentences, and beside its paragraphs only what would keep a field of its own."""
    sentences = {child for child in node.children if _is_plain_sentence(child, kinds[child])}
    if len(sentences) < 2 or 2 * len(sentences) < len(free):
        return False
    return all(
        is_fixture(kind, rows) for kind in {kinds[child] for child in set(node.children) - sentences - set(free)}
    )


def _is_plain_sentence(node: Node, kind: Kind) -> bool:
    """A name or a label of its own makes a sentence one of the page's facts."""
    is_named = kind.names and max(kind.counts.values()) == 1
    is_labelled = kind.label and ends_as_label(node.lead)
    is_paragraph = node.tag in (TEXT, "p", "div") and not any(each.tag in BOXES for each in node.children)
    return is_paragraph and not (is_named or is_labelled) and ends_as_sentence("".join(node.texts))


def _is_one_sentence(node: Node) -> bool:
    is_one_line = node.element is not None and node.element.find(".//br") is None
    return is_one_line and any(child.tag == TEXT for child in node.children) and ends_as_sentence(node.read())


def is_fixture(kind: Kind, rows: int) -> bool:
    """Whether a child of a body is the template's, as a headline or a tool bar is."""
    once = sum(count == 1 for count in kind.counts.values())
    if 2 * once < rows or once < min(2, rows) or kind.tag == TEXT or (kind.tag == "p" and once < len(kind.counts)):
        return False
    if kind.label or kind.tag == "h1" or any(inner.is_headline for inner in kind.members[0].walk()):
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
    return not is_record and not any(each in landmarks or each.tag == "h1" or each.is_headline for each in inner)


def _prose(node: Node, seen: Counter[str]) -> float:
    if node.text:
        return size_of(node.text) if seen[node.text] <= 1 and is_punctuated(node.text) else 0.0
    return 0.0 if node.tag == "a" else sum(_prose(child, seen) for child in node.children)
