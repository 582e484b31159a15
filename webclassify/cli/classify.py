"""``webclassify classify``."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def classify(
    source: Annotated[Path, typer.Argument(metavar="INPUT", help="jsonl, csv or xlsx with text; a file; a folder.")],
    model: Annotated[str | None, typer.Option(help="A model file. Default: the starter model.")] = None,
    always: Annotated[bool, typer.Option("--always", help="Give the best label even when unsure.")] = False,
) -> None:
    """Label texts. A text that fits none of the model's labels gets null.

    Example: webclassify classify articles.csv --model news.model
    """
    from webclassify.actions import classify as action
    from webclassify.actions.models import open_model
    from webclassify.cli.output import print_rows
    from webclassify.labelling.corpus import read_texts

    print_rows(action.classify(read_texts(source), open_model(model), always=always), ["id", "label", "score"])
