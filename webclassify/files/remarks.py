"""Saying what a reader left out of a file, and where."""

import logging
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

_MOST_NAMED = 20


class Remark(NamedTuple):
    text: str
    chinese: str


Tell = Callable[[Remark], None]


class Place(NamedTuple):
    """A file, or a sheet of it. Rows are counted as a spreadsheet shows them."""

    path: Path
    sheet: str = ""

    def rows(self, numbers: Sequence[int] = ()) -> str:
        sheet = f", sheet {self.sheet!r}" if self.sheet else ""
        unit = ("row" if self.sheet else "line") + "s" * (len(numbers) > 1)
        more = f" and {len(numbers) - _MOST_NAMED:,} more" if len(numbers) > _MOST_NAMED else ""
        return f"{self.path}{sheet}" + (
            f", {unit} {', '.join(map(str, numbers[:_MOST_NAMED]))}{more}" if numbers else ""
        )

    def rows_in_chinese(self, numbers: Sequence[int] = ()) -> str:
        sheet = f"工作表“{self.sheet}”" if self.sheet else "" if numbers else "文件"
        more = f"等 {len(numbers):,} 行" if len(numbers) > _MOST_NAMED else ""
        return sheet + (f"第 {'、'.join(map(str, numbers[:_MOST_NAMED]))} 行{more}" if numbers else "")

    def remark(self, text: str, chinese: str, numbers: Sequence[int] = ()) -> Remark:
        return Remark(f"{self.rows(numbers)}: {text}.", f"{self.rows_in_chinese(numbers)}：{chinese}。")

    def skipped(self, why: str, chinese: str, numbers: Sequence[int] = ()) -> Remark:
        return self.remark(f"skipped, {why}", f"{chinese}，已跳过", numbers)


def log_remark(remark: Remark) -> None:
    """Where no log is set up, as in a command, it goes to standard error."""
    logging.getLogger("webclassify").warning("%s", remark.text)
