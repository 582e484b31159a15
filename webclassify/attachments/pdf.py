"""The text of a PDF, by PDFium."""

from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.wrapping import unwrap

_LONG_LINE = 100  # points
_LOCKED = (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY)


def read_pdf(data: bytes) -> Iterator[str]:
    try:
        document = pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        raise UnreadError(limits.ENCRYPTED if error.err_code in _LOCKED else limits.DAMAGED) from error
    if len(document) > limits.MAX_PAGES:
        raise UnreadError(f"limit: more than {limits.MAX_PAGES:,} pages")
    scanned = 0
    for page in document:
        with closing(page):
            _spread_lines(page)
            text = page.get_textpage().get_text_range()
            if text.strip():
                yield unwrap(text.splitlines())
            elif any(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE])):
                scanned += 1
    if scanned:
        some = f"scan: {scanned} of {len(document)} pages have pictures but no text"
        raise UnreadError(limits.SCAN if scanned == len(document) else some)


def _spread_lines(page: pdfium.PdfPage) -> None:
    """Text in a font that is not at hand has no height, and PDFium then takes a repeated line for a bold overprint."""
    texts = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT], max_depth=1))
    if any(
        bottom == top and right - left > _LONG_LINE
        for left, bottom, right, top in (text.get_bounds() for text in texts)
    ):
        for text in texts:
            text.transform(pdfium.PdfMatrix().translate(0, 7 * text.get_matrix().f))
