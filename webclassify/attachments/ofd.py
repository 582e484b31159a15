"""The text of an OFD file (GB/T 33190), the fixed-layout format of official documents."""

import io
import posixpath
import zipfile
from collections.abc import Iterator
from typing import Any

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.wrapping import unwrap
from webclassify.attachments.zipped_xml import read_part

_SAME_LINE_MM = 2.0


def read_ofd(data: bytes) -> Iterator[str]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    has_text = has_pictures = False
    for root in read_part(archive, "OFD.xml").iter("DocRoot"):
        document = _resolve("", root.text)
        for entry in read_part(archive, document).iterfind("Pages/Page"):
            page = read_part(archive, _resolve(document, entry.get("BaseLoc")))
            lines = _lines(page)
            has_text |= bool(lines)
            has_pictures |= page.find(".//ImageObject") is not None
            yield unwrap(lines)
    if has_pictures and not has_text:
        raise UnreadError(limits.SCAN)


def _resolve(base: str, location: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(base), location.strip())).lstrip("/")


def _lines(page: Any) -> list[str]:
    """Text is placed piece by piece, often a character at a time. Pieces at one height make a line."""
    lines: list[list[str]] = []
    last_height = None
    for box in page.iter("TextObject"):
        top = float(box.get("Boundary", "0 0").split()[1])
        *_, scale, _, shift = map(float, box.get("CTM", "1 0 0 1 0 0").split())
        offset = 0.0
        for code in box.iter("TextCode"):
            offset = float(code.get("Y", offset))
            height = top + offset * scale + shift
            if last_height is None or abs(height - last_height) > _SAME_LINE_MM:
                lines.append([])
            lines[-1].append(code.text or "")
            last_height = height
    return ["".join(pieces) for pieces in lines]
