"""The process that reads one attachment, in a scratch folder.

Its argument is ``[name, seconds]`` in JSON, and standard input is the file. Each line of standard output is
``[subject, value]``: the ``kind``, some ``text``, or why something is ``unread``.
"""

import json
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module
from typing import IO

from webclassify.attachments import limits, ocr
from webclassify.attachments.characters import as_meant
from webclassify.attachments.kinds import PICTURES, kind_of
from webclassify.attachments.limits import LimitError, UnreadError
from webclassify.attachments.names import decode_name
from webclassify.attachments.reading import unsupported
from webclassify.isolation import restrain

# Each module is imported only when its kind turns up, as starting is most of what a small file costs.
_READERS = {
    "pdf": "pdf.read_pdf",
    "docx": "docx.read_docx",
    "ofd": "ofd.read_ofd",
    "xlsx": "sheets.read_xlsx",
    "xls": "sheets.read_xls",
    "doc": "legacy.read_doc",
    "wps": "legacy.read_doc",
    "rtf": "legacy.read_rtf",
    "ole": "legacy.refuse_container",
    "html": "plain.read_office_html",
    "txt": "plain.read_plain",
    "csv": "plain.read_plain",
    **dict.fromkeys(PICTURES, "pictures.read_picture"),
}
_ZIPPED_KINDS = ("zip", "docx", "xlsx", "ofd")
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_CLUTTER = ("__MACOSX/", ".DS_Store", "Thumbs.db")
_CHUNK = 2**20
_OCR_SHARE = 0.7  # of the time


class _Walk:
    """Reads a file and all that is packed in it, against one set of limits."""

    def __init__(self) -> None:
        self._bytes = self._members = self._characters = 0

    def read(self, file: IO[bytes], name: str, within: tuple[str, ...] = ()) -> None:
        """``within`` holds the member names that lead to a packed file, its own last."""
        kind = kind_of(file, name)
        if not within:
            _report("kind", kind)
        if kind in _ZIPPED_KINDS:
            archive = self._open_zip(file)
            if kind == "zip":
                self._read_members(archive, within)
                return
        if kind not in _READERS:
            raise UnreadError(unsupported(kind))
        module, _, function = _READERS[kind].partition(".")
        file.seek(0)
        self._tell(getattr(import_module(f"{__package__}.{module}"), function)(file), heading="/".join(within))

    def _open_zip(self, file: IO[bytes]) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(file)
        self._members += len(archive.infolist())
        self._bytes += sum(member.file_size for member in archive.infolist())
        if self._members > limits.MAX_MEMBERS:
            raise LimitError(f"limit: more than {limits.MAX_MEMBERS:,} packed files")
        if self._bytes > limits.MAX_BYTES:
            raise LimitError(f"limit: unpacks to more than {limits.MAX_BYTES // 2**20} MiB")
        return archive

    def _read_members(self, archive: zipfile.ZipFile, within: tuple[str, ...]) -> None:
        if len(within) >= limits.MAX_NESTING:
            raise UnreadError(f"limit: zips nested more than {limits.MAX_NESTING} deep")
        members = [m for m in archive.infolist() if not m.is_dir() and not any(c in m.filename for c in _CLUTTER)]
        if not members:
            raise UnreadError(limits.EMPTY)
        for member in members:
            path = (*within, _member_name(member))
            try:
                if member.flag_bits & _ENCRYPTED_FLAG:
                    raise UnreadError(limits.ENCRYPTED)
                with archive.open(member) as packed, tempfile.TemporaryFile() as unpacked:
                    shutil.copyfileobj(packed, unpacked, _CHUNK)  # zipfile stops at the declared size
                    unpacked.seek(0)
                    self.read(unpacked, path[-1], path)
            except LimitError:
                raise
            except Exception as error:
                _report("unread", f"{'/'.join(path)}: {_cause(error)}")

    def _tell(self, pieces: Iterable[str], heading: str) -> None:
        empty = True
        for piece in pieces:
            text = as_meant("\n".join(_trimmed(line) for line in piece.splitlines() if line.strip()))
            if not text:
                continue
            if empty and heading:
                text = f"[{heading}]\n{text}"
            empty = False
            _report("text", text[: max(0, limits.MAX_CHARACTERS - self._characters)])
            self._characters += len(text) + 1
            if self._characters > limits.MAX_CHARACTERS:
                raise LimitError(limits.TOO_MUCH_TEXT)
        if empty:
            raise UnreadError(limits.EMPTY)


def _trimmed(line: str) -> str:
    """A row keeps the tabs of its first, empty cells, so that the others stay in their columns."""
    return line.rstrip().lstrip(" \u3000\xa0")


def _member_name(member: zipfile.ZipInfo) -> str:
    """Without the UTF-8 flag, zipfile has read the name as cp437; Chinese Windows wrote it in GBK."""
    with suppress(UnicodeEncodeError):  # later Pythons may have found the Unicode name in an extra field
        if not member.flag_bits & _UTF8_FLAG:
            return decode_name(member.filename.encode("cp437"))
    return member.filename


def _cause(error: Exception) -> str:
    if isinstance(error, ImportError):
        return f"needs the Python package {error.name}"
    if isinstance(error, MemoryError):
        return f"limit: needs more than {limits.MAX_MEMORY // 2**30} GiB of memory"
    return str(error) if isinstance(error, UnreadError) else limits.DAMAGED


def _report(subject: str, value: str) -> None:
    sys.stdout.buffer.write(json.dumps([subject, value], ensure_ascii=False).encode(errors="ignore") + b"\n")
    sys.stdout.buffer.flush()


def main() -> None:
    name, seconds = json.loads(sys.argv[1])
    restrain(seconds, limits.MAX_MEMORY)
    ocr.allow(_OCR_SHARE * seconds)
    try:
        _Walk().read(sys.stdin.buffer, name)
    except Exception as error:  # parsers raise all sorts on damaged files
        _report("unread", _cause(error))


if __name__ == "__main__":
    main()
