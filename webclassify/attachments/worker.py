"""The process that reads one attachment, in a scratch folder.

Standard input has a JSON line, ``[name, seconds]``, and then the file. Each line of standard output is
``[subject, value]``: the ``kind``, some ``text``, or why something is ``unread``.
"""

import io
import json
import sys
import zipfile
from collections.abc import Iterable
from contextlib import suppress
from importlib import import_module

from webclassify.attachments import limits
from webclassify.attachments.kinds import kind_of
from webclassify.attachments.limits import LimitError, UnreadError
from webclassify.attachments.names import decode_name
from webclassify.attachments.reading import unsupported
from webclassify.isolation import restrain

# Each module is imported only when its kind turns up, as starting is most of what a small file costs.
_READERS = {
    "pdf": "pdf.read_pdf",
    "docx": "docx.read_docx",
    "ofd": "ofd.read_ofd",
    "xlsx": "sheets.read_workbook",
    "xls": "sheets.read_workbook",
    "doc": "legacy.read_doc",
    "wps": "legacy.read_doc",
    "rtf": "legacy.read_rtf",
    "ole": "legacy.refuse_container",
    "html": "plain.read_office_html",
    "txt": "plain.read_plain",
    "csv": "plain.read_plain",
}
_ZIPPED_KINDS = ("zip", "docx", "xlsx", "ofd")
_ENCRYPTED_FLAG, _UTF8_FLAG = 0x1, 0x800
_CLUTTER = ("__MACOSX/", ".DS_Store", "Thumbs.db")


class _Walk:
    """Reads a file and all that is packed in it, against one set of limits."""

    def __init__(self) -> None:
        self._bytes = self._members = self._characters = 0

    def read(self, data: bytes, name: str, within: tuple[str, ...] = ()) -> None:
        """``within`` holds the member names that lead to a packed file, its own last."""
        kind = kind_of(data, name)
        if not within:
            _report("kind", kind)
        if kind in _ZIPPED_KINDS:
            archive = self._open_zip(data)
            if kind == "zip":
                self._read_members(archive, within)
                return
        if kind not in _READERS:
            raise UnreadError(unsupported(kind))
        module, _, function = _READERS[kind].partition(".")
        self._tell(getattr(import_module(f"{__package__}.{module}"), function)(data), heading="/".join(within))

    def _open_zip(self, data: bytes) -> zipfile.ZipFile:
        archive = zipfile.ZipFile(io.BytesIO(data))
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
                # Asking for the declared size bounds the work when that is a lie.
                self.read(archive.open(member).read(member.file_size), path[-1], path)
            except LimitError:
                raise
            except Exception as error:
                _report("unread", f"{'/'.join(path)}: {_cause(error)}")

    def _tell(self, pieces: Iterable[str], heading: str) -> None:
        empty = True
        for piece in pieces:
            text = "\n".join(filter(None, map(str.strip, piece.splitlines())))
            if not text:
                continue
            if empty and heading:
                text = f"[{heading}]\n{text}"
            empty = False
            _report("text", text[: max(0, limits.MAX_CHARACTERS - self._characters)])
            self._characters += len(text) + 1
            if self._characters > limits.MAX_CHARACTERS:
                raise LimitError(f"limit: text after {limits.MAX_CHARACTERS:,} characters")
        if empty:
            raise UnreadError(limits.EMPTY)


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
    print(json.dumps([subject, value]), flush=True)


def main() -> None:
    name, seconds = json.loads(sys.stdin.buffer.readline())
    restrain(seconds, limits.MAX_MEMORY)
    try:
        _Walk().read(sys.stdin.buffer.read(), name)
    except Exception as error:  # parsers raise all sorts on damaged files
        _report("unread", _cause(error))


if __name__ == "__main__":
    main()
