"""The text of an OFD file (GB/T 33190), the fixed-layout format of official documents."""

import io
import math
from collections.abc import Iterator
from typing import IO, Any, NamedTuple

from webclassify.attachments import limits
from webclassify.attachments.pictures import open_picture
from webclassify.attachments.printed import FEW_CHARACTERS, Line, PrintedPage, read_pages
from webclassify.attachments.zipped_xml import Package, resolve

_SAME_LINE_MM = 2.0
_A4 = "0 0 210 297"
_SCANNED_SHARE = 0.4  # of the page, that a picture covers
_MAX_NESTING = 5  # of composite objects


class _Piece(NamedTuple):
    height: float
    left: float
    text: str
    is_borrowed: bool  # from a template or a composite object


def read_ofd(file: IO[bytes]) -> Iterator[str]:
    package = Package(file)
    roots = package.xml("ofd.xml").iter("DocRoot")
    return read_pages(page for root in roots for page in _Document(package, resolve("", root.text)).pages())


class _Document:
    def __init__(self, package: Package, name: str) -> None:
        self._package, self._name, self._root = package, name, package.xml(name)
        self._templates = {entry.get("ID"): entry.get("BaseLoc") for entry in self._root.iter("TemplatePage")}
        self._composites: dict[str, Any] = {}
        self._pictures: dict[str, str] = {}
        for entry in self._root.iter("PublicRes", "DocumentRes"):
            self._add_resources(resolve(name, entry.text or ""))

    def pages(self) -> Iterator[PrintedPage]:
        entries = self._root.findall("Pages/Page")
        limits.require_pages(len(entries))
        return (self._page(resolve(self._name, entry.get("BaseLoc"))) for entry in entries)

    def _page(self, name: str) -> PrintedPage:
        page = self._open(name)
        templates = filter(None, (self._templates.get(used.get("TemplateID")) for used in page.iter("Template")))
        layers = [*(self._open(resolve(self._name, location)) for location in templates), page]
        pieces = [piece for layer in layers for piece in self._pieces(layer, 0, 0, is_borrowed=layer is not page)]
        area = page.findtext("Area/PhysicalBox") or self._root.findtext("CommonData/PageArea/PhysicalBox") or _A4
        width, height = _numbers(area)[2:4]
        lines = _lines(pieces, height or 1)
        characters = sum(len(line.text) for line in lines if not line.in_margin)
        picture = max(page.iter("ImageObject"), key=_area, default=None)
        if picture is None or characters > FEW_CHARACTERS:
            return PrintedPage(lines)
        if characters and _area(picture) < _SCANNED_SHARE * width * height:
            return PrintedPage(lines)
        resource = picture.get("ResourceID")
        return PrintedPage(lines, lambda: open_picture(io.BytesIO(self._package.data(self._pictures[resource]))))

    def _open(self, name: str) -> Any:
        page = self._package.xml(name)
        for entry in page.iter("PageRes"):
            self._add_resources(resolve(name, entry.text or ""))
        return page

    def _add_resources(self, name: str) -> None:
        if name in self._package.parts:
            root = self._package.xml(name)
            self._composites |= {unit.get("ID"): unit for unit in root.iter("CompositeGraphicUnit")}
            folder = resolve(name, root.get("BaseLoc", "") + "/." if root.get("BaseLoc") else ".") + "/"
            for medium in root.iter("MultiMedia"):
                self._pictures[medium.get("ID")] = resolve(folder, medium.findtext("MediaFile", ""))

    def _pieces(self, holder: Any, x: float, y: float, *, is_borrowed: bool, depth: int = 0) -> Iterator[_Piece]:
        for box in holder.iter("TextObject", "CompositeObject"):
            left, top = _numbers(box.get("Boundary", "0 0"))[:2]
            wide, *_, tall, across, down = _numbers(box.get("CTM", "1 0 0 1 0 0"))
            left, top = x + left + across, y + top + down
            if box.tag == "CompositeObject":
                if (unit := self._composites.get(box.get("ResourceID"))) is not None and depth < _MAX_NESTING:
                    yield from self._pieces(unit, left, top, is_borrowed=True, depth=depth + 1)
                continue
            code_x = code_y = 0.0
            for code in box.iter("TextCode"):
                code_x, code_y = float(code.get("X", code_x)), float(code.get("Y", code_y))
                yield _Piece(top + code_y * tall, left + code_x * wide, code.text or "", is_borrowed)


def _lines(pieces: list[_Piece], page_height: float) -> list[Line]:
    """Text is placed piece by piece, often a character at a time. Pieces at one height make a line.

    A page's own pieces come in reading order. A form's labels are drawn apart from its values, so they go by place.
    """
    is_form = any(piece.is_borrowed for piece in pieces)
    rows: list[list[_Piece]] = []
    for piece in sorted(pieces, key=lambda piece: piece.height) if is_form else pieces:
        if not rows or abs(piece.height - rows[-1][-1].height) > _SAME_LINE_MM:
            rows.append([])
        rows[-1].append(piece)
    for row in rows if is_form else ():
        row.sort(key=lambda piece: piece.left)
    return [Line("".join(piece.text for piece in row), row[0].height / page_height) for row in rows]


def _area(box: Any) -> float:
    return math.prod(_numbers(box.get("Boundary", "0 0 0 0"))[2:4])


def _numbers(text: str) -> list[float]:
    return [float(word) for word in text.split()]
