"""Files of records with named columns: csv, tsv, xlsx and JSON lines."""

import json
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from webclassify.files.plain import UnreadableFileError, read_text
from webclassify.files.rows import WORKBOOK_SUFFIXES, read_sheets

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_MAX_ROWS_ABOVE_HEADER = 20


def is_table(path: Path) -> bool:
    return _format_suffix(path) in (".csv", ".tsv", ".xls", *WORKBOOK_SUFFIXES, *_JSON_SUFFIXES)


def read_table(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[dict[str, str]]:
    """Yield ``read_records`` with every value as text; a JSON null is empty."""
    for record in read_records(path, required, aliases):
        yield {name: "" if value is None else str(value) for name, value in record.items()}


def read_records(
    path: Path, required: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[dict[str, Any]]:
    """Yield each record under its column names, in lower case with ``_`` for a space.

    JSON values keep their types. The header is the first row that has every ``required`` name, so a title may
    stand above it. ``aliases`` maps other names of a column to its own.
    """
    read = _json_records if _format_suffix(path) in _JSON_SUFFIXES else _sheet_records
    return read(path, required, aliases or {})


def _format_suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix


def _column_names(written: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = [unicodedata.normalize("NFKC", name).strip().lower().replace(" ", "_") for name in written]
    for position, name in enumerate(names):
        if name in aliases and aliases[name] not in names:
            names[position] = aliases[name]
    return names


def _missing_column(
    where: str, required: Sequence[str], names: Sequence[str], aliases: Mapping[str, str]
) -> UnreadableFileError:
    missing = " or ".join(repr(name) for name in required if name not in names)
    in_chinese = {name: other for other, name in reversed(list(aliases.items())) if not other.isascii()}
    headings = "、".join(f"“{in_chinese.get(name, name)}”" for name in required if name not in names)
    found = ", ".join(repr(name[:20]) for name in names[:10]) or "nothing"
    return UnreadableFileError(
        f"{where} has no column {missing}. It needs {', '.join(required)}; it has {found}.",
        chinese=f"表格缺少这些列：{headings}。请在第一行写上列名。",
    )


def _json_records(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    for where, value in _json_values(path):
        if not isinstance(value, dict):
            raise UnreadableFileError(f"{where} is not a JSON object.")
        names = _column_names(list(value), aliases)
        if not set(required) <= set(names):
            raise _missing_column(where, required, names, aliases)
        yield dict(zip(names, value.values(), strict=True))


def _json_values(path: Path) -> Iterator[tuple[str, Any]]:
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
                yield from ((f"{path}, item {number},", item) for number, item in enumerate(value, 1))
            else:
                yield where, value
        line += text.count("\n", position, end)
        position = end


def _sheet_records(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[dict[str, Any]]:
    headers: list[list[str]] = []
    for sheet in read_sheets(path):
        for _, header in islice(sheet, _MAX_ROWS_ABOVE_HEADER + 1):
            names = _column_names(header, aliases)
            headers.append(names)
            if set(required) <= set(names):
                break
        else:
            continue
        if repeated := [name for name in required if names.count(name) > 1]:
            raise UnreadableFileError(f"{path} has more than one column {repeated[0]!r}. Rename all but one.")
        for line, cells in sheet:
            if any(cells[len(names) :]) and path.suffix.lower() not in WORKBOOK_SUFFIXES:
                raise UnreadableFileError(
                    f"{path}, line {line}, has {len(cells)} cells under {len(names)} column names. "
                    "Put quotes around a cell that holds the separator."
                )
            if cells != header:  # files joined end to end repeat it
                padded = cells + [""] * (len(names) - len(cells))
                yield {name: cell for name, cell in zip(names, padded, strict=False) if name}
    closest = max(headers, key=lambda names: len(set(required) & set(names)), default=[])
    if not set(required) <= set(closest):
        raise _missing_column(str(path), required, closest, aliases)
