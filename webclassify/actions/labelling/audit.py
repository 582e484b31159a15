"""Auditing a crawl: a person marks a random sample of its rows, and the marks give its precision."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from webclassify.errors import UserError
from webclassify.files import read_table
from webclassify.files.writing import write_table
from webclassify.store.database import Database
from webclassify.store.labels import PageChoice, sample_pages
from webclassify.text import fold

_RIGHT = {"y", "yes", "1", "1.0", "true", "t", "right", "ok", "对", "是", "正确", "√", "✓", "✔"}
_WRONG = {"n", "no", "0", "0.0", "false", "f", "wrong", "错", "否", "不对", "错误", "×", "✗", "✘"}


class Mark(NamedTuple):
    url: str
    label: str
    right: bool | None  # None: not marked
    correct_label: str


def draw_sample(database: Database, sheet: Path, size: int, seed: int | None = None, **choice: Any) -> int:
    """Write a sheet to mark, from the pages of a ``PageChoice``, and return its number of rows."""
    if sheet.exists():
        raise UserError(f"{sheet} exists, and may hold marks. Name a new file.")
    with database.read() as connection:
        pages = sample_pages(connection, PageChoice(**choice), size, seed)
    if not pages:
        raise UserError(f"No page in {database.location} meets all the conditions.")
    columns = ["right", "correct_label", "label", "title", "summary", "url"]
    return write_table(sheet, columns, (page._asdict() for page in pages)).rows


def read_marks(sheet: Path) -> list[Mark]:
    """A row with only a ``correct_label`` is wrong, unless that is the label it has."""
    marks = []
    for row in read_table(sheet, ("right", "url")):
        written, label, correct = fold(row["right"]), row.get("label", ""), row.get("correct_label", "")
        if written and written not in _RIGHT | _WRONG:
            raise UserError(f"{sheet}: {row['url']} is marked {row['right']!r}. Write y or n (or 对, 错, 1, 0).")
        right = written in _RIGHT if written else correct == label if correct else None
        marks.append(Mark(row["url"], label, right, correct))
    if all(mark.right is None for mark in marks):
        raise UserError(f"{sheet} has no marks. Write y or n in its column 'right'.")
    return marks


def estimate_precision(marks: Sequence[Mark]) -> list[dict[str, Any]]:
    """Return the estimate for all rows, then, if they have several labels, for each."""
    from scipy.stats import binomtest  # slow to import

    by_label = defaultdict(list)
    for mark in marks:
        by_label[mark.label or "(null)"].append(mark)
    groups = [("(all)", marks), *(sorted(by_label.items()) if len(by_label) > 1 else [])]
    estimates = []
    for label, group in groups:
        if given := [mark.right for mark in group if mark.right is not None]:
            low, high = map(float, binomtest(sum(given), len(given)).proportion_ci(method="wilson"))
            counts = {"label": label, "marked": len(given), "unmarked": len(group) - len(given), "right": sum(given)}
            shares = {"precision": sum(given) / len(given), "low": low, "high": high}
            estimates.append(counts | {name: round(share, 4) for name, share in shares.items()})
    return estimates
