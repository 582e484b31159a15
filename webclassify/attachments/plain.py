"""Plain text, and the HTML that sites send under the name of a doc or xls file."""

from collections.abc import Iterator

from webclassify.attachments.limits import UnreadError
from webclassify.page.decoding import decode
from webclassify.page.filetypes import html_kind
from webclassify.page.layout import lay_out
from webclassify.page.tree import parse


def read_plain(data: bytes) -> Iterator[str]:
    yield decode(data, is_markup=False)[0]


def read_office_html(data: bytes) -> Iterator[str]:
    if html_kind(data) != "office":
        raise UnreadError("web page: the site may have sent a login, captcha or error page in the file's place")
    yield "\n".join(line.text for line in lay_out(parse(decode(data)[0])).lines if line.text)
