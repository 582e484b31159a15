"""A page's tree as lexbor built it, in the form that parsel can query."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

from lxml import etree
from selectolax.lexbor import LexborNode

from webclassify.page.dates import Order, order_in
from webclassify.page.decoding import decode
from webclassify.page.tree import parse
from webclassify.page.urls import Resolver
from webclassify.templates.errors import TemplateError

Element: TypeAlias = etree._Element
ElementPath = Sequence[int]

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_NOT_IN_NAME = re.compile(r"[^a-zA-Z0-9:_.-]")


class Document:
    """A parsed page. Make one to run several templates or picks on a page without parsing it again.

    Raises ``UnreadablePageError`` past the parser's limits. Comments are left out.
    """

    def __init__(self, page: bytes | str, url: str = "") -> None:
        markup, self._encoding = decode(page) if isinstance(page, bytes) else (page, "utf-8")
        self.url, self.markup = url, markup
        self.root = _copy(parse(markup.removeprefix("\ufeff")).root)

    @cached_property
    def resolve(self) -> Resolver:
        resolve = Resolver(self.url, self._encoding)
        base = self.root.find(".//base[@href]")
        return resolve if base is None else Resolver(resolve(base.get("href", "")) or self.url, self._encoding)

    @cached_property
    def date_order(self) -> Order | None:
        """How 5/3/2024 is to be read here, if another of the page's dates shows it."""
        return order_in(" ".join(self.root.xpath("//body//text()[not(parent::script or parent::style)]")))

    def address(self, href: str) -> str | None:
        """Where a link leads, or None if to no page. Without ``url``, a relative link stays as it is."""
        if not href or href.startswith("#"):
            return None
        return self.resolve(href) or (None if ":" in href else href)

    def element(self, path: ElementPath) -> Element:
        """The element reached from <html> by these indexes among child elements, from 0: <body> is ``[1]``."""
        element = self.root
        for index in path:
            if not 0 <= index < len(element):
                raise TemplateError(f"The page has no element at {list(path)}. Load the page and pick again.")
            element = element[index]
        return element

    def path_of(self, element: Element) -> list[int]:
        path = []
        while (parent := element.getparent()) is not None:
            path.append(parent.index(element))
            element = parent
        return path[::-1]


Source = Document | bytes | str


def as_document(page: Source, url: str = "") -> Document:
    return page if isinstance(page, Document) else Document(page, url)


def _copy(source: LexborNode | None) -> Element:
    """Copy node by node: parsing lexbor's output again would let libxml2 move and drop elements."""
    root = etree.HTMLParser().makeelement("html")
    stack = [(source, root)] if source else []
    while stack:
        node, element = stack.pop()
        for name, value in node.attributes.items():
            element.set(_NOT_IN_NAME.sub("_", name) or "_", _NOT_XML.sub(" ", value or ""))
        last: Element | None = None
        pieces: list[str] = []
        for child in node.iter(include_text=True):
            tag = child.tag or "-"
            if tag == "-text":
                pieces.append(child.text_content or "")
            elif tag[0] != "-":
                if pieces:
                    _add_text(element, last, pieces)
                last = etree.SubElement(element, tag if tag.isascii() and tag.isalnum() else _NOT_IN_NAME.sub("_", tag))
                stack.append((child, last))
        if pieces:
            _add_text(element, last, pieces)
    return root


def _add_text(parent: Element, last: Element | None, pieces: list[str]) -> None:
    text = _NOT_XML.sub(" ", "".join(pieces))
    pieces.clear()
    if last is None:
        parent.text = text
    else:
        last.tail = text
