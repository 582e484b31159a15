"""Plain text, and the HTML that sites send under the name of a doc or xls file."""

import re
from collections.abc import Iterator
from typing import IO

from webclassify.attachments import limits
from webclassify.attachments.limits import LimitError, UnreadError
from webclassify.page.decoding import decode
from webclassify.page.filetypes import html_kind
from webclassify.page.layout import lay_out
from webclassify.page.tree import parse

_ENOUGH = 4 * limits.MAX_CHARACTERS  # bytes
_PIECE = re.compile(r"(?s:.{1,50000}).*")  # whole lines


def read_plain(file: IO[bytes]) -> Iterator[str]:
    data, is_cut = file.read(_ENOUGH), bool(file.read(1))
    end = data.rfind(b"\n") + 1 if is_cut and b"\0" not in data else 0  # half a character would mislead the detector
    text = decode(data[: end or None], is_markup=False)[0]
    del data
    yield from (piece[0] for piece in _PIECE.finditer(text))
    if is_cut:
        raise LimitError(limits.TOO_MUCH_TEXT)


def read_office_html(file: IO[bytes]) -> Iterator[str]:
    if html_kind(data := file.read()) != "office":
        raise UnreadError("web page: the site may have sent a login, captcha or error page in the file's place")
    yield text_of_html(data)


def text_of_html(data: bytes) -> str:
    return "\n".join(line.text for line in lay_out(parse(decode(data)[0])).lines if line.text)
