"""``webclassify export``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import tell
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
@options.grouped
def export(
    file: Annotated[Path, typer.Argument(help="An .xlsx, .csv or .jsonl file; or a new folder, for a corpus.")],
    db: options.Database = None,
    search: Annotated[str, typer.Option(metavar="WORDS", help="Only the pages that a search finds.")] = "",
    columns: Annotated[str, typer.Option(metavar="NAMES", help="Separated by commas. Default: all.")] = "",
    manifest: Annotated[bool, typer.Option("--manifest", help="Also write the seeds, settings and model.")] = False,
    *,
    chosen: options.PageFilters,
) -> None:
    """Write the stored pages to a spreadsheet, to JSON lines, or to a corpus with a folder for each label.

    Example: webclassify export notices.xlsx --search 补贴 --since 2024-01-01
    """
    from webclassify.actions.results import export as action
    from webclassify.actions.results.search import parse_filters, require_known

    filters = parse_filters(**chosen)
    names = columns.lower().replace("，", " ").replace(",", " ").split()
    with open_database(db) as database:
        require_known(database, filters)
        done = action.export(database, file, search, filters, columns=names, manifest=manifest)
    tell(*(f"Warning: {warning}" for warning in done.warnings))
    cited = f" The manifest is {done.manifest}." if done.manifest else ""
    tell(f"Pages written to {file}: {done.pages:,}.{cited}")
