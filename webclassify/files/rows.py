"""The cells of csv, tsv and xlsx files."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from webclassify.files.plain import MAX_BYTES, UnreadableFileError, read_bytes, read_text

WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")
_SEPARATORS = "\t,;|"
_DECLARED_SEPARATOR = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)  # Excel's convention
_SAMPLE_CHARACTERS = 200_000

NumberedRows = Iterator[tuple[int, list[str]]]


def read_rows(path: Path) -> Iterator[list[str]]:
    """Yield each row's cells as trimmed text, leaving out empty rows. A workbook's sheets follow one another."""
    return (cells for sheet in read_sheets(path) for _, cells in sheet)


def read_sheets(path: Path) -> Iterator[NumberedRows]:
    """Yield the non-empty rows of each sheet with their line numbers. A text file is one sheet."""
    if path.suffix.lower() in (".xls", ".et", ".ods"):
        raise UnreadableFileError(f"{path} is in a spreadsheet format that is not supported. Save it as xlsx or csv.")
    for sheet in _workbook_sheets(path) if path.suffix.lower() in WORKBOOK_SUFFIXES else [_separated_rows(path)]:
        trimmed = ((line, [cell.strip() for cell in cells]) for line, cells in sheet)
        yield ((line, cells) for line, cells in trimmed if any(cells))


def _workbook_sheets(path: Path) -> Iterator[NumberedRows]:
    import openpyxl

    stream = io.BytesIO(read_bytes(path))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(stream).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
        for sheet in openpyxl.load_workbook(stream, read_only=True, data_only=True).worksheets:
            if sheet.sheet_state == "visible":
                sheet.reset_dimensions()  # some programs write a wrong size
                rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
                yield enumerate(rows, 1)
    except Exception as error:  # openpyxl lets every error of its zip and XML readers through
        raise UnreadableFileError(f"{path} is not a readable xlsx workbook: {error}.") from error


def _separated_rows(path: Path) -> NumberedRows:
    text = read_text(path)
    csv.field_size_limit(2**31 - 1)  # a cell may hold a whole article
    declared = _DECLARED_SEPARATOR.match(text)
    if declared:
        text = text[declared.end() - 1 :]
    separator = declared[1] if declared else max(_SEPARATORS, key=lambda choice: _regularity(text, choice))
    rows: list[tuple[int, list[str]]] = []
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    line = 1
    try:
        for cells in reader:
            rows.append((line, cells))
            line = reader.line_num + 1
    except csv.Error as error:
        if separator != "\t":
            raise UnreadableFileError(
                f'{path}, line {line}: a quoted cell does not end properly. Write a quote inside a cell as "".'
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
