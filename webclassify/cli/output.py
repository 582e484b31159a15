"""Results are JSON lines for a program, and tables for a person."""

import json
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def for_a_person() -> bool:
    return sys.stdout.isatty()


def print_json(row: Mapping[str, Any]) -> None:
    print(json.dumps(row, ensure_ascii=False, default=str))


def print_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str]) -> None:
    """Print whole rows as JSON lines or, on a terminal, their ``columns`` as a table."""
    if not for_a_person():
        for row in rows:
            print_json(row)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(Text(name), overflow="fold") for name in columns), box=None)
    for row in rows:
        table.add_row(*(Text(as_plain_text(row.get(name))) for name in columns))
    Console().print(table)


def as_plain_text(value: object) -> str:
    """A value as a terminal may show it: crawled text must not carry escape sequences there."""
    return "".join(character for character in _in_words(value) if character.isprintable() or character.isspace())


def _in_words(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return "yes" if value else "no"
        case float():
            return f"{value:z.3f}"
        case Mapping():
            return "\n".join(f"{name}: {_in_words(inner)}" for name, inner in value.items())
        case list() | tuple():
            return ", ".join(map(_in_words, value))
    return str(value)
