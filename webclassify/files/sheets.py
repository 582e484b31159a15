"""What a file of rows is read into, whatever its format."""

from collections.abc import Mapping
from typing import NamedTuple

from webclassify.files.remarks import Place


class Row(NamedTuple):
    number: int  # from 1, as a spreadsheet or an editor shows it
    cells: list[str]
    links: Mapping[int, str] = {}  # where its hyperlinks lead, by column from 0
    is_hidden: bool = False  # as by a filter


class Sheet(NamedTuple):
    place: Place
    rows: list[Row]
    is_hidden: bool = False
