"""Web archives (WARC), a record at a time."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from webclassify.files.plain import UnreadableFileError
from webclassify.files.writing import replacing

WARC_SUFFIXES = (".warc", ".warc.gz")
MAX_PAGE_BYTES = 64 * 2**20


class Capture(NamedTuple):
    url: str
    fetched_at: datetime | None
    content_type: str
    data: bytes


def is_warc(path: Path) -> bool:
    return path.name.lower().endswith(WARC_SUFFIXES)


def read_warc(path: Path) -> Iterator[Capture]:
    """The replies with status 200 that may be pages. Damage is an error once those before it are out."""
    from warcio.archiveiterator import ArchiveIterator
    from warcio.exceptions import ArchiveLoadFailed

    try:
        # Unpacked here, since warcio takes a gzip stream that is cut short for a whole one.
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as stream:
            for record in ArchiveIterator(_Strict(stream)):
                if capture := _capture(record):
                    yield capture
    except (OSError, zlib.error, ArchiveLoadFailed) as error:
        raise UnreadableFileError(f"Cannot read {path}: {getattr(error, 'strerror', None) or error}.") from error


class _Strict(NamedTuple):
    """warcio ends quietly at an ``EOFError``."""

    stream: Any

    def read(self, size: int = -1) -> Any:
        try:
            return self.stream.read1(size)
        except EOFError:
            raise OSError("it is cut short") from None


def _capture(record: Any) -> Capture | None:
    head, fields = record.http_headers, record.rec_headers
    if record.rec_type not in ("response", "resource") or (head and head.get_statuscode() != "200"):
        return None
    content_type = (head or fields).get_header("Content-Type") or ""
    if content_type.lower().startswith(("image/", "audio/", "video/", "font/", "text/css", "text/dns")):
        return None
    data = record.content_stream().read(MAX_PAGE_BYTES)
    if len(data) == MAX_PAGE_BYTES:
        return None
    record.raw_stream.read()  # what follows a body's last chunk
    if record.raw_stream.limit:
        raise OSError("it is cut short")
    return Capture(
        fields.get_header("WARC-Target-URI") or "", _moment(fields.get_header("WARC-Date")), content_type, data
    )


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
