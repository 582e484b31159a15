"""A digest as a spreadsheet."""

from dataclasses import asdict
from datetime import date, datetime
from itertools import count
from pathlib import Path
from typing import Any

from webclassify.actions.running.delivery.report import Entry, Report, Trouble
from webclassify.actions.running.delivery.wording import Wording
from webclassify.facts import NAMES
from webclassify.files.writing import write_table

_CHINESE = {
    **{"kind": "动态", "title": "标题", "source": "来源", "published_at": "发布时间", "label": "类别", "url": "网址"},
    **{
        "summary": "摘要",
        "seen_at": "发现时间",
        "timezone": "时区",
        "section": "类型",
        "changes": "变动",
        "also": "另见",
    },
}


def write_sheet(report: Report, target: Path, moment: datetime) -> None:
    """A new file each time, named as ``target`` with the time added: the last may not have been read yet."""
    stem = f"{target.stem}-{moment:%Y%m%d-%H%M%S}"
    paths = (target.with_stem(f"{stem}-{number}" if number > 1 else stem) for number in count(1))
    say, names = Wording(report), [*_CHINESE, *NAMES]
    rows = [_trouble(say, trouble) for trouble in report.troubles]
    rows += [_entry(say, entry) for entry in report.for_a_reader().entries]
    if report.health:  # without a title or a URL, so that it is not taken for an entry
        rows.append({"kind": say.word("troubles") if say.is_chinese else "health", "summary": say.health()})
    chinese = {name: say.fact_name(name) for name in NAMES} | _CHINESE | {"deadline": "截止时间（北京时间）"}
    headings = [chinese[name] for name in names] if say.is_chinese else names
    write_table(next(path for path in paths if not path.exists()), headings, ([*map(row.get, names)] for row in rows))


def _entry(say: Wording, entry: Entry) -> dict[str, Any]:
    seen_at, deadline = entry.seen_at.astimezone(say.report.zone), entry.facts.get("deadline")
    due = deadline and (datetime if "T" in deadline else date).fromisoformat(deadline)  # as stated, in China's time
    return (
        entry.facts
        | asdict(entry)
        | {
            "kind": say.mark(entry) if say.is_chinese else entry.kind,
            "section": say.word(entry.section) if say.is_chinese else entry.section,
            "summary": entry.sentence or entry.summary,
            "seen_at": seen_at.replace(tzinfo=None),
            "timezone": str(say.report.zone or f"UTC{seen_at:%z}"),
            "deadline": due,
            "changes": "\n".join(say.changes(entry)),
            "also": "\n".join(" ".join(repost) for repost in entry.also),
        }
    )


def _trouble(say: Wording, trouble: Trouble) -> dict[str, Any]:
    kind, where = "recovered" if trouble.has_ended else "broken", {"source": trouble.source, "url": trouble.url}
    if say.is_chinese:
        return where | {"kind": say.mark(trouble), "title": say.note(trouble)}
    return where | {"kind": kind, "title": trouble.status, "summary": trouble.problem}
