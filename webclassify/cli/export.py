"""``webclassify export``."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import filter_options as by
from webclassify.cli import options

app = typer.Typer()


@app.command()
def export(
    file: Annotated[Path, typer.Argument(help="An .xlsx, .csv or .jsonl file; or a new folder, for a corpus.")],
    db: options.Database = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only the pages that a search finds.")] = "",
    columns: Annotated[str, typer.Option(metavar="NAMES", help="Separated by commas. Default: all.")] = "",
    manifest: Annotated[bool, typer.Option("--manifest", help="Also write the seeds, settings and model.")] = False,
    label: by.Label = None,
    unlabelled: by.Unlabelled = False,
    site: by.Site = None,
    crawl: by.Crawl = None,
    since: by.Since = None,
    until: by.Until = None,
    originals: by.Originals = False,
) -> None:
    """Write the stored pages to a spreadsheet, to JSON lines, or to a corpus with a folder for each label.

    Example: webclassify export notices.xlsx --search 补贴 --since 2024-01-01
    """
    from webclassify.actions.results import export as action
    from webclassify.actions.results.search import parse_filters, require_known
    from webclassify.store.database import Database

    filters = parse_filters(
        label=label, unlabelled=unlabelled, site=site, crawl=crawl, since=since, until=until, originals=originals
    )
    names = columns.lower().replace("，", " ").replace(",", " ").split()
    with Database.open(db, create=False) as database:
        require_known(database, filters)
        done = action.export(database, file, search, filters, columns=names, manifest=manifest)
    for warning in done.warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    cited = f" The manifest is {done.manifest}." if done.manifest else ""
    print(f"Pages written to {file}: {done.pages:,}.{cited}", file=sys.stderr)
