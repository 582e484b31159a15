"""The text of a PDF, by PDFium."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from ctypes import c_uint
from functools import partial
from typing import IO, Any

import pypdfium2 as pdfium
from pypdfium2 import raw

from webclassify.attachments import limits, ocr
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.printed import FEW_CHARACTERS, Line, PrintedPage, read_pages

_LONG_LINE = 100  # points
_SPREAD = 8
_LOCKED = (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY)
_LINE = re.compile(r"[^\r\n]*[^\s][^\r\n]*")
_NO_CHARACTER = re.compile("[\0-\x08\x0e-\x1f\x80-\x9f\ue000-\uf8ff\ufffd]")  # a font without a map to Unicode
_SCANNED_SHARE = 0.4  # of the page, that pictures cover
_OUTLINED = 200  # segments of paths, on a page whose characters are drawn as shapes
_PALE = 0.6  # the lightness of ink on white paper
_LARGE = 30  # points
_SCALE = 150 / 72


def read_pdf(file: IO[bytes]) -> Iterator[str]:
    try:
        document = pdfium.PdfDocument(file)
    except pdfium.PdfiumError as error:
        raise UnreadError(limits.ENCRYPTED if error.err_code in _LOCKED else limits.DAMAGED) from error
    limits.require_pages(len(document))
    return read_pages(_read_page(document, number) for number in range(len(document)))


def _read_page(document: pdfium.PdfDocument, number: int) -> PrintedPage:
    with closing(document[number]) as page:
        objects = list(page.get_objects())
        texts = [piece for piece in objects if piece.type == raw.FPDF_PAGEOBJ_TEXT]
        watermarks = _take_watermarks(page, texts)
        lines = _lines(page, _spread_lines(texts))
        text = "".join(line.text for line in lines)
        if is_garbled := 2 * len(_NO_CHARACTER.findall(text)) > len(text):
            lines = []
        is_scan = is_garbled or _is_scan(page, objects, sum(len(line.text) for line in lines if not line.in_margin))
    return PrintedPage(lines, partial(_render, document, number) if is_scan else None, watermarks)


def _lines(page: pdfium.PdfPage, spread: int) -> list[Line]:
    text_page, lines = page.get_textpage(), []
    _, foot, _, top = page.get_bbox()
    is_upright = page.get_rotation() == 0 and top > foot
    for found in _LINE.finditer(text := text_page.get_text_range()):
        start = found.end() - len(found[0].lstrip())
        units = start if len(text) == text_page.count_chars() else len(text[:start].encode("utf-16-le")) // 2
        index = raw.FPDFText_GetCharIndexFromTextIndex(text_page, units)
        if index < 0 or not is_upright:
            lines.append(Line(found[0]))
        else:
            lines.append(Line(found[0], (top - text_page.get_charbox(index)[1] / spread) / (top - foot)))
    return lines


def _is_scan(page: pdfium.PdfPage, objects: list[Any], characters: int) -> bool:
    if characters > FEW_CHARACTERS:
        return False
    pictures = [_placed(piece).get() for piece in objects if piece.type == raw.FPDF_PAGEOBJ_IMAGE]
    if characters:
        return bool(
            sum(abs(a * d - b * c) for a, b, c, d, *_ in pictures) > _SCANNED_SHARE * math.prod(page.get_size())
        )
    paths = (piece for piece in objects if piece.type == raw.FPDF_PAGEOBJ_PATH)
    return bool(pictures) or sum(map(raw.FPDFPath_CountSegments, paths)) > _OUTLINED


def _render(document: pdfium.PdfDocument, number: int) -> Any:
    with closing(document[number]) as page:
        scale = min(_SCALE, ocr.LONGEST_SIDE / min(page.get_size()), 10 * ocr.LONGEST_SIDE / max(page.get_size()))
        return page.render(scale).to_pil().convert("RGB")


def _take_watermarks(page: pdfium.PdfPage, texts: list[Any]) -> list[str]:
    """Switch off text that is two of: slanted, pale, large, tiled. Return what it says."""
    suspects = [(piece, signs) for piece in texts if any((signs := _signs(piece))[:2])]
    if not suspects:
        return []
    with closing(page.get_textpage()) as text_page:
        said = [pdfium.PdfTextObj(piece.raw, page=page, textpage=text_page).extract().strip() for piece, _ in suspects]
    times, taken = Counter(said), []
    for (piece, signs), text in zip(suspects, said, strict=True):
        if sum(signs) + (times[text] > 2 and len(text) > 3) > 1:
            raw.FPDFPageObj_SetIsActive(piece, False)
            taken.append(text)
    return ["".join(dict.fromkeys(taken))] if all(len(text) < 2 for text in taken) else taken


def _signs(text: Any) -> tuple[bool, bool, bool]:
    """Whether it is slanted, pale and large. White text stands on a dark ground, and is not pale."""
    channels = [c_uint() for _ in "rgba"]
    has_colour = raw.FPDFPageObj_GetFillColor(text, *channels)
    *colour, opacity = (channel.value / 255 for channel in channels)
    lightness = 1 - opacity * (1 - sum(colour) / 3)
    a, b, *_ = _placed(text).get()
    is_slanted, is_pale = 10 < math.degrees(math.atan2(b, a)) % 90 < 80, bool(has_colour) and _PALE < lightness < 0.99
    return is_slanted, is_pale, (is_slanted or is_pale) and text.get_font_size() * math.hypot(a, b) >= _LARGE


def _placed(piece: Any) -> pdfium.PdfMatrix:
    """Its matrix on the page, through the forms that hold it."""
    matrix = piece.get_matrix()
    return matrix.multiply(_placed(piece.container)) if piece.container else matrix


def _spread_lines(texts: list[Any]) -> int:
    """Text in a font that is not at hand has no height, and PDFium then takes a repeated line for a bold overprint.

    Return the factor by which heights on the page have grown.
    """
    texts = [text for text in texts if not text.container]
    bounds = (text.get_bounds() for text in texts)
    if not any(bottom == top and right - left > _LONG_LINE for left, bottom, right, top in bounds):
        return 1
    for text in texts:
        text.transform(pdfium.PdfMatrix().translate(0, (_SPREAD - 1) * text.get_matrix().f))
    return _SPREAD
