"""Write tables as csv, xlsx or JSON lines, row by row."""

import csv
import gzip
import json
import math
import os
import re
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from webclassify.errors import UserError

TABLE_SUFFIXES = (".xlsx", ".csv", ".jsonl", ".jsonl.gz")
MAX_CELL_UNITS = 32_767  # Excel's limit, in UTF-16 code units
MAX_SHEET_ROWS = 1_048_576  # Excel's limit, header included
_CUT_MARK = "…[cut: {:,} characters in all]"
_COLUMN_WIDTHS = {"url": 40, "title": 50, "text": 60, "summary": 60}
_DEFAULT_WIDTH = 18
_UNWRITABLE = re.compile("[\0-\x08\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_OTHER_LINE_ENDS = re.compile("\r\n?|[\v\f]")
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
_EXCEL_ESCAPE = re.compile(r"_(?=x[0-9A-Fa-f]{4}_)")  # Excel would read _x0041_ as A

Row = Mapping[str, Any] | Sequence[Any]


@dataclass
class Written:
    """What ``write_table`` did. Show ``warnings`` to the user."""

    rows: int = 0
    cut_cells: int = 0
    past_one_sheet: bool = False

    @property
    def warnings(self) -> list[str]:
        found = []
        if self.cut_cells:
            found.append(
                f"Cells cut at Excel's limit of {MAX_CELL_UNITS:,} characters, and marked so: {self.cut_cells:,}. "
                "A .jsonl file holds the whole text."
            )
        if self.past_one_sheet:
            found.append(
                f"An Excel sheet holds {MAX_SHEET_ROWS:,} rows. An .xlsx file goes on in further sheets; "
                "a .csv file has every row, but Excel shows only the first sheetful."
            )
        return found


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Row]) -> Written:
    """Write ``rows`` in the format that the file's name gives, whole or not at all.

    A row is a mapping, of which ``columns`` are taken, or values in their order. JSON lines keep every value as it
    is. In csv and xlsx, control characters are dropped, lists and dicts become JSON, moments are in UTC, and text
    past Excel's cell limit is cut and marked. Text never becomes a formula: in csv it gets a leading ``'`` for that.
    """
    writers = {".xlsx": _write_xlsx, ".csv": _write_csv, ".jsonl": _write_jsonl, ".jsonl.gz": _write_packed}
    if not (write := writers.get(suffix_of(path))):
        raise UserError(f"Cannot tell which format to give {path}. End its name in {', '.join(TABLE_SUFFIXES)}.")
    written = Written()

    def values() -> Iterator[Sequence[Any]]:
        for row in rows:
            written.rows += 1
            yield [row.get(name) for name in columns] if isinstance(row, Mapping) else row

    with replacing(path) as draft:
        write(draft, columns, values(), written)
    written.past_one_sheet = write in (_write_xlsx, _write_csv) and written.rows >= MAX_SHEET_ROWS
    return written


def suffix_of(path: Path) -> str:
    """In lower case, and with what ``.gz`` packs."""
    return "".join(path.suffixes[-2:] if path.suffix.lower() == ".gz" else path.suffix).lower()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft to write, which takes the place of ``path`` only if all goes well."""
    draft = path.parent / f".{os.getpid()}-{uuid.uuid4().hex[:8]}.part"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror or error}.") from error


def _write_packed(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], _: Written) -> None:
    # With no name and no time in its head, the same rows give the same bytes.
    with path.open("wb") as file, gzip.GzipFile("", "wb", 6, file, mtime=0) as stream:
        stream.writelines(_json_lines(columns, rows))


def _write_jsonl(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], _: Written) -> None:
    with path.open("wb") as stream:
        stream.writelines(_json_lines(columns, rows))


def _json_lines(columns: Sequence[str], rows: Iterable[Sequence[Any]]) -> Iterator[bytes]:
    # A lone surrogate comes out as \udXXX, which is JSON's own way to write it.
    for row in rows:
        yield f"{_as_json(dict(zip(columns, map(_finite, row), strict=True)))}\n".encode(errors="backslashreplace")


def _write_csv(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], written: Written) -> None:
    def cell(value: Any) -> Any:
        value = _cell_value(value, written)
        return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value

    # Excel reads a file with no byte order mark in the system's code page. All text is quoted because, where
    # Excel's separator is ";", a formula could otherwise start in the middle of a cell.
    with path.open("w", encoding="utf-8-sig", newline="") as stream:
        writer = csv.writer(stream, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(map(cell, columns))
        writer.writerows(map(cell, row) for row in rows)


def _write_xlsx(path: Path, columns: Sequence[str], rows: Iterable[Sequence[Any]], written: Written) -> None:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Font
    from openpyxl.utils import get_column_letter

    book = Workbook(write_only=True)

    def cell(sheet: Any, value: Any) -> Any:
        value = _cell_value(value, written)
        if not isinstance(value, str):
            return value
        text = WriteOnlyCell(sheet, _EXCEL_ESCAPE.sub("_x005F_", value))
        text.data_type = "s"  # openpyxl takes "=…" for a formula and "#N/A" for an error
        return text

    def new_sheet() -> Any:
        sheet = book.create_sheet(f"Sheet{len(book.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        header = [cell(sheet, name) for name in columns]
        for number, heading in enumerate(header, 1):
            heading.font = Font(bold=True)
            sheet.column_dimensions[get_column_letter(number)].width = _COLUMN_WIDTHS.get(heading.value, _DEFAULT_WIDTH)
        sheet.append(header)
        return sheet

    sheet = new_sheet()
    try:
        for number, row in enumerate(rows):
            if number and number % (MAX_SHEET_ROWS - 1) == 0:
                sheet = new_sheet()
            sheet.append([cell(sheet, value) for value in row])
    finally:
        book.save(path)  # also after an error: it is what removes openpyxl's temporary files


def _cell_value(value: Any, written: Written) -> Any:
    if isinstance(value, datetime):
        return (value.astimezone(UTC) if value.tzinfo else value).replace(tzinfo=None, microsecond=0)
    if value is None or isinstance(value, int | float | date):
        return _finite(value)
    text = _as_json(value) if isinstance(value, list | tuple | dict) else str(value)
    text = _OTHER_LINE_ENDS.sub("\n", _UNWRITABLE.sub("", text))
    units = text.encode("utf-16-le")
    if len(units) // 2 < MAX_CELL_UNITS:  # one is left for csv's apostrophe
        return text
    written.cut_cells += 1
    mark = _CUT_MARK.format(len(text))
    return units[: 2 * (MAX_CELL_UNITS - 1 - len(mark))].decode("utf-16-le", "ignore") + mark


def _finite(value: Any) -> Any:
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=_json_text)


def _json_text(value: object) -> str:
    return value.isoformat(timespec="seconds") if isinstance(value, datetime) else str(value)
