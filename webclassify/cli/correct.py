"""``webclassify correct``."""

from typing import Annotated

import typer

from webclassify.cli.options import Database, NewLabel
from webclassify.cli.output import print_rows
from webclassify.errors import UserError
from webclassify.opening import open_database

app = typer.Typer()


@app.command()
def correct(
    urls: Annotated[list[str], typer.Argument(help="Stored pages.")],
    label: Annotated[str | None, typer.Option(help="Their right label.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the model's label.")] = False,
    new_label: NewLabel = False,
    db: Database = None,
) -> None:
    """Correct stored pages' labels. A correction outlasts re-crawls, and feeds the next training.

    Example: webclassify correct https://example.com/a/1.html --label 财经
    """
    from webclassify.actions.labelling.stored_labels import correct_labels

    if clear == (label is not None):
        raise UserError("Give either --label LABEL or --clear.")
    with open_database(db) as database:
        corrected = correct_labels(database, dict.fromkeys(urls, label), new_labels=new_label)
    print_rows(corrected, ["url", "label", "pages_with_label"])
