"""``webclassify models``."""

from importlib import resources
from pathlib import Path
from typing import Annotated, Any

import typer

from webclassify.cli.options import Database, Excerpts
from webclassify.cli.output import for_a_person, print_json, print_rows, say
from webclassify.opening import open_database

app = typer.Typer(name="models", help="Look at models, and keep them in the database.", no_args_is_help=True)

Reference = Annotated[str, typer.Argument(metavar="MODEL", help="A file, NAME, NAME@VERSION, or `starter`.")]
_SUMMARY = ["model", "fingerprint", "classifier", "segmenter", "texts", "terms", "threshold"]
_TYPICAL_WORDS = 10


@app.command("list")
def list_(db: Database = None) -> None:
    """List the models in the database, and how many pages each labelled.

    Example: webclassify models list
    """
    from webclassify.actions.labelling.in_database import list_models

    with open_database(db) as database:
        print_rows(list_models(database), ["model", "fingerprint", "created_at", "classifier", "texts", "pages"])


@app.command()
def show(reference: Reference = "starter", db: Database = None) -> None:
    """Show a model's labels, each with its size and typical words.

    Example: webclassify models show news@2
    """
    from webclassify.actions.labelling.models import chosen_model, describe_model

    model = chosen_model(reference, db)
    summary = describe_model(model)
    typical = {label: " ".join(list(model.centroid(label))[:_TYPICAL_WORDS]) for label in model.labels}
    if not for_a_person():
        print_json(summary | {"typical_words": typical})
        return
    print_rows([summary], _SUMMARY)
    print()
    guessed = model.unlabelled.labelled
    rows = [
        {"label": label, "texts": size, "model_labelled": guessed.get(label, 0), "typical_words": typical[label]}
        for label, size in summary["labels"].items()
    ]
    print_rows(rows, ["label", "texts", *["model_labelled"] * bool(guessed), "typical_words"])
    if model.unlabelled.read:
        say(f"\n{unlabelled_sentences(summary)}")


def unlabelled_sentences(summary: dict[str, Any]) -> str:
    """What a described model made of its unlabelled texts."""
    learnt = summary["unlabelled"]
    if not learnt["read"]:
        return "There were no unlabelled texts beside those of the corpus, so the model learnt from none."
    sources = ", ".join(f"{source}: {size:,}" for source, size in learnt["sources"].items() if size)
    sample = "a sample of " if learnt["read"] < sum(learnt["sources"].values()) else ""
    taken, unsure = sum(learnt["labelled"].values()), "The rest were not needed, or it was unsure of them."
    return (
        f"Of {sample}{learnt['read']:,} unlabelled texts ({sources}), the model labelled and learnt {taken:,}, "
        f"and took {learnt['neither']:,} as examples of no label. "
        + ("Its own labels made it worse on your examples, so it left them out." if learnt["harmful"] else unsure)
    )


@app.command()
def add(
    reference: Reference, name: Annotated[str, typer.Argument(help="Its name there.")], db: Database = None
) -> None:
    """Keep a model in the database, as the next version of NAME.

    Example: webclassify models add news.model news
    """
    from webclassify.actions.labelling.in_database import save_model
    from webclassify.actions.labelling.models import chosen_model, describe_model

    model = chosen_model(reference, db)
    with open_database(db, create=True) as database:
        print_rows([describe_model(save_model(database, model, name))], _SUMMARY)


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
    from webclassify.actions.labelling.models import export_model

    export_model(reference, file, db, excerpts=excerpts)


@app.command()
def remove(reference: Annotated[str, typer.Argument(metavar="NAME@VERSION")], db: Database = None) -> None:
    """Remove one version from the database. Pages keep the labels that it gave.

    Example: webclassify models remove news@1
    """
    from webclassify.actions.labelling.in_database import remove_model

    with open_database(db) as database:
        remove_model(database, reference)


@app.command()
def weights() -> None:
    """Print a commented file of the default field weights, to edit.

    Example: webclassify models weights > weights.toml
    """
    print(resources.files("webclassify.text").joinpath("weights.toml").read_text("utf-8"), end="")
