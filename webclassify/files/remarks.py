"""Saying what a reader left out of a file, and where."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

_MOST_NAMED = 20

Tell = Callable[[str], None]


class Place(NamedTuple):
    """A file, or a sheet of it. Rows are counted as a spreadsheet shows them."""

    path: Path
    sheet: str = ""

    def rows(self, numbers: Sequence[int] = ()) -> str:
        place = f"{self.path}, sheet {self.sheet!r}" if self.sheet else str(self.path)
        if not numbers:
            return place
        named = ", ".join(map(str, numbers[:_MOST_NAMED]))
        if len(numbers) > _MOST_NAMED:
            return f"{place}, rows {named} and {len(numbers) - _MOST_NAMED:,} more"
        return f"{place}, rows {named}" if len(numbers) > 1 else f"{place}, row {named}"

    def remark(self, text: str, numbers: Sequence[int] = ()) -> str:
        return f"{self.rows(numbers)}: {text}."


def log_remark(remark: str) -> None:
    """Where no log is set up, as in a command, it goes to standard error."""
    logging.getLogger("webclassify").warning("%s", remark)
