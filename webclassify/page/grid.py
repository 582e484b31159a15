"""The columns of a table whose cells are merged."""

from collections.abc import Mapping

_WIDEST, _TALLEST = 100, 1000


class Grid:
    """Give it a table's rows and cells in order."""

    def __init__(self) -> None:
        self.has_spans = False
        self._row = self._column = 0
        self._taken_until: dict[int, int] = {}  # the last row of a cell from above, by column

    def next_row(self) -> None:
        self._row, self._column = self._row + 1, 0

    def place(self, attributes: Mapping[str, str | None]) -> int:
        """The column in which the row's next cell begins, from 0."""
        column = self._column
        while self._taken_until.get(column, 0) >= self._row:
            column += 1
        self._column = column + 1
        if "colspan" in attributes or "rowspan" in attributes:
            width, height = _span(attributes.get("colspan"), _WIDEST), _span(attributes.get("rowspan"), _TALLEST)
            self.has_spans |= width * height > 1
            self._column = column + width
            if height > 1 and column < _WIDEST:
                self._taken_until.update(dict.fromkeys(range(column, column + width), self._row + height - 1))
        return column


def _span(value: str | None, most: int) -> int:
    digits = (value or "").strip()[:5]
    return max(1, min(int(digits), most)) if digits.isdecimal() else 1
