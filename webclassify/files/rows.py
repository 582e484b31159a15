"""The rows of a table, in text or in a workbook."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from webclassify.files.plain import UnreadableFileError, read_bytes, read_text
from webclassify.files.remarks import Place, Tell, log_remark
from webclassify.files.sheets import Row, Sheet
from webclassify.files.workbooks import is_workbook, read_workbook
from webclassify.page.filetypes import html_kind
from webclassify.page.tree import parse

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".et", ".ods")
_SEPARATORS = "\t,;|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's convention
_SAMPLE_CHARACTERS = 200_000

NumberedRows = Iterator[tuple[int, list[str]]]


def read_rows(path: Path) -> Iterator[list[str]]:
    """Yield each row's cells as trimmed text, leaving out empty rows. A workbook's sheets follow one another."""
    return (row.cells for sheet in read_sheets(path) for row in sheet.rows)


def read_sheets(path: Path, tell: Tell = log_remark, *, with_links: bool = False) -> Iterator[Sheet]:
    """Yield the sheets that are shown, with their non-empty rows. A text file is one sheet."""
    suffix = path.suffix.lower()
    data = read_bytes(path) if suffix in WORKBOOK_SUFFIXES else b""
    if is_workbook(data) or suffix in (".xlsx", ".xlsm", ".ods"):
        for sheet in read_workbook(path, data, with_links=with_links):
            if not sheet.is_hidden:
                yield sheet
            elif sheet.rows:
                tell(sheet.place.remark("skipped, as it is hidden"))
    elif html_kind(data):  # many systems export a web page, or text, and call it xls
        yield Sheet(Place(path, path.stem), [row for row in _html_rows(read_text(path)) if any(row.cells)])
    else:
        rows = (Row(number, [cell.strip() for cell in cells]) for number, cells in _separated_rows(path))
        yield Sheet(Place(path), [row for row in rows if any(row.cells)])


def refuse_overlong(place: Place, row: Row, columns: int) -> None:
    """In text, cells beyond the headings mean that one was cut at a separator."""
    if any(row.cells[columns:]) and not place.sheet:
        raise UnreadableFileError(
            f"{place.rows([row.number])}: it has {len(row.cells)} cells under {columns} column names. "
            "Put quotes around a cell that holds the separator."
        )


def _html_rows(markup: str) -> Iterator[Row]:
    for number, row in enumerate(parse(markup).css("tr"), 1):
        cells = [cell for cell in row.iter() if cell.tag in ("td", "th")]
        for line_break in row.css("br"):
            line_break.replace_with("\n")
        links = {
            x: link.attributes["href"] or "" for x, cell in enumerate(cells) if (link := cell.css_first("a[href]"))
        }
        yield Row(number, [cell.text().strip() for cell in cells], links)


def _separated_rows(path: Path) -> NumberedRows:
    text = read_text(path)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole article
    declared = _DECLARED_SEPARATOR.match(text)
    if declared:
        text = text[declared.end() :]
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda choice: _regularity(text, choice))
    rows: list[tuple[int, list[str]]] = []
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for cells in reader:  # a row is numbered as a spreadsheet does it, though its cells may hold line breaks
            rows.append((len(rows) + 1, cells))
    except csv.Error as error:
        if separator != "\t":
            raise UnreadableFileError(
                f'{path}, row {len(rows) + 1}: a quoted cell does not end properly. Write a quote inside a cell as "".'
            ) from error
        # Tab-separated files are often written with no quoting at all.
        return enumerate((row.split("\t") for row in text.split("\n")), 1)
    return iter(rows)


def _regularity(text: str, separator: str) -> float:
    """Return the share of the opening rows that ``separator`` cuts into the same number of cells, two or more."""
    widths: Counter[int] = Counter()
    with suppress(csv.Error):
        for cells in csv.reader(io.StringIO(text[:_SAMPLE_CHARACTERS]), delimiter=separator, skipinitialspace=True):
            widths[len(cells)] += 1
    return max((count for width, count in widths.items() if width > 1), default=0) / (widths.total() or 1)
