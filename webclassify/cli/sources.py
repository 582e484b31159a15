"""``webclassify source``: the columns that are watched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, shown, tell
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.entities import Source

app = typer.Typer(name="source", help="The columns that are watched, and their health.", no_args_is_help=True)

Task = Annotated[str | None, typer.Option(help="The name of a task to put them in.")]
_REFERENCE_HELP = "Its URL, name or id."


class SourceOptions(TypedDict, total=False):
    name: Annotated[str, typer.Option(help="What digests call it.")]
    template: Annotated[str, typer.Option(help="A stored template's name, or a file. Default: detect the list.")]
    render: Annotated[bool, typer.Option(help="Fetch it with a browser.")]
    headers: Annotated[list[str], typer.Option("--header", help="'Name: value'. May be repeated.")]
    cookies: Annotated[list[str], typer.Option("--cookie", help="'a=1; b=2'")]
    proxy: Annotated[str, typer.Option(help="http://host:port")]


@app.command()
@options.grouped
def add(
    urls: Annotated[list[str], typer.Argument(help="The URL of each column's first list page.")],
    typed: SourceOptions,
    task: Task = None,
    db: options.Database = None,
) -> None:
    """Add columns to watch.

    Example: webclassify source add https://example.com/tzgg/ --name 通知公告 --task 政策
    """
    from webclassify.entities import Source
    from webclassify.watch.sources import add_sources

    given = _parsed(typed)
    with open_database(db, create=True) as database:
        _print(add_sources(database, [Source(url, **given) for url in urls], task))


@app.command()
@options.grouped
def edit(
    source: Annotated[str, typer.Argument(help=_REFERENCE_HELP)],
    typed: SourceOptions,
    db: options.Database = None,
) -> None:
    """Replace the options that are given. An empty value clears one: --proxy ""

    Example: webclassify source edit 通知公告 --render
    """
    from webclassify.watch.sources import edit_source

    given = _parsed(typed)
    with open_database(db) as database:
        _print([edit_source(database, source, lambda before: replace(before, **given))])


@app.command("list")
def list_(
    task: Annotated[str | None, typer.Option(help="Only this task's.")] = None,
    broken: Annotated[bool, typer.Option("--broken", help="Only those that need attention.")] = False,
    db: options.Database = None,
) -> None:
    """List the sources with their health.

    Example: webclassify source list --broken
    """
    from webclassify.actions.running.board import watched_columns
    from webclassify.watch.sources import list_sources

    with open_database(db) as database:
        shown_ids = {one.source.id for one in watched_columns(database) if one.needs_attention or not broken}
        _print([source for source in list_sources(database, task) if source.id in shown_ids])


@app.command()
def pause(sources: Annotated[list[str], typer.Argument(help=_REFERENCE_HELP)], db: options.Database = None) -> None:
    """Leave columns out of their tasks' runs. Digests raise no alarm about them meanwhile.

    Example: webclassify source pause 通知公告
    """
    _set_paused(sources, db, is_paused=True)


@app.command()
def resume(sources: Annotated[list[str], typer.Argument(help=_REFERENCE_HELP)], db: options.Database = None) -> None:
    """Check paused columns again, from their tasks' next runs on.

    Example: webclassify source resume 通知公告
    """
    _set_paused(sources, db, is_paused=False)


@app.command()
def remove(sources: Annotated[list[str], typer.Argument(help=_REFERENCE_HELP)], db: options.Database = None) -> None:
    """Stop watching columns. What was collected from them stays.

    Example: webclassify source remove https://example.com/tzgg/
    """
    from webclassify.watch.sources import remove_sources

    with open_database(db) as database:
        for source in remove_sources(database, sources):
            tell(f"Removed {source.url}")


@app.command("import")
def import_(file: Path, task: Task = None, db: options.Database = None) -> None:
    """Add or update sources from a spreadsheet of addresses, perhaps with a column name (名称) and others.

    Example: webclassify source import 栏目.xlsx --task 政策
    """
    from webclassify.watch.sources import import_sources

    with open_database(db, create=True) as database:
        done = import_sources(database, file, task, tell)
    tell(f"Sources added: {done.added}. Known already: {done.known}.")


def _set_paused(references: Iterable[str], db: str | None, *, is_paused: bool) -> None:
    from webclassify.actions.running.column_tasks import set_paused, tasks_of
    from webclassify.watch.sources import find_sources

    with open_database(db) as database:
        changed = [set_paused(database, source, is_paused) for source in find_sources(database, references)]
        _print(changed)
        for name in sorted({task.name for one in changed for task in tasks_of(database, one) if task.paused}):
            tell(f"The whole task {name!r} is paused. To resume it: webclassify task resume {name}")


def _parsed(typed: Mapping[str, Any]) -> dict[str, Any]:
    from webclassify.crawling.network.credentials import parse_cookies, parse_headers

    parsers = {"headers": parse_headers, "cookies": parse_cookies}
    return {option: parsers[option](value) if option in parsers else value for option, value in typed.items()}


def _print(sources: Sequence["Source"]) -> None:
    """Headers, cookies and the proxy may hold secrets, so only their presence is shown."""
    rows = [
        {name: getattr(source, name) for name in ("id", "name", "url", "status", "problem", "template", "render")}
        | {name: shown(getattr(source, name)) for name in ("checked_at", "last_success_at", "last_new_at")}
        | {"headers": list(source.headers), "cookies": list(source.cookies), "proxy": bool(source.proxy)}
        | {"paused": source.paused, "missing": [one._asdict() for one in source.missing]}
        for source in sources
    ]
    print_rows(rows, ["id", "name", "url", "status", "paused", "last_success_at", "last_new_at", "problem"])
    for source in sources:
        for one in source.awaited:
            tell(f"{source.name or source.url}: could not fetch {one.name!r} from {one.url}: {one.cause}")
        if dead := len(source.missing) - len(source.awaited):
            tell(f"{source.name or source.url}: dead links in older notices: {dead}. The JSON output names them.")
