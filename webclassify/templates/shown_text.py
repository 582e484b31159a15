"""The text that an element shows."""

from collections.abc import Container, Iterator

from webclassify.page.layout import BOXES, HIDDEN, UNSEEN
from webclassify.templates.document import Element


def squeeze(text: str) -> str:
    return " ".join(text.replace("\u200b", "").replace("\ufeff", "").split())


def is_unseen(element: Element) -> bool:
    return element.tag in UNSEEN or HIDDEN.search(element.get("style", "")) is not None


def shown_elements(root: Element) -> Iterator[Element]:
    stack = [root]
    while stack:
        yield (element := stack.pop())
        stack += (child for child in reversed(element) if not is_unseen(child))


def paragraphs(element: Element, omitted: Container[Element] = ()) -> list[str]:
    """The element's lines, without scripts, hidden parts and ``omitted`` elements. A table's row is one line."""
    lines: list[list[str]] = [[]]
    stack: list[Element | str | None] = [element]
    while stack:
        node = stack.pop()
        if node is None:
            lines.append([])
        elif isinstance(node, str):
            lines[-1].append(node)
        elif node is element or not (node in omitted or is_unseen(node)):
            if node.tag in ("td", "th"):
                lines[-1].append(" ")
            elif node.tag in BOXES or node.tag == "br":
                lines.append([])
                stack.append(None)
            for child in reversed(node):
                stack += (child.tail or "", child)
            if node.tag == "pre":
                lines += ([line] for line in (node.text or "").split("\n"))
            else:
                lines[-1].append(node.text or "")
    return [text for line in lines if (text := squeeze("".join(line)))]


def text_of(element: Element, omitted: Container[Element] = ()) -> str:
    return " ".join(paragraphs(element, omitted)) if len(element) else squeeze(element.text or "")
