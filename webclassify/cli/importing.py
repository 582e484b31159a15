"""``webclassify import``."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import options
from webclassify.cli.output import print_rows, skipping, track
from webclassify.opening import open_database

app = typer.Typer()


@app.command("import")
def import_(
    files: Annotated[list[Path], typer.Argument(help="Web archives: .warc or .warc.gz.", metavar="FILE...")],
    crawl: Annotated[str | None, typer.Option(help="A name for these pages. Default: the first file's.")] = None,
    model: Annotated[str | None, typer.Option(help="A model file or name. Default: the starter model.")] = None,
    db: options.Database = None,
) -> None:
    """Store the articles of web archives (WARC) as a crawl would, with no fetching.

    Example: webclassify import news.warc.gz --model news.model
    """
    from webclassify.actions.results.importing import import_archives

    with open_database(db, create=True) as database, skipping() as skipped:
        counts = asdict(import_archives(database, files, skipped, crawl=crawl, model=model, track=track))
        print_rows([counts], [name for name, count in counts.items() if count or name == "stored"])
