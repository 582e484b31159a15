"""The text of a docx file: a line for each paragraph or table row."""

import email
import io
import re
from collections.abc import Iterator
from functools import partial
from typing import IO, Any

from webclassify.attachments import limits
from webclassify.attachments.characters import from_symbol_font
from webclassify.attachments.docx_numbering import Numbering
from webclassify.attachments.kinds import outer_kind
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.pictures import open_picture
from webclassify.attachments.printed import FEW_CHARACTERS, PrintedPage, read_pages
from webclassify.attachments.zipped_xml import Package
from webclassify.page.numerals import raised

# Formatting, tracked deletions, and the second copy of each text box.
_UNSEEN = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_OFF = ("0", "false", "off")
_ENCLOSED = re.compile(r"eq\s*\\o\s*\\ac\((.),(.{1,3})\)", re.IGNORECASE)  # 带圈字符: a tick in a box, or a number
_PAGE_SIZED = 3_600_000  # EMU: a picture of 10 cm
_MAX_COLUMNS = 63


def read_docx(file: IO[bytes], depth: int = 0) -> Iterator[str]:
    package = Package(file)
    name = package.main_part("word/document.xml")
    body, document = package.xml(name), _Document(package, name, depth)
    yield (text := document.text(body))
    for notes in ("footnotes", "endnotes"):
        if (part := document.part(notes)) is not None:
            yield document.text(part)
    if document.unread:
        raise UnreadError(f"a part of it: {document.unread}")
    if len(text.strip()) <= FEW_CHARACTERS:
        yield from read_pages(document.scans(body, any_size=not text.strip()))


class _Document:
    def __init__(self, package: Package, name: str, depth: int) -> None:
        self._package, self._related, self._depth = package, package.related(name), depth
        self._numbering = Numbering(self.part("numbering"), self.part("styles"))
        self._instruction = ""  # of the field that is open
        self.unread: str | None = None

    def part(self, kind: str) -> Any:
        name = self._related.get(kind, f"word/{kind}.xml")
        return self._package.xml(name) if name in self._package.parts else None

    def scans(self, body: Any, *, any_size: bool) -> Iterator[PrintedPage]:
        for drawing in body.xpath("//*[self::drawing or self::pict][not(ancestor::Fallback)]"):
            if any_size or drawing.xpath(f".//extent[@cy > {_PAGE_SIZED}]"):
                for relation in drawing.xpath(".//blip/@embed | .//imagedata/@id") or [""] * any_size:
                    yield PrintedPage(picture=partial(self._picture, relation))

    def text(self, element: Any) -> str:
        tag: str = element.tag
        if tag == "t":
            return element.text or ""
        if tag in _MARKS:
            return _MARKS[tag]
        if tag == "sym":
            return from_symbol_font(element.get("font", ""), chr(int(element.get("char", "20"), 16)))
        if tag == "instrText" or tag == "fldChar":
            return self._field(element)
        if tag == "altChunk":
            return self._chunk(element.get("id"))
        label = self._numbering.label(element) if tag == "p" else ""
        inner = "".join([self.text(child) for child in element if child.tag not in _UNSEEN])
        if tag == "r":
            return _styled(inner, element.find("rPr"))
        if tag == "p":
            return f"{label}{inner.lstrip()}\n" if inner.strip() else "\n"
        if tag == "tc":
            span = element.find("tcPr/gridSpan")
            columns = 1 if span is None else min(int(span.get("val", 1)), _MAX_COLUMNS)
            return inner.strip().replace("\n", " ") + "\t" * columns
        return inner + "\n" * (tag == "tr")

    def _field(self, element: Any) -> str:
        """Two kinds of field show something and keep no text of it: a form's box, and an enclosed character."""
        if element.tag == "instrText":
            self._instruction += element.text or ""
            return ""
        enclosed, self._instruction = _ENCLOSED.search(self._instruction), ""
        if enclosed:
            return "☑" if enclosed[2] in "√✓✔" else "☒" if enclosed[2] == "×" else f"({enclosed[2]})"
        if (box := element.find("ffData/checkBox")) is None:
            return ""
        return "☑" if _is_on(box.find("checked") if box.find("checked") is not None else box.find("default")) else "☐"

    def _chunk(self, relation: str) -> str:
        """A file that Word takes in when it opens the document: how web systems export their pages."""
        from webclassify.attachments import legacy, plain

        try:
            name = self._related[relation]
            data = self._package.data(name)
            kind = outer_kind(data, name)
            if kind == "zip":
                if self._depth >= limits.MAX_NESTING:
                    raise UnreadError(f"limit: documents nested more than {limits.MAX_NESTING} deep")
                pieces = read_docx(io.BytesIO(data), self._depth + 1)
            elif kind == "rtf":
                pieces = legacy.read_rtf(io.BytesIO(data))
            elif kind == "txt":
                pieces = plain.read_plain(io.BytesIO(data))
            else:
                pages = [part for part in email.message_from_bytes(data).walk() if part.get_content_subtype() == "html"]
                pieces = (plain.text_of_html(page) for page in [p.get_payload(decode=True) for p in pages] or [data])  # type: ignore[arg-type]
            return "\n".join(pieces) + "\n"
        except Exception as error:  # the rest of the document is still worth reading
            self.unread = str(error) if isinstance(error, UnreadError) else limits.DAMAGED
            return ""

    def _picture(self, relation: str) -> Any:
        return open_picture(io.BytesIO(self._package.data(self._related[relation])))


def _styled(text: str, style: Any) -> str:
    if style is None or not text:
        return text
    if _is_on(style.find("vanish")):
        return ""
    if (fonts := style.find("rFonts")) is not None:
        text = from_symbol_font(fonts.get("ascii") or fonts.get("hAnsi") or "", text)
    place = style.find("vertAlign")
    return raised(text) if place is not None and place.get("val") == "superscript" else text


def _is_on(switch: Any) -> bool:
    return switch is not None and switch.get("val") not in _OFF
