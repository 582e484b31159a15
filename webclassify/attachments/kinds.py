"""Tell a file's kind from its bytes: servers and names often give a wrong one."""

import re
from contextlib import suppress
from typing import IO

from webclassify.page.filetypes import html_kind

HEAD = 2048  # bytes that tell a kind
PICTURES = ("png", "jpg", "gif", "tif", "bmp", "webp")

_SIGNATURES = {
    kind: re.compile(signature, re.DOTALL)
    for kind, signature in {
        "zip": rb"PK(?:\x03\x04|\x05\x06)",
        "ole": rb"\xd0\xcf\x11\xe0",
        "rtf": rb"\{\\rtf",
        "rar": rb"Rar!",
        "7z": rb"7z\xbc\xaf",
        "gz": rb"\x1f\x8b",
        "png": rb"\x89PNG",
        "jpg": rb"\xff\xd8\xff",
        "gif": rb"GIF8",
        "tif": rb"II\*\0|MM\0\*",
        "bmp": rb"BM.{4}\0{4}",
        "webp": rb"RIFF.{4}WEBP",
        "wav": rb"RIFF.{4}WAVE",
        "mp3": rb"ID3[\2-\4]",
        "mp4": rb"\0.{3}ftyp",
        "pdf": rb".{0,1024}?%PDF-\d",  # download scripts print things before it
    }.items()
}
_TELLING_PARTS = {
    "word/document.xml": "docx",
    "xl/workbook.xml": "xlsx",
    "ppt/presentation.xml": "pptx",
    "ofd.xml": "ofd",
    "meta-inf/manifest.xml": "odf",
}
_TELLING_STREAMS = {"WordDocument": "doc", "Workbook": "xls", "Book": "xls", "PowerPoint Document": "ppt"}
_EXTENSION = re.compile(r"\.([A-Za-z][A-Za-z0-9]{1,4}|7z)$")


def extension_of(name: str) -> str:
    """``pdf`` for ``通知.PDF``, and nothing for ``方案2.0``."""
    found = _EXTENSION.search(name)
    return found[1].lower() if found else ""


def outer_kind(data: bytes, name: str) -> str:
    """The kind by the first bytes alone. Office files are ``zip`` or ``ole`` here."""
    head = data[:HEAD]
    for kind, signature in _SIGNATURES.items():
        if signature.match(head):
            return kind
    if html_kind(data):
        return "html"
    extension = extension_of(name)
    return extension if extension in ("txt", "csv") else "unknown"  # plain text has no signature


def kind_of(file: IO[bytes], name: str) -> str:
    """The kind, by a look inside a container. A container that cannot be opened keeps its own."""
    kind = outer_kind(file.read(HEAD), name)
    with suppress(Exception):  # its reader will meet the same damage, and report it
        if kind == "zip":
            from webclassify.attachments.zipped_xml import Package

            package = Package(file)
            kind = next((inner for part, inner in _TELLING_PARTS.items() if part in package.parts), kind)
            if kind == "zip" and package.xml(package.main_part("")).tag == "document":
                return "docx"
        if kind == "ole":
            from olefile import OleFileIO

            streams = OleFileIO(file)
            kind = next((inner for stream, inner in _TELLING_STREAMS.items() if streams.exists(stream)), kind)
    return "wps" if kind == "doc" and extension_of(name) == "wps" else kind
