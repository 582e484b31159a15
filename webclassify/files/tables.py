"""Files of records with named columns: csv, tsv, workbooks and JSON lines."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from webclassify.files.headings import column_names, meaning_of
from webclassify.files.plain import UnreadableFileError, read_text
from webclassify.files.remarks import Place, Tell, log_remark
from webclassify.files.rows import WORKBOOK_SUFFIXES, read_sheets, refuse_overlong

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
MAX_ROWS_ABOVE_HEADER = 20


class Record(NamedTuple):
    values: dict[str, Any]
    place: Place
    row: int


def is_json(path: Path) -> bool:
    return _format_suffix(path) in _JSON_SUFFIXES


def is_table(path: Path) -> bool:
    return _format_suffix(path) in (".csv", ".tsv", *WORKBOOK_SUFFIXES, *_JSON_SUFFIXES)


def read_table(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[dict[str, str]]:
    """Yield ``read_records`` with every value as text; a JSON null is empty."""
    for record in read_records(path, required, aliases):
        yield {name: "" if value is None else str(value) for name, value in record.values.items()}


def read_records(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None, tell: Tell = log_remark
) -> Iterator[Record]:
    """Yield each record under its column names, in lower case with ``_`` for a space.

    JSON values keep their types. The header is the first row that has every ``required`` name, so a title may
    stand above it. ``aliases`` maps other names of a column to its own, the likeliest first.
    """
    if is_json(path):
        return _json_records(path, required, aliases or {})
    return _sheet_records(path, required, aliases or {}, tell)


def _format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _missing_column(
    where: str, required: Sequence[str], written: Sequence[str], aliases: Mapping[str, str]
) -> UnreadableFileError:
    found = ", ".join(repr(heading[:20]) for heading in written[:10]) or "nothing"
    return UnreadableFileError(f"{where} has no column {_lacking(required, written, aliases)}; it has {found}.")


def _lacking(required: Sequence[str], written: Sequence[str], aliases: Mapping[str, str]) -> str:
    """The columns that these headings lack, each with its Chinese name."""
    in_chinese = {name: other for other, name in reversed(list(aliases.items())) if not other.isascii()}
    present = column_names(written, aliases)
    lacking = [name for name in required if name not in present]
    return ", ".join(f"{name!r} ({in_chinese[name]})" if name in in_chinese else repr(name) for name in lacking)


def _json_records(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[Record]:
    headers: dict[tuple[str, ...], list[str]] = {}
    for where, line, value in _json_values(path):
        if not isinstance(value, dict):
            raise UnreadableFileError(f"{where} is not a JSON object.")
        names = headers.get(keys := tuple(value)) or headers.setdefault(keys, column_names(keys, aliases))
        if not set(required) <= set(names):
            raise _missing_column(where, required, keys, aliases)
        yield Record(dict(zip(names, value.values(), strict=True)), Place(path), line)


def _json_values(path: Path) -> Iterator[tuple[str, int, Any]]:
    """Yield the values that follow one another in the file, and the items of those that are arrays."""
    text, decoder = read_text(path), json.JSONDecoder(strict=False)
    position, line = 0, 1
    while position < len(text):
        if text[position].isspace():
            end = position + 1
        else:
            where = f"{path}, line {line},"
            try:
                value, end = decoder.raw_decode(text, position)
            except (ValueError, RecursionError) as error:
                raise UnreadableFileError(f"{where} is not valid JSON: {getattr(error, 'msg', error)}.") from error
            if isinstance(value, list):
                yield from ((f"{path}, item {number},", line, item) for number, item in enumerate(value, 1))
            else:
                yield where, line, value
        line += text.count("\n", position, end)
        position = end


def _sheet_records(path: Path, required: Sequence[str], aliases: Mapping[str, str], tell: Tell) -> Iterator[Record]:
    headers: list[list[str]] = []
    unread: list[Place] = []
    for place, rows, _ in read_sheets(path, tell):
        below = iter(rows)
        for header in islice(below, MAX_ROWS_ABOVE_HEADER + 1):
            headers.append(header.cells)
            names = column_names(header.cells, aliases)
            if set(required) <= set(names):
                break
        else:
            unread += [place] * bool(rows)
            continue
        if repeated := [name for name in required if names.count(name) > 1]:
            raise UnreadableFileError(f"{place.rows()} has more than one column {repeated[0]!r}. Rename all but one.")
        for written, name in zip(header.cells, names, strict=True):
            if (meaning := meaning_of(name, aliases)) and name != meaning[0] and meaning[0] in required:
                chosen = header.cells[names.index(meaning[0])]
                tell(place.remark(f"the {meaning[0]} is taken from {chosen!r}, not {written!r}"))
        for row in below:
            refuse_overlong(place, row, len(names))
            if row.cells != header.cells:  # files joined end to end repeat it
                padded = row.cells + [""] * (len(names) - len(row.cells))
                yield Record({name: cell for name, cell in zip(names, padded, strict=False) if name}, place, row.number)
    if not headers:
        raise UnreadableFileError(f"{path} is empty.")
    closest = max(headers, key=lambda written: len(set(required) & set(column_names(written, aliases))))
    if _lacking(required, closest, aliases):
        raise _missing_column(str(path), required, closest, aliases)
    for place in unread:
        tell(place.remark(f"skipped, as it has no columns {_lacking(required, (), aliases)}"))
