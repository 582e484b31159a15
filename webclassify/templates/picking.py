"""From a picked element to selectors."""

from webclassify.templates.document import Document, Element, ElementPath
from webclassify.templates.model import Field, FieldType


def position(element: Element, scope: Element | None = None) -> str:
    steps = []
    while element is not scope and element.getparent() is not None:
        steps.append(f"/{element.tag}[{1 + sum(1 for _ in element.itersiblings(element.tag, preceding=True))}]")
        element = element.getparent()
    return ("/html" if scope is None else ".") + "".join(reversed(steps))


def pick(document: Document, path: ElementPath, *, rows: str | None = None, type: FieldType = "text") -> Field:
    """A field that reads the element at ``path`` here, and its like on the site's other pages.

    With ``rows``, a selector from ``pick_rows``, the field is one of a list's, and holds on the other rows.
    """
    from webclassify.templates.selectors import select

    element = document.element(path)
    found = set(select(document.root, rows)) if rows else set()
    scope = next((above for above in (element, *element.iterancestors()) if above in found), None)
    return Field(select=[position(element, scope)], type=type)


def pick_rows(document: Document, path: ElementPath) -> str:
    """A selector for all the rows of the list in which the element at ``path`` lies."""
    element = document.element(path)
    row = max((element, *element.iterancestors()), key=lambda e: len(e.xpath("../*[name()=$tag]", tag=e.tag)))
    return position(row).rpartition("[")[0]
