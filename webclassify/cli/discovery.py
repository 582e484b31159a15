"""``webclassify column discover``, and the commands for the sites that it remembers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from webclassify.cli import options
from webclassify.cli.column import Render
from webclassify.cli.column import app as column
from webclassify.cli.output import for_a_person, print_rows, shown, skipping, tell
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.actions.running.home_pages import Found, Home
    from webclassify.entities import Task
    from webclassify.watch.discovery.model import Column, Survey

Urls = Annotated[
    list[str] | None, typer.Argument(help="Columns, or home pages for all that they offer.", metavar="URL...")
]
Homes = Annotated[list[str], typer.Argument(help="Home pages, or xlsx or csv sheets of them.", metavar="HOME...")]
Delay = Annotated[float | None, typer.Option(min=0, max=60, help="Seconds between requests. Default: 0.5.")]

_ROWS_SHOWN = 3
_DAILY = "0 8 * * *"


@column.command()
@options.grouped
def discover(
    homes: Homes,
    timing: options.Timing,
    words: Annotated[str, typer.Option(help="Tick the columns whose name or headlines have one of these.")] = "",
    task: Annotated[
        str | None, typer.Option(help="Watch the ticked ones in this task. A new one runs at 8:00.")
    ] = None,
    every_column: Annotated[bool, typer.Option("--all", help="Tick every column.")] = False,
    max_requests: Annotated[int, typer.Option(min=2, max=2000, help="For each site.")] = 80,
    delay: Delay = None,
    render: Render = False,
    db: options.Database = None,
) -> None:
    """Find the columns of sites from their home pages, and perhaps watch them.

    Example: webclassify column discover https://example.com/ sites.xlsx --words "招标 采购" --task 招标
    """
    from webclassify.actions.running import home_pages as action
    from webclassify.schedules import Schedule
    from webclassify.watch.discovery.choice import any_word, suited

    if timing and task is None:
        raise UserError("A schedule is that of a task. Name one with --task.")
    sites, adopting = action.with_options(read_homes(homes), words, render=render), None
    with ExitStack() as opened, skipping() as skipped:
        if task is not None:
            schedule = Schedule.parse(**({} if "every" in timing else {"cron": _DAILY}) | dict(timing))  # type: ignore[arg-type]
            database = opened.enter_context(open_database(db, create=True))
            adopting = database, action.task_for(database, task, schedule)
            if timing and str(adopting[1].schedule) != str(schedule):
                tell(f"The task {task} keeps its schedule. Change that with: webclassify task edit")
        tick = partial(suited, subject=any_word(sites[0].words))
        survey_sites(
            sites, tick, skipped, adopting=adopting, every_column=every_column, max_requests=max_requests, delay=delay
        )


def survey_sites(
    sites: Sequence["Home"],
    tick: Callable[[Sequence["Column"]], set[str]],
    skipped: Callable[[UserError], None],
    *,
    adopting: tuple[Any, "Task"] | None,
    every_column: bool,
    **how: Any,
) -> None:
    """Print each site's columns. With a database and a task, watch the ticked ones."""
    from webclassify.actions.running import home_pages as action

    for home, survey in action.survey_all(sites, **how):
        kept = adopting and action.remember(adopting[0], replace(home, task_id=adopting[1].id), survey)
        if isinstance(survey, UserError):
            skipped(survey)
            continue
        ticks = {one.url for one in survey.columns if not one.same_as} if every_column else tick(survey.columns)
        _print(_row(home.url, one) | {"ticked": one.url in ticks} for one in survey.columns)
        if adopting and kept:
            database, task = adopting
            chosen = [found for found in kept.found if found.column.url in ticks or found.moved_from]
            action.adopt(database, kept, chosen, task)
            action.decline(database, [found.id for found in kept.offers])
            tell(f"{home.url}: {len(chosen)} of {len(survey.columns)} columns are watched in the task {task.name}.")
        if trouble := _trouble(home.url, survey):
            skipped(trouble)
        elif survey.untried:
            tell(f"{home.url}: {survey.untried} less likely links were not tried. See discover --max-requests.")


@column.command()
def sites(db: options.Database = None) -> None:
    """List the sites that are looked at again each month.

    Example: webclassify column sites
    """
    from webclassify.actions.running.home_pages import list_homes

    with open_database(db) as database:
        rows = [
            {"id": home.id, "name": home.name, "url": home.url, "words": home.words, "columns": len(home.found)}
            | {"watched": sum(found.is_watched for found in home.found), "offers": len(home.offers)}
            | {"looked_at": shown(home.looked_at), "due_at": shown(home.due_at), "problem": home.problem}
            for home in list_homes(database)
        ]
    print_rows(rows, ("id", "name", "url", "columns", "watched", "offers", "looked_at", "problem"))


