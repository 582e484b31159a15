"""Options that several commands share. Those that go together are a ``TypedDict``: see ``grouped``."""

import inspect
from collections.abc import Callable
from functools import partial, wraps
from pathlib import Path
from typing import Annotated, Any, TypedDict, is_typeddict

import typer

Database = Annotated[
    str | None,
    typer.Option("--db", help="SQLAlchemy URL. Default: WEBCLASSIFY_DB, else sqlite:///webclassify.db."),
]
NewLabel = Annotated[
    bool, typer.Option("--new-label", help="Accept a label that neither the page's model nor any stored page has.")
]
Corpus = Annotated[Path, typer.Argument(help="A folder a label, or jsonl, csv or xlsx with label, text, title.")]
Excerpts = Annotated[
    bool, typer.Option("--excerpts", help="Let the model hold each training text's opening words, for explanations.")
]
_filter = partial(typer.Option, rich_help_panel="Filters")
_fact = partial(typer.Option, rich_help_panel="Filters on facts")


class FactConditions(TypedDict, total=False):
    kind: Annotated[str, _fact(help="policy, tender, award, correction or other.")]
    issuer: Annotated[str, _fact(metavar="NAME", help="Issued by a body with this in its name.")]
    purchaser: Annotated[str, _fact(metavar="NAME", help="The same for the purchaser.")]
    winner: Annotated[str, _fact(metavar="NAME", help="The same for the winner.")]
    budget_over: Annotated[str, _fact(metavar="YUAN", help="A budget of at least this: 500000 or 50万.")]
    budget_under: Annotated[str, _fact(metavar="YUAN", help="A budget of at most this.")]
    deadline_after: Annotated[str, _fact(metavar="DATE", help="Due on or after this day, or 'today'.")]
    deadline_before: Annotated[str, _fact(metavar="DATE", help="Due on or before this day.")]


class PageFilters(FactConditions, total=False):
    label: Annotated[str, _filter(help="Pages with this label.")]
    unlabelled: Annotated[bool, _filter("--unlabelled", help="Pages with no label.")]
    site: Annotated[str, _filter(help="Pages of this host or its subdomains.")]
    crawl: Annotated[str, _filter(help="Pages that this crawl kept.")]
    since: Annotated[str, _filter(metavar="DATE", help="Published on or after this day.")]
    until: Annotated[str, _filter(metavar="DATE", help="Published on or before this day.")]
    originals: Annotated[bool, _filter("--originals", help="One page of each group of duplicates.")]
    min_score: Annotated[str, _filter(metavar="SHARE", help="Labelled at least this surely, from 0 to 1.")]
    language: Annotated[str, _filter(metavar="CODE", help="In this language, such as zh.")]
    min_length: Annotated[str, _filter(metavar="N", help="With at least so many characters.")]
    since_run: Annotated[str, _filter(metavar="RUN", help="First seen after this run.")]
    subject: Annotated[str, _filter(metavar="NAME", help="Pages on this subject.")]


class SubjectParts(TypedDict, total=False):
    words: Annotated[str, typer.Option(help='A comma or OR means or, a space and, a minus not: "器械, 耗材 -物业".')]
    labels: Annotated[str, typer.Option(help="One of these labels, separated by commas.")]
    example: Annotated[list[str], typer.Option(help="A stored page's URL, a file, a folder or a text. Repeat it.")]


class Timing(TypedDict, total=False):
    every: Annotated[str, typer.Option(help="An interval: 30m, 2h, 1d, 1w.")]
    cron: Annotated[str, typer.Option(help="A cron expression, such as '0 8 * * 1-5'. Sunday is 0 or 7.")]
    timezone: Annotated[str, typer.Option(help="Such as Asia/Shanghai. Default: this machine's.")]


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Make an option of each key of the command's ``TypedDict`` parameters. They get the options that were given."""
    own = inspect.signature(command).parameters
    groups = {name: one.annotation.__annotations__ for name, one in own.items() if is_typeddict(one.annotation)}

    @wraps(command)
    def run(**values: Any) -> None:
        given = {name: {key: got for key in groups[name] if (got := values.pop(key)) is not None} for name in groups}
        command(**values, **given)

    shown = [
        inspect.Parameter(key, one.KEYWORD_ONLY, annotation=annotation, default=None if name in groups else one.default)
        for name, one in own.items()
        for key, annotation in groups.get(name, {name: one.annotation}).items()
    ]
    run.__signature__ = inspect.Signature(shown)  # type: ignore[attr-defined]
    run.__annotations__ = {one.name: one.annotation for one in shown}
    return run
