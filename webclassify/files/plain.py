"""Whole files, as bytes or as text."""

import gzip
import zlib
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files.paths import refuse_web_address
from webclassify.files.writing import replacing
from webclassify.page.decoding import decode

MAX_BYTES = 4 * 2**30
_CHUNK = 2**24
_MAX_DAMAGE = 0.01  # of the wide characters; with more, the encoding is a wrong guess


class UnreadableFileError(UserError):
    """A file is missing, damaged or not of the kind asked for."""


def read_bytes(path: Path) -> bytes:
    """Return a file's content, unpacked if its name ends in ``.gz``."""
    refuse_web_address(path)
    chunks: list[bytes] = []
    too_large = UnreadableFileError(f"{path} holds more than {MAX_BYTES // 2**30} GiB. Split it.")
    try:
        if path.stat().st_size > MAX_BYTES:
            raise too_large
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            while chunk := stream.read(_CHUNK):
                chunks.append(chunk)
                if len(chunks) * _CHUNK > MAX_BYTES:
                    raise too_large
    except (OSError, EOFError, zlib.error) as error:
        raise UnreadableFileError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error
    return b"".join(chunks)


def read_text(path: Path) -> str:
    """Return a text file's content, whatever its encoding, with ``\\n`` for line ends."""
    data = read_bytes(path)
    text, encoding = decode(data, is_markup=False)
    if encoding != "utf-8" and text.count("\ufffd") > _MAX_DAMAGE * (len(data) - len(text)):
        raise UnreadableFileError(f"{path} is damaged, or not in UTF-8, UTF-16, GBK or Big5. Save it as UTF-8.")
    return text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def write_bytes(path: Path, data: bytes) -> None:
    """Write a file whole or not at all, so that a failure never costs the file that was there."""
    with replacing(path) as draft:
        draft.write_bytes(data)
