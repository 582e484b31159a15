"""``webclassify models``."""

from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli.options import Database
from webclassify.cli.output import for_a_person, print_json, print_rows
from webclassify.cli.recipe_options import Excerpts

app = typer.Typer(name="models", help="Look at models, and keep them in the database.", no_args_is_help=True)

Reference = Annotated[str, typer.Argument(metavar="MODEL", help="A file, NAME, NAME@VERSION, or `starter`.")]
_SUMMARY = ["model", "fingerprint", "classifier", "segmenter", "texts", "terms", "threshold"]
_TYPICAL_WORDS = 10


@app.command("list")
def list_models(db: Database = None) -> None:
    """List the models in the database, and how many pages each labelled.

    Example: webclassify models list
    """
    from webclassify.store import named_models

    print_rows(named_models.list_models(db), ["model", "fingerprint", "created_at", "classifier", "texts", "pages"])


@app.command()
def show(reference: Reference = "starter", db: Database = None) -> None:
    """Show a model's labels, each with its size and typical words.

    Example: webclassify models show news@2
    """
    from webclassify.store import named_models

    model = named_models.open_model(reference, db)
    summary = named_models.describe_model(model)
    typical = {label: " ".join(list(model.centroid(label))[:_TYPICAL_WORDS]) for label in model.labels}
    if not for_a_person():
        print_json(summary | {"typical_words": typical})
        return
    print_rows([summary], _SUMMARY)
    print()
    rows = [
        {"label": label, "texts": size, "typical_words": typical[label]} for label, size in summary["labels"].items()
    ]
    print_rows(rows, ["label", "texts", "typical_words"])


@app.command()
def add(
    reference: Reference, name: Annotated[str, typer.Argument(help="Its name there.")], db: Database = None
) -> None:
    """Keep a model in the database, as the next version of NAME.

    Example: webclassify models add news.model news
    """
    from webclassify.store import named_models

    print_rows(
        [named_models.describe_model(named_models.save_model(named_models.open_model(reference, db), name, db))],
        _SUMMARY,
    )


@app.command()
def export(
    reference: Reference,
    file: Annotated[Path, typer.Argument(help="To write.")],
    excerpts: Excerpts = False,
    db: Database = None,
) -> None:
    """Write a model to a file, without excerpts of its training texts.

    Example: webclassify models export news@2 news.model
    """
    from webclassify.store import named_models

    named_models.export_model(reference, file, db, excerpts=excerpts)


@app.command()
def remove(reference: Annotated[str, typer.Argument(metavar="NAME@VERSION")], db: Database = None) -> None:
    """Remove one version from the database. Pages keep the labels that it gave.

    Example: webclassify models remove news@1
    """
    from webclassify.store import named_models

    named_models.remove_model(reference, db)


@app.command()
def weights() -> None:
    """Print a commented file of the default field weights, to edit.

    Example: webclassify models weights > weights.toml
    """
    print(resources.files("webclassify.text").joinpath("weights.toml").read_text("utf-8"), end="")
