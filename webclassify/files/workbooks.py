"""The sheets of xlsx, xls, et and ods files.

calamine gives the values and the merged cells. It does not give hyperlinks or hidden rows, which are read beside it.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from pathlib import Path
from typing import Any

from webclassify.files.plain import MAX_BYTES, UnreadableFileError
from webclassify.files.remarks import Place
from webclassify.files.sheets import Row, Sheet

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_LINK_FORMULA = re.compile(r'=?\s*HYPERLINK\(\s*"([^"]+)"\s*[,;)]', re.IGNORECASE)


@dataclass
class _Extras:
    """By row and column, from 0."""

    links: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    hidden: set[int] = field(default_factory=set)


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLE))


def read_workbook(path: Path, data: bytes, *, with_links: bool) -> list[Sheet]:
    """Only ``with_links`` are hyperlinks and hidden rows told, which takes a second reading."""
    from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

    try:
        if data.startswith(_ZIP) and sum(m.file_size for m in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_BYTES:
            raise ValueError(f"it unpacks to more than {MAX_BYTES // 2**30} GiB")
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        extras = (_xlsx_extras if data.startswith(_ZIP) else _xls_extras)(data) if with_links else {}
        return [
            Sheet(
                Place(path, entry.name),
                list(_rows(book.get_sheet_by_name(entry.name), extras.get(entry.name, _Extras()))),
                entry.visible != SheetVisibleEnum.Visible,
            )
            for entry in book.sheets_metadata
            if entry.typ == SheetTypeEnum.WorkSheet
        ]
    except PasswordError:
        raise UnreadableFileError(f"{path} has a password. Save it without.") from None
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # the readers raise all sorts, and calamine's panic is no Exception
        raise UnreadableFileError(f"{path} is not a readable {path.suffix[1:]} workbook: {error}.") from error


def _rows(sheet: Any, extras: _Extras) -> Iterator[Row]:
    """A cell that is merged downwards counts for each row that has something of its own."""
    top, left = sheet.start or (0, 0)
    grid = {y: [""] * left + list(map(_text, row)) for y, row in enumerate(sheet.to_python(), top)}
    grid = {y: cells for y, cells in grid.items() if any(cells)}
    for (first, x), (last, _) in sheet.merged_cell_ranges or ():
        if first in grid and x < len(grid[first]):
            for y in range(first + 1, min(last, top + sheet.height) + 1):
                if y in grid:
                    grid[y][x] = grid[y][x] or grid[first][x]
    for y in sorted(grid.keys() | extras.links.keys()):
        yield Row(y + 1, grid.get(y, []), extras.links.get(y, {}), y in extras.hidden)


def _text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value).strip()


def _xlsx_extras(data: bytes) -> dict[str, _Extras]:
    from lxml import etree
    from openpyxl.packaging.relationship import get_dependents, get_rels_path
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.utils.cell import coordinate_to_tuple

    reader, sheets = ExcelReader(io.BytesIO(data), read_only=True), {}
    if "content.xml" in reader.valid_files:  # ods
        return {}
    reader.read_manifest()
    reader.read_workbook()
    for sheet, part in reader.parser.find_sheets():
        extras = sheets[sheet.name] = _Extras()
        targets = {}
        with suppress(KeyError):  # a sheet without relations
            targets = {one.Id: one.Target for one in get_dependents(reader.archive, get_rels_path(part.target))}
        y, tags = 0, ("{*}row", "{*}hyperlink")
        for _, element in etree.iterparse(reader.archive.open(part.target), tag=tags, resolve_entities=False):
            found = []
            if reference := element.get("ref"):
                target = next((targets.get(value) for name, value in element.items() if name.endswith("}id")), None)
                fragment = f"#{element.get('location')}" if element.get("location") else ""
                found = [(reference.partition(":")[0], target + fragment)] if target else []
            else:
                y = int(element.get("r", y + 1))
                extras.hidden |= {y - 1} if element.get("hidden") in ("1", "true") else set()
                formulas = ((f.getparent().get("r"), _LINK_FORMULA.match(f.text or "")) for f in element.iter("{*}f"))
                found = [(cell, link[1]) for cell, link in formulas if cell and link]
            for cell, address in found:
                row, column = coordinate_to_tuple(cell)
                extras.links[row - 1][column - 1] = address
            element.clear()
    return sheets


def _xls_extras(data: bytes) -> dict[str, _Extras]:
    import xlrd

    options = {"formatting_info": True, "ragged_rows": True, "ignore_workbook_corruption": True}
    sheets = {}
    for sheet in xlrd.open_workbook(file_contents=data, logfile=io.StringIO(), **options).sheets():
        extras = sheets[sheet.name] = _Extras(hidden={y for y, row in sheet.rowinfo_map.items() if row.hidden})
        for link in sheet.hyperlink_list:
            if link.type == "url":
                extras.links[link.frowx][link.fcolx] = link.url_or_path + (f"#{link.textmark}" if link.textmark else "")
    return sheets
