"""The text of a docx file: a line for each paragraph or table row."""

import io
import zipfile
from collections.abc import Iterator
from typing import Any

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.zipped_xml import read_part

# Formatting, tracked deletions, and the second copy of each text box.
_UNSEEN = frozenset(["pPr", "rPr", "del", "moveFrom", "Fallback"])
_MARKS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_ENDINGS = {"p": "\n", "tr": "\n"}


def read_docx(data: bytes) -> Iterator[str]:
    archive = zipfile.ZipFile(io.BytesIO(data))
    body = read_part(archive, "word/document.xml")
    text = _text(body)
    if not text.strip() and next(body.iter("drawing", "pict"), None) is not None:
        raise UnreadError(limits.SCAN)
    yield text
    for notes in ("word/footnotes.xml", "word/endnotes.xml"):
        if notes in archive.namelist():
            yield _text(read_part(archive, notes))


def _text(element: Any) -> str:
    if element.tag == "t":
        return element.text or ""
    if element.tag in _MARKS:
        return _MARKS[element.tag]
    inner = "".join(_text(child) for child in element if child.tag not in _UNSEEN)
    if element.tag == "tc":
        return inner.strip().replace("\n", " ") + "\t"
    return inner + _ENDINGS.get(element.tag, "")
