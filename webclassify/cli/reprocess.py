"""``webclassify reprocess``."""

from dataclasses import asdict
from typing import Annotated

import typer

from webclassify.cli.options import Database
from webclassify.cli.output import print_rows, tell, track
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
def reprocess(
    db: Database = None,
    model: Annotated[
        str | None, typer.Option(help="A model file or name. Default: the model that labelled each page.")
    ] = None,
    site: Annotated[str | None, typer.Option(help="Only the pages of this host.")] = None,
) -> None:
    """Extract and label stored pages again from their raw bytes. Corrected labels are kept.

    Example: webclassify reprocess --model news.model
    """
    from webclassify.actions.results import reprocess as action

    with open_database(db) as database:
        counts = action.reprocess(database, model=model, site=site, track=track)
    row = asdict(counts)
    print_rows([row], list(row))
    if counts.not_relabelled:
        tell("Some pages kept their labels, as their model was not found. Name it with --model.")
