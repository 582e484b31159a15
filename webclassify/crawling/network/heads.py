"""The head of an HTTP reply, mended as a browser mends it before aiohttp's strict parser sees it."""

import re
from typing import Any

from aiohttp import http_writer
from aiohttp.client_proto import ResponseHandler

MAX_HEAD = 256 * 2**10  # as in Chromium

_END = re.compile(rb"\n\r?\n")
_STATUS = re.compile(rb".{0,8}?HTTP/(\d\.\d) +(\d{3})", re.IGNORECASE | re.DOTALL)
_FOLD = re.compile(rb"\r?\n[ \t]+")
_FIELD = re.compile(rb"^([\w!#$%&'*+.^`|~-]+)[ \t]*:(.*)", re.MULTILINE)
_CONTROLS = re.compile(rb"[\0-\x08\x0a-\x1f\x7f]")
# Scrapy's jar and aiohttp's writer know only UTF-8, so other bytes pass through both as private characters.
_PRIVATE = 0x10FF00
_PRIVATE_IN_UTF8 = re.compile(rb"\xf4\x8f[\xbe\xbf].")
_serialise = http_writer._serialize_headers


def mend(head: bytes) -> tuple[bytes, int | None]:
    """Return a well-formed head, and the length of the body if the head gives one.

    A line that is no field is left out. Chunks win over a ``Content-Length``. Two lengths that differ stay, to be
    refused: nobody can tell where that reply ends.
    """
    if not (status := _STATUS.match(head)):
        return head, None
    lines, lengths, is_chunked = [b"HTTP/%s %s " % status.groups()], set(), False
    for name, raw in _FIELD.findall(_FOLD.sub(b" ", head.partition(status[0])[2].partition(b"\n")[2])):
        value = _CONTROLS.sub(b"", raw).strip()
        if name.lower() == b"content-length":
            lengths |= {int(part) for part in value.split(b",") if part.strip().isdigit() and len(part) < 20}
        elif name.lower() == b"transfer-encoding":
            is_chunked |= b"chunked" in value.lower()
        else:
            lines.append(b"%s: %s" % (name, value))
    lines += [b"Transfer-Encoding: chunked"] if is_chunked else [b"Content-Length: %d" % size for size in lengths]
    return b"\r\n".join([*lines, b"", b""]), lengths.pop() if len(lengths) == 1 and not is_chunked else None


class LenientProtocol(ResponseHandler):
    _head: bytes | None = None  # so far, while one is awaited
    _left: int | None = None  # of a body whose length is known

    def set_response_params(self, **params: Any) -> None:
        self._head, self._left = b"", None
        params.update(max_line_size=MAX_HEAD, max_field_size=MAX_HEAD, max_headers=MAX_HEAD)
        super().set_response_params(**params)

    def data_received(self, data: bytes) -> None:
        mended = b""
        while data and self._head is not None:
            data, self._head = (self._head + data).lstrip(), None
            if end := _END.search(data, 0, MAX_HEAD):
                (head, self._left), data = mend(data[: end.end()]), data[end.end() :]
                mended += head
                if head[9:10] == b"1":  # 100 Continue or 103 Early Hints: the real head follows
                    self._head, self._left = b"", None
            elif len(data) < MAX_HEAD:
                data, self._head = b"", data
            else:
                data = b"\0"  # which the parser refuses
        if self._left is not None:
            if len(data) > self._left:  # a browser ignores what follows the body
                data = data[: self._left]
                self.force_close()
            self._left -= len(data)
        super().data_received(mended + data)


def keep_bytes(cookie: bytes) -> bytes:
    """A ``Set-Cookie`` value in GBK, spelt so that it goes back byte for byte."""
    try:
        cookie.decode()
    except UnicodeDecodeError:
        http_writer._serialize_headers = _serialise_with_kept_bytes
        return "".join(chr(byte if byte < 0x80 else _PRIVATE + byte) for byte in cookie).encode()
    return cookie


def _serialise_with_kept_bytes(status_line: str, headers: Any) -> bytes:
    return _PRIVATE_IN_UTF8.sub(
        lambda kept: bytes([ord(kept[0].decode()) - _PRIVATE]), _serialise(status_line, headers)
    )
