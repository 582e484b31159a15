"""Web archives (WARC), a record at a time."""

import io
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from isal import isal_zlib

from webclassify.files.plain import UnreadableFileError
from webclassify.files.writing import replacing

WARC_SUFFIXES = (".warc", ".warc.gz")
MAX_PAGE_BYTES = 64 * 2**20
_GZIP = b"\x1f\x8b"
_BLOCK = 2**14


class Skip(StrEnum):
    """Why a reply in an archive gives no page."""

    NOT_200 = "not_200"
    REVISIT = "revisits"  # it only says that the page was as before
    NOT_HTML = "not_html"
    TOO_LARGE = "too_large"
    TRUNCATED = "truncated"  # the record itself says that it holds only a part of the reply


class Capture(NamedTuple):
    url: str
    fetched_at: datetime | None
    content_type: str
    data: bytes


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith(WARC_SUFFIXES)


class Archive:
    """Iterate over the replies with status 200 that may be pages. Damage is an error once those before it are out."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.skipped = Counter[Skip]()
        self.share_read = 0.0

    def __iter__(self) -> Iterator[Capture]:
        from warcio.archiveiterator import ArchiveIterator
        from warcio.exceptions import ArchiveLoadFailed
        from warcio.statusandheaders import StatusAndHeadersParserException

        records = 0
        malformed = (
            ArchiveLoadFailed,
            StatusAndHeadersParserException,
            AttributeError,
        )  # the last for a head with no URI
        try:
            with self.path.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                # Unpacked here, since warcio takes a gzip stream that is cut short for a whole one.
                stream = _Stream(
                    _unpacked(file) if file.peek(2).startswith(_GZIP) else iter(partial(file.read, _BLOCK), b"")
                )
                for record in (reader := ArchiveIterator(stream)):
                    found = _capture(record)
                    _require_whole(record)
                    records, self.share_read = records + 1, file.tell() / size if size else 0
                    if isinstance(found, Capture):
                        yield found
                    elif found:
                        self.skipped[found] += 1
                if reader.offset < stream.position:
                    raise _CutShortError
        except (_CutShortError, isal_zlib.error, *malformed):  # type: ignore[misc]  # the stub calls it an instance
            if records:
                raise UnreadableFileError(
                    f"{self.path} is cut short or damaged after {records:,} records. Those were read."
                ) from None
        except OSError as error:
            raise UnreadableFileError(f"Cannot read {self.path}: {error.strerror or error}.") from error
        if not records:
            raise UnreadableFileError(f"{self.path} is not a web archive (WARC), or holds no whole record.")


class _CutShortError(Exception):
    pass


class _Stream:
    """What warcio reads. Its ``position`` tells whether warcio has ended quietly in the middle of a record's head."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks, self._block = blocks, io.BytesIO()
        self.position = 0

    def read(self, size: int = -1) -> bytes:
        if not (data := self._block.read(size)):
            self._block = io.BytesIO(next(self._blocks, b""))
            data = self._block.read(size)
        self.position += len(data)
        return data


def _unpacked(file: BinaryIO) -> Iterator[bytes]:
    """No block spans two gzip members, so damage loses no record before it. isal's own reader would lose some."""
    data = b""
    while data or (data := file.read(_BLOCK)):
        if not (data := data.lstrip(b"\0")):  # padding
            continue
        member = isal_zlib.decompressobj(16 + isal_zlib.MAX_WBITS)
        while not member.eof:
            if block := member.decompress(data, _BLOCK):
                yield block
            data = member.unconsumed_tail
            if not (block or data or member.eof or (data := file.read(_BLOCK))):
                raise _CutShortError
        data = member.unused_data


def _capture(record: Any) -> Capture | Skip | None:
    """None for a record that is about the crawl, such as a request."""
    head, fields = record.http_headers, record.rec_headers
    url = fields.get_header("WARC-Target-URI") or ""
    if record.rec_type == "revisit":
        return Skip.REVISIT
    if record.rec_type not in ("response", "resource") or not url.lower().startswith(("http:", "https:")):
        return None
    if head and head.get_statuscode() != "200":
        return Skip.NOT_200
    content_type = (head or fields).get_header("Content-Type") or ""
    if content_type.lower().startswith(("image/", "audio/", "video/", "font/", "text/css")):
        return Skip.NOT_HTML
    if fields.get_header("WARC-Truncated") is not None or fields.get_header("WARC-Segment-Number"):
        return Skip.TRUNCATED
    if len(data := record.content_stream().read(MAX_PAGE_BYTES)) == MAX_PAGE_BYTES:
        return Skip.TOO_LARGE
    return Capture(url, _moment(fields.get_header("WARC-Date")), content_type, data)


def _require_whole(record: Any) -> None:
    while record.raw_stream.read(2**20):
        pass
    if not (record.rec_headers.get_header("Content-Length") or "").isdecimal() or record.raw_stream.limit:
        raise _CutShortError


def _moment(text: str | None) -> datetime | None:
    try:
        return datetime.fromisoformat(text or "").astimezone(UTC)
    except ValueError:
        return None


def write_warc(path: Path, captures: Iterable[Capture]) -> None:
    """Whole or not at all. Only a reply's body and type are known, so the rest of its head is not the server's."""
    from warcio.statusandheaders import StatusAndHeaders
    from warcio.warcwriter import WARCWriter

    with replacing(path) as draft, draft.open("wb") as stream:
        writer = WARCWriter(stream, gzip=path.suffix.lower() == ".gz")
        about = {"software": "webclassify", "description": "Bodies as fetched and decompressed; HTTP heads are rebuilt"}
        writer.write_record(writer.create_warcinfo_record(path.name, about))
        for url, fetched_at, content_type, data in captures:
            fields = [
                ("Content-Type", " ".join(content_type.split()) or "text/html"),
                ("Content-Length", str(len(data))),
            ]
            record = writer.create_warc_record(
                url,
                "response",
                io.BytesIO(data),
                len(data),
                warc_headers_dict={"WARC-Date": f"{fetched_at or datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"},
                http_headers=StatusAndHeaders("200 OK", fields, protocol="HTTP/1.1"),
            )
            writer.write_record(record)
