"""Any page as well-formed XHTML."""

import re

from lxml import etree

from webclassify.templates import Document

XHTML = "http://www.w3.org/1999/xhtml"
_NAMESPACES = {"svg": "http://www.w3.org/2000/svg", "math": "http://www.w3.org/1998/Math/MathML"}
_PREFIXED = {
    "xml:lang": "{http://www.w3.org/XML/1998/namespace}lang",
    "xlink:href": "{http://www.w3.org/1999/xlink}href",
}
_VOID = frozenset(
    {"area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "track", "wbr"}
)
_NOT_IN_NAME = re.compile(r"^(?=[^a-zA-Z_])|[^a-zA-Z0-9_.-]")


def to_xhtml(page: bytes | str) -> bytes:
    """The tree that a browser builds, and that clustering and templates see, as UTF-8 without comments.

    In a name that XML forbids, such as ``o:p``, the fault becomes ``_``.
    """
    source = Document(page).root
    root = etree.Element(f"{{{XHTML}}}html", nsmap={None: XHTML})
    stack = [(source, root, XHTML)]
    while stack:
        original, copy, namespace = stack.pop()
        for name, value in _attributes(original).items():
            copy.set(name, value)
        # An HTML parser would take <script/> for an opening tag, and <br></br> for two breaks.
        copy.text = original.text or (None if original.tag in _VOID else "")
        copy.tail = original.tail
        for child in original:
            tag = _NOT_IN_NAME.sub("_", str(child.tag))
            inner = _NAMESPACES.get(tag, namespace)
            stack.append((child, etree.SubElement(copy, f"{{{inner}}}{tag}", nsmap={None: inner}), inner))
    written: bytes = etree.tostring(root, encoding="utf-8", xml_declaration=True, doctype="<!DOCTYPE html>")
    return written + b"\n"


def _attributes(element: etree._Element) -> dict[str, str]:
    attributes = {
        _PREFIXED.get(name) or _NOT_IN_NAME.sub("_", name): value
        for name, value in element.items()
        if not name.startswith("xmlns")
    }
    if element.tag == "meta" and "charset" in attributes:
        attributes["charset"] = "utf-8"
    elif element.tag == "meta" and attributes.get("http-equiv", "").lower() == "content-type":
        attributes["content"] = "text/html; charset=utf-8"
    return attributes
