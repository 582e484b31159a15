"""A page as patterns see it: the elements that show something, and their texts."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

from webclassify.page.dates import has_date
from webclassify.page.layout import UNSEEN
from webclassify.templates.document import Document, Element
from webclassify.templates.shown_text import squeeze, text_of
from webclassify.templates.wording import (
    LABEL,
    LONGEST_LABEL,
    ends_as_label,
    is_separator,
    lasting_classes,
    lasting_id,
)

TEXT, GROUP = "text", "group"
MAX_DEPTH = 100  # what lies deeper is one text
ADDRESSES = {"a": "href", "img": "src"}

Signature = tuple[str, str, frozenset[str]]


@dataclass(eq=False)
class Node:
    """An element, a text, or one round of a repeated group of siblings."""

    tag: str
    id: str = ""
    classes: frozenset[str] = frozenset()
    children: list["Node"] = field(default_factory=list)
    element: Element | None = None
    text: str = ""  # only of a text
    after: str = ""  # the sibling before it, if that is one short text and so may be its label
    page: int = 0
    is_headline: bool = False

    @property
    def signature(self) -> Signature:
        return self.tag, self.id, self.classes

    @property
    def address(self) -> str:
        name = ADDRESSES.get(self.tag)
        return str(self.element.get(name, "")).strip() if name and self.element is not None else ""

    @cached_property
    def texts(self) -> tuple[str, ...]:
        return (self.text,) if self.text else tuple(text for child in self.children for text in child.texts)

    @cached_property
    def lead(self) -> str:
        return lead_of(self.texts[0]) if self.texts else ""

    @cached_property
    def is_date(self) -> bool:
        return len(self.texts) == 1 and len(self.texts[0]) < 40 and has_date(self.texts[0])

    @cached_property
    def marks(self) -> frozenset[str]:
        """The names and opening words inside it, by which it is told from siblings with the same tag."""
        own = {f"#{self.id}"} if self.id else set()
        own.update(f".{name}" for name in self.classes)
        return frozenset(own.union([self.lead] if self.text else [], *(child.marks for child in self.children)))

    def read(self) -> str:
        return self.text if self.element is None else text_of(self.element)

    def walk(self) -> Iterator["Node"]:
        stack = [self]
        while stack:
            yield (node := stack.pop())
            stack += reversed(node.children)


def lead_of(text: str) -> str:
    """The label that a text begins with, or else its beginning."""
    label = LABEL.match(text) if ":" in text or "：" in text else None
    return label[0] if label else text[:LONGEST_LABEL].rstrip()


def heads(before: Node, node: Node) -> bool:
    """Whether ``before`` is placed to be the label of its next sibling. One row of a list is no label of the next."""
    if before.texts != (before.lead,):
        return False
    return ends_as_label(before.lead) or before.tag != node.tag or before.tag not in ("li", "tr", "p", "a")


def outline(document: Document, page: int = 0) -> Node:
    """The page's <title> and <body>, under one node."""
    parts = (document.root.find("head/title"), document.root.find("body"))
    children = [node for part in parts if part is not None and (node := _node(part, page, 1))]
    return Node("html", children=children, element=document.root, page=page)


def landmarks(root: Node) -> dict[Signature, Node]:
    """The elements that their names alone identify in the page."""
    named = [node for node in root.walk() if node.id or node.classes or node.tag == "h1"]
    counts = Counter(node.signature for node in named)
    return {node.signature: node for node in named if counts[node.signature] == 1}


def _node(element: Element, page: int, depth: int) -> Node | None:
    tag = element.tag
    children: list[Node] = []
    if depth >= MAX_DEPTH:
        _add_text(children, text_of(element), page)
    else:
        _add_text(children, element.text, page)
        for child in element:
            if child.tag not in UNSEEN and (node := _node(child, page, depth + 1)):
                children.append(node)
            _add_text(children, child.tail, page)
    # An empty cell stays, because cells are told apart by counting.
    if not children and tag != "td" and not (tag == "img" and element.get("src")):
        return None
    for before, child in pairwise(children):
        if heads(before, child):
            child.after = before.lead
    if tag in ("body", "title"):  # a body's classes describe the single page
        return Node(tag, children=children, element=element, page=page)
    name = f"x-{tag}" if tag in (TEXT, GROUP) else tag.replace(".", "-")
    return Node(name, lasting_id(element), frozenset(lasting_classes(element)), children, element, page=page)


def _add_text(children: list[Node], raw: str | None, page: int) -> None:
    if raw and (text := squeeze(raw)) and not is_separator(text):
        children.append(Node(TEXT, text=text, page=page))
