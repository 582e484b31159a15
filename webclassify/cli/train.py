"""``webclassify train``."""

from pathlib import Path
from typing import Annotated

import typer

from webclassify.cli import recipe_options as options
from webclassify.cli.options import Database, grouped
from webclassify.cli.output import print_rows, tell, track

app = typer.Typer()


@app.command()
@grouped
def train(
    corpus: options.Corpus,
    model: Annotated[Path | None, typer.Option(help="The model file to write.")] = None,
    name: Annotated[str | None, typer.Option(help="Keep the model in the database, under this name.")] = None,
    corrections: Annotated[
        bool | None,
        typer.Option(help="Also learn the database's corrected pages. Default: with --name or --db."),
    ] = None,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="Also learn corrections to labels that the corpus lacks.")
    ] = False,
    excerpts: options.Excerpts = False,
    classifier: Annotated[str | None, typer.Option(help=options.CLASSIFIER_HELP)] = None,
    segmenter: Annotated[str | None, typer.Option(help=options.SEGMENTER_HELP)] = None,
    k: Annotated[int | None, typer.Option("--k", help=options.K_HELP)] = None,
    *,
    training: options.Training,
    db: Database = None,
) -> None:
    """Train a model on labelled texts.

    Example: webclassify train my_corpus --model news.model
    """
    from webclassify.actions.labelling import train as action

    recipe = options.build_recipe(segmenter=segmenter, classifier=classifier, k=k, **training)
    if corrections is None:
        corrections = bool(name or db or new_labels)
    summary = action.train(
        corpus,
        recipe,
        file=model,
        name=name,
        db=db,
        corrections=corrections,
        new_labels=new_labels,
        excerpts=excerpts,
        track=track,
    )
    print_rows([summary], ["model", "texts", "corrections", "terms", "threshold"])
    if left := summary["corrections_left"]:
        tell(
            f"Corrections left out, as the corpus lacks their labels ({', '.join(summary['labels_left'])}): "
            f"{left:,}. To learn them too, add --new-labels."
        )
