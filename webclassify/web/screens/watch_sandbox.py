"""A crawled page, made safe to pick elements in.

The page is written anew from the tree that templates see. Only text and known tags come through, with none of the
page's own attributes, so no script, link, form, refresh or picture is left. The policy and the frame's sandbox
would each stop those too.
"""

from collections.abc import Container
from html import escape
from itertools import islice

from flask import Response, url_for

from webclassify.page.layout import BOXES
from webclassify.templates import Document
from webclassify.templates.document import Element

# The origin is kept so that the picker can read the frame. Without scripts, the page gains nothing by it.
POLICY = (
    "sandbox allow-same-origin; default-src 'none'; style-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)
_KEPT = frozenset(
    {"a", "b", "br", "caption", "dd", "dl", "dt", "em", "h1", "h2", "h3", "h4", "h5", "h6", "i", "li", "ol", "p"}
    | {"strong", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"}
)
_LEFT_OUT = frozenset({"head", "script", "style", "noscript", "template", "svg", "select", "iframe", "textarea"})
_LONGEST_MENU_ITEM = 8
_PIECES_READ = 20


def sandboxed(document: Document, marked: Container[Element]) -> Response:
    numbers = {element: number for number, element in enumerate(document.root.iter())}
    style = url_for("static", filename="watch_sandbox.css")
    written = [f'<!DOCTYPE html><meta charset="utf-8"><link rel="stylesheet" href="{style}"><body>']
    stack: list[Element | str] = [*reversed(document.root)]
    while stack:
        node = stack.pop()
        if isinstance(node, str):
            written.append(node)
            continue
        stack.append(escape(node.tail or ""))
        if node.tag in _LEFT_OUT:
            continue
        tag = node.tag if node.tag in _KEPT else "div" if node.tag in BOXES or node.tag == "body" else "span"
        classes = " ".join(name for name, holds in (("marked", node in marked), ("menu", _is_menu(node))) if holds)
        written.append(f'<{tag} data-number="{numbers[node]}" data-tag="{escape(node.tag)}" class="{classes}">')
        written.append(escape(node.text or ""))
        stack += ["" if tag == "br" else f"</{tag}>", *reversed(node)]
    return Response("".join(written), headers={"Content-Security-Policy": POLICY, "Cache-Control": "no-store"})


def _is_menu(element: Element) -> bool:
    """Without the site's own styles, its menus would push the content far down."""
    beginnings = ("".join(islice(item.itertext(), _PIECES_READ)).strip() for item in element)
    return element.tag == "ul" and all(len(text) <= _LONGEST_MENU_ITEM for text in beginnings)
