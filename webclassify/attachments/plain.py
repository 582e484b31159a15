"""Plain text, and the HTML that sites send under the name of a doc or xls file."""

from collections.abc import Iterator

from resiliparse.extract.html2text import extract_plain_text

from webclassify.attachments.limits import UnreadError
from webclassify.page.decoding import decode
from webclassify.page.filetypes import html_kind


def read_plain(data: bytes) -> Iterator[str]:
    yield decode(data)[0]


def read_office_html(data: bytes) -> Iterator[str]:
    if html_kind(data) != "office":
        raise UnreadError("web page: the site may have sent a login, captcha or error page in the file's place")
    yield extract_plain_text(decode(data)[0], list_bullets=False, alt_texts=False)
