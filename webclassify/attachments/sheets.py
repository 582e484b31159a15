"""The text of xlsx and xls workbooks: a line for each row, with tabs between its cells.

calamine gives the values. It does not give the cells' number formats, which are read beside it.
"""

import io
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError
from webclassify.attachments.number_formats import BUILT_IN, shown
from webclassify.attachments.zipped_xml import Package

Formats = dict[tuple[int, int], str]  # by row and column, from 0


def read_xlsx(file: IO[bytes]) -> Iterator[str]:
    package = Package(file)
    return _read(file, lambda sheet: _xlsx_formats(package, sheet))


def read_xls(file: IO[bytes]) -> Iterator[str]:
    import xlrd

    book = None
    try:
        options = {"formatting_info": True, "on_demand": True, "ragged_rows": True, "ignore_workbook_corruption": True}
        book = xlrd.open_workbook(file_contents=file.read(), logfile=io.StringIO(), **options)
    except Exception as error:
        if "encrypted" in str(error):
            raise UnreadError(limits.ENCRYPTED) from error
    return _read(file, lambda sheet: _xls_formats(book, sheet))


def _read(file: IO[bytes], formats_of: Callable[[str], Formats]) -> Iterator[str]:
    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
    except PasswordError as error:
        raise UnreadError(limits.ENCRYPTED) from error
    for entry in book.sheets_metadata:
        if entry.visible != SheetVisibleEnum.Visible:
            continue
        try:
            sheet = book.get_sheet_by_name(entry.name)
            rows = sheet.to_python()
        except CalamineError as error:
            too_wide = "limit exceeded" in str(error)
            raise UnreadError("limit: a sheet spans too many cells" if too_wide else limits.DAMAGED) from error
        formats: Formats = {}
        with suppress(Exception):  # the values are right without them
            formats = formats_of(entry.name)
        top, left = sheet.start or (0, 0)
        yield "\n".join(
            "\t".join(_text(value, formats.get((y, x), "")) for x, value in enumerate(row, left))
            for y, row in enumerate(rows, top)
        )


def _text(value: object, code: str) -> str:
    is_number = isinstance(value, float | int) and not isinstance(value, bool)
    return shown(value, code) if is_number else " ".join(str(value).split())  # type: ignore[arg-type]


def _xlsx_formats(package: Package, sheet: str) -> Formats:
    from openpyxl.utils.cell import coordinate_to_tuple

    name = package.main_part("xl/workbook.xml")
    related = package.related(name)
    styles = package.xml(related.get("styles", "xl/styles.xml"))
    known = BUILT_IN | {int(own.get("numFmtId")): own.get("formatCode") for own in styles.iterfind("numFmts/numFmt")}
    codes = {
        str(index): known.get(int(xf.get("numFmtId", 0))) for index, xf in enumerate(styles.iterfind("cellXfs/xf"))
    }
    if not any(codes.values()):
        return {}
    relation = next(entry.get("id") for entry in package.xml(name).iter("sheet") if entry.get("name") == sheet)
    formats, y = {}, 0
    for row in package.stream(related[relation], "row"):
        y, x = int(row.get("r", y + 1)), 0
        for cell in row:
            x = coordinate_to_tuple(cell.get("r"))[1] if cell.get("r") else x + 1
            if len(cell) and (code := codes.get(cell.get("s", "0"))):
                formats[y - 1, x - 1] = code
    return formats


def _xls_formats(book: Any, name: str) -> Formats:
    codes = [BUILT_IN.get(xf.format_key) or book.format_map[xf.format_key].format_str or "" for xf in book.xf_list]
    rows = enumerate(book.sheet_by_name(name).get_rows())
    return {(y, x): codes[cell.xf_index] for y, row in rows for x, cell in enumerate(row) if type(cell.value) is float}