@column.command()
def offers(
    look: Annotated[bool, typer.Option("--look", help="First look at every site again.")] = False,
    db: options.Database = None,
) -> None:
    """List the new and moved columns that later looks have found.

    Example: webclassify column offers --look
    """
    from webclassify.actions.running import home_pages as action

    with open_database(db) as database, skipping() as skipped:
        for home, survey in action.survey_all(action.list_homes(database) if look else []):
            action.remember(database, home, survey)
            if trouble := survey if isinstance(survey, UserError) else _trouble(home.url, survey):
                skipped(trouble)
        _print(
            _row(home.url, found.column) | {"ticked": found in ticks, "moved_from": found.moved_from}
            for home in action.list_homes(database)
            for ticks in [action.ticked(home)]
            for found in home.offers
        )


@column.command()
def adopt(
    urls: Urls = None,
    task: Annotated[str | None, typer.Option(help="Default: the task that the site's columns last joined.")] = None,
    db: options.Database = None,
) -> None:
    """Watch columns that were found; with no URL, the ticked offers. One that has moved replaces its old source.

    Example: webclassify column adopt https://example.com/zbgg/
    """
    from webclassify.actions.running import home_pages as action
    from webclassify.actions.running.tasks import get_task

    with open_database(db) as database:
        joined, homes = get_task(database, task) if task else None, action.list_homes(database)
        chosen = list(_named(homes, urls)) if urls else [(home, action.ticked(home)) for home in homes]
        for home, columns in chosen:
            if columns:
                action.adopt(database, home, columns, joined)
        tell(f"Columns adopted: {sum(len(columns) for _, columns in chosen)}.")


@column.command()
def decline(urls: Urls = None, db: options.Database = None) -> None:
    """Stop offering these columns; with no URL, all that are on offer.

    Example: webclassify column decline https://example.com/tpxw/
    """
    from webclassify.actions.running import home_pages as action

    with open_database(db) as database:
        homes = action.list_homes(database)
        chosen = _named(homes, urls) if urls else ((home, home.offers) for home in homes)
        action.decline(database, ids := [found.id for _, columns in chosen for found in columns])
    tell(f"Columns declined: {len(ids)}.")


@column.command()
def forget(site: Annotated[str, typer.Argument(help="Its URL, name or id.")], db: options.Database = None) -> None:
    """Stop looking at a site for new columns. Those that are watched stay.

    Example: webclassify column forget https://example.com/
    """
    from webclassify.actions.running import home_pages as action

    with open_database(db) as database:
        action.forget(database, home := action.find_home(database, site))
    tell(f"Forgot {home.url}")


def read_homes(given: Iterable[str]) -> list["Home"]:
    return [home for typed in given for home in _homes(typed)]


def _homes(typed: str) -> list["Home"]:
    from webclassify.actions.running.home_pages import homes_in_sheet, typed_home
    from webclassify.files import is_table

    return homes_in_sheet(Path(typed)) if "://" not in typed and is_table(Path(typed)) else [typed_home(typed)]


def _named(homes: Sequence["Home"], urls: Collection[str]) -> Iterator[tuple["Home", list["Found"]]]:
    from webclassify.crawling.seeds import checked_url
    from webclassify.page.urls import url_key

    keys = {url_key(checked_url(url.strip())): url for url in urls}
    known = {url_key(url) for home in homes for url in (home.url, *(found.column.url for found in home.found))}
    if unknown := [url for key, url in keys.items() if key not in known]:
        raise UserError(f"No look has found {unknown[0]}. Watch any column with: webclassify source add")
    for home in homes:
        offered = home.offers if url_key(home.url) in keys else []
        yield home, [found for found in home.found if found in offered or url_key(found.column.url) in keys]


def _trouble(url: str, survey: "Survey") -> UserError | None:
    if survey.problem:
        return UserError(f"{url}: the look ended early: {survey.problem}. Links not tried: {survey.untried}.")
    if survey.unanswered:
        return UserError(f"{url}: links that got no answer, and may be columns: {survey.unanswered}.")
    if not survey.columns:
        return UserError(f"{url}: no column was found. If scripts write its menus, try --render.")
    return None


def _row(home: str, found: "Column") -> dict[str, Any]:
    rows = [{"title": row.title, "published_at": row.published_at, "url": row.url} for row in found.rows[:_ROWS_SHOWN]]
    return {
        "url": found.url,
        "name": found.name,
        "newest": found.newest,
        "rows": rows,
        "same_as": found.same_as,
        "home": home,
    }


def _print(rows: Iterable[dict[str, Any]]) -> None:
    def for_reading(row: dict[str, Any]) -> dict[str, Any]:
        notes = [f"{name.replace('_', ' ')} {row[name]}" for name in ("same_as", "moved_from") if row.get(name)]
        titles = "\n".join(one["title"] for one in row["rows"])
        return row | {
            "column": "\n".join([row["name"], row["url"], *notes]),
            "rows": titles,
            "ticked": "✓" * row["ticked"],
        }

    if listed := list(map(for_reading, rows) if for_a_person() else rows):
        print_rows(listed, ("ticked", "column", "newest", "rows"))
