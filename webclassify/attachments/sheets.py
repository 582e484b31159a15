"""The text of xlsx and xls workbooks: a line for each row, with tabs between its cells."""

import io
from collections.abc import Iterator

from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

from webclassify.attachments import limits
from webclassify.attachments.limits import UnreadError


def read_workbook(data: bytes) -> Iterator[str]:
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    except PasswordError as error:
        raise UnreadError(limits.ENCRYPTED) from error
    for sheet in book.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            try:
                rows = book.get_sheet_by_name(sheet.name).to_python()
            except CalamineError as error:
                too_wide = "limit exceeded" in str(error)
                raise UnreadError("limit: a sheet spans too many cells" if too_wide else limits.DAMAGED) from error
            yield "\n".join("\t".join(map(_shown, row)) for row in rows)


def _shown(value: object) -> str:
    """Excel shows 15 digits, so 0.1 + 0.2 is 0.3 and a telephone number has no ".0"."""
    return f"{value:.15g}" if isinstance(value, float) else " ".join(str(value).split())
