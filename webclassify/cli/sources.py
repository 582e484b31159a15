"""``webclassify source``: the columns that are watched."""

import sys
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows
from webclassify.cli.timing import shown

if TYPE_CHECKING:
    from webclassify.entities import Source

app = typer.Typer(name="source", help="The columns that are watched, and their health.", no_args_is_help=True)

Name = Annotated[str | None, typer.Option(help="What digests call it.")]
Template = Annotated[str | None, typer.Option(help="A stored template's name, or a file. Default: detect the list.")]
Render = Annotated[bool | None, typer.Option(help="Fetch it with a browser.")]
Headers = Annotated[list[str] | None, typer.Option("--header", help="'Name: value'. May be repeated.")]
Cookies = Annotated[list[str] | None, typer.Option("--cookie", help="'a=1; b=2'")]
Proxy = Annotated[str | None, typer.Option(help="http://host:port")]
Task = Annotated[str | None, typer.Option(help="The name of a task to put them in.")]
_REFERENCE_HELP = "Its URL, name or id."


@app.command()
def add(
    urls: Annotated[list[str], typer.Argument(help="The URL of each column's first list page.")],
    name: Name = None,
    template: Template = None,
    render: Render = None,
    headers: Headers = None,
    cookies: Cookies = None,
    proxy: Proxy = None,
    task: Task = None,
    db: options.Database = None,
) -> None:
    """Add columns to watch.

    Example: webclassify source add https://example.com/tzgg/ --name 通知公告 --task 政策
    """
    from webclassify.entities import Source
    from webclassify.store.database import Database
    from webclassify.watch.sources import add_sources

    given = _given(name, template, render, headers, cookies, proxy)
    with Database.open(db) as database:
        _print(add_sources(database, [Source(url, **given) for url in urls], task))


@app.command()
def edit(
    source: Annotated[str, typer.Argument(help=_REFERENCE_HELP)],
    name: Name = None,
    template: Template = None,
    render: Render = None,
    headers: Headers = None,
    cookies: Cookies = None,
    proxy: Proxy = None,
    db: options.Database = None,
) -> None:
    """Replace the options that are given. An empty value clears one: --proxy ""

    Example: webclassify source edit 通知公告 --render
    """
    from webclassify.store.database import Database
    from webclassify.watch.sources import edit_source

    given = _given(name, template, render, headers, cookies, proxy)
    with Database.open(db, create=False) as database:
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
    from webclassify.store.database import Database
    from webclassify.watch.sources import list_sources

    with Database.open(db, create=False) as database:
        _print(source for source in list_sources(database, task) if source.is_broken or not broken)


@app.command()
def remove(sources: Annotated[list[str], typer.Argument(help=_REFERENCE_HELP)], db: options.Database = None) -> None:
    """Stop watching columns. What was collected from them stays.

    Example: webclassify source remove https://example.com/tzgg/
    """
    from webclassify.store.database import Database
    from webclassify.watch.sources import remove_sources

    with Database.open(db, create=False) as database:
        for source in remove_sources(database, sources):
            print(f"Removed {source.url}", file=sys.stderr)


@app.command("import")
def import_(file: Path, task: Task = None, db: options.Database = None) -> None:
    """Add or update sources from an xlsx or csv file with a column url (网址), and perhaps name (名称) and others.

    Example: webclassify source import 栏目.xlsx --task 政策
    """
    from webclassify.store.database import Database
    from webclassify.watch.sources import import_sources

    with Database.open(db) as database:
        done = import_sources(database, file, task)
    skipped = f" Rows skipped for having no URL: {done.without_url}." if done.without_url else ""
    print(f"Sources added: {done.added}. Known already: {done.known}.{skipped}", file=sys.stderr)


def _given(
    name: Name, template: Template, render: Render, headers: Headers, cookies: Cookies, proxy: Proxy
) -> dict[str, Any]:
    from webclassify.watch.sources import parse_cookies, parse_headers

    given: dict[str, Any] = {"name": name, "template": template, "render": render, "proxy": proxy}
    given |= {"headers": parse_headers(headers) if headers else None}
    given |= {"cookies": parse_cookies(cookies) if cookies else None}
    return {option: value for option, value in given.items() if value is not None}


def _print(sources: Iterable["Source"]) -> None:
    """Headers, cookies and the proxy may hold secrets, so only their presence is shown."""
    rows = (
        {name: getattr(source, name) for name in ("id", "name", "url", "status", "problem", "template", "render")}
        | {name: shown(getattr(source, name)) for name in ("checked_at", "last_success_at", "last_new_at")}
        | {"headers": list(source.headers), "cookies": list(source.cookies), "proxy": bool(source.proxy)}
        for source in sources
    )
    print_rows(rows, ["id", "name", "url", "status", "last_success_at", "last_new_at", "problem"])
