"""``webclassify train``."""

from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command()
def train(
    corpus: Annotated[Path, typer.Argument(help="A folder a label, or jsonl, csv or xlsx with label, text, title.")],
    model: Annotated[Path, typer.Option(help="The model file to write.")],
    null_share: Annotated[float, typer.Option(help="The share of known texts that may be answered null.")] = 0.03,
) -> None:
    """Train a model on labelled texts.

    Example: webclassify train my_corpus --model news.model
    """
    from webclassify.cli.output import print_rows
    from webclassify.files import write_bytes
    from webclassify.labelling import Recipe, training
    from webclassify.labelling.corpus import read_corpus

    trained = training.train(read_corpus(corpus), Recipe(null_share=null_share), name=model.stem)
    write_bytes(model, trained.to_bytes())
    summary = {"model": str(model), "texts": sum(trained.sizes), "labels": len(trained.labels)}
    print_rows([summary], list(summary))
