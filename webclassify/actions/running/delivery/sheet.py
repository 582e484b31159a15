"""A digest as a spreadsheet."""

from dataclasses import asdict
from datetime import datetime
from itertools import count
from pathlib import Path

from webclassify.actions.running.delivery.report import Report
from webclassify.files.writing import write_table

_COLUMNS = ("kind", "title", "source", "published_at", "label", "url", "summary", "seen_at")


def write_sheet(report: Report, target: Path, moment: datetime) -> None:
    """A new file each time, named as ``target`` with the time added: the last may not have been read yet."""
    stem = f"{target.stem}-{moment:%Y%m%d-%H%M%S}"
    paths = (target.with_stem(f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    broken = [
        {"kind": "recovered" if trouble.has_ended else "broken", "title": trouble.status, "summary": trouble.problem}
        | asdict(trouble)
        for trouble in report.troubles
    ]
    write_table(next(path for path in paths if not path.exists()), _COLUMNS, [*broken, *map(asdict, report.entries)])
