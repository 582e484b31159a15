"""Results are JSON lines for a program, and tables for a person."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import datetime, tzinfo
from typing import Any, TypeVar

import typer

from webclassify.errors import UserError
from webclassify.translation import heading, in_the_locale

T = TypeVar("T")


def for_a_person() -> bool:
    return sys.stdout.isatty()


def print_json(row: Mapping[str, Any]) -> None:
    print(json.dumps(row, ensure_ascii=False, default=str))


def print_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], *, are_names: bool = False) -> None:
    """Print whole rows as JSON lines or, on a terminal, their ``columns`` as a table.

    Its headings follow the locale, unless they ``are_names`` that a user or a site gave.
    """
    if not for_a_person():
        for row in rows:
            print_json(row)
        return
    from rich.console import Console
    from rich.table import Column, Table
    from rich.text import Text

    headings = columns if are_names else map(heading, columns)
    table = Table(*(Column(Text(as_plain_text(one)), overflow="fold") for one in headings), box=None)
    for row in rows:
        table.add_row(*(Text(as_plain_text(row.get(name))) for name in columns))
    if table.row_count:
        Console().print(table)
    else:
        tell("There are none.")


def tell(*remarks: str) -> None:
    """Say something beside the results, where it does not reach a file or a pipe."""
    for remark in remarks:
        print(as_plain_text(in_the_locale(remark)), file=sys.stderr)


def say(sentence: str) -> None:
    """Print a result that is put in words."""
    print(as_plain_text(in_the_locale(sentence)))


def track(steps: Iterable[T], description: str, /) -> Iterable[T]:
    """Show a progress bar, on a terminal only."""
    if not sys.stderr.isatty():
        return steps
    from rich import progress as bars
    from rich.console import Console

    # A description may hold a file's name, which is no markup. The clock shows life where the end is not known.
    columns = bars.TextColumn("{task.description}", markup=False), *bars.Progress.get_default_columns()[1:3]
    columns += bars.TimeElapsedColumn(), bars.TimeRemainingColumn()

    def tracked() -> Iterable[T]:
        # Results may be printed meanwhile, and must still reach a file or pipe.
        with bars.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as progress:
            yield from progress.track(steps, description=as_plain_text(in_the_locale(description)))

    return tracked()


@contextmanager
def skipping() -> Iterator[Callable[[UserError], None]]:
    """Give it each file's error, which is told at once, and fails the command only after the others are done."""
    errors = []

    def skipped(error: UserError) -> None:
        errors.append(error)
        tell(f"Error: {error}")

    yield skipped
    if errors:
        raise typer.Exit(1)


def excerpt(text: str, longest: int = 40) -> str:
    line = " ".join(text.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def shown(moment: datetime | None, zone: tzinfo | None = None) -> str | None:
    return moment.astimezone(zone).isoformat(" ", "seconds") if moment else None


def as_plain_text(value: object) -> str:
    """A value as a terminal may show it: crawled text must not carry escape sequences there."""
    return "".join(character for character in _in_words(value) if character.isprintable() or character.isspace())


def _in_words(value: object) -> str:
    match value:
        case None:
            return ""
        case bool():
            return heading("yes" if value else "no")
        case float():
            return f"{value:z.3f}"
        case Mapping():
            return "\n".join(f"{name}: {_in_words(inner)}" for name, inner in value.items())
        case list() | tuple():
            return ", ".join(map(_in_words, value))
    return str(value)
