"""``webclassify classify``."""

import os.path
from pathlib import Path
from typing import Annotated, Any

import typer

from webclassify.cli.options import Database
from webclassify.cli.output import for_a_person, print_rows, track
from webclassify.cli.recipe_options import Always, ModelReference, WeightsFile
from webclassify.errors import UserError

app = typer.Typer()


@app.command()
def classify(
    source: Annotated[
        Path,
        typer.Argument(metavar="INPUT", help="jsonl, csv or xlsx with text (and id, title); txt or HTML; a folder."),
    ],
    model: ModelReference = None,
    always: Always = False,
    explain: Annotated[bool, typer.Option("--explain", help="Show the deciding terms and nearest texts.")] = False,
    weights: WeightsFile = None,
    db: Database = None,
) -> None:
    """Label texts, by default with the starter model. A text that fits no label gets null.

    Example: webclassify classify articles.csv --model news.model --explain
    """
    from webclassify.actions.labelling import classify as action
    from webclassify.actions.labelling.models import chosen_model
    from webclassify.files.paths import refuse_web_address
    from webclassify.labelling.corpus import read_texts

    refuse_web_address(source)
    if not os.path.exists(source):  # noqa: PTH110 - Path.exists raises for a long text
        raise UserError(
            f"There is no file {str(source)[:200]!r}. A saved file is expected, not the text itself: "
            "give a txt, HTML, csv, xlsx or jsonl file, or a folder."
        )
    chosen = chosen_model(model, db, weights)
    texts = list(read_texts(source))  # a bad row is reported before any result is printed
    if not texts:
        raise UserError(f"{source} has no texts.")
    results = action.classify(track(texts, "Labelling"), chosen, always=always, explain=explain)
    columns = ["id", "label", "score", *(["terms", "nearest"] if explain else [])]
    print_rows(map(_readable, results) if for_a_person() else results, columns)


def _readable(result: dict[str, Any]) -> dict[str, Any]:
    return result | {
        "label": result["label"] or f"unknown ({result['best_label']}?)",
        "terms": " ".join(result.get("terms", [])),
        "nearest": "\n".join(map(_neighbour, result.get("nearest", []))),
    }


def _neighbour(text: dict[str, Any]) -> str:
    return f"{text['similarity']:.2f} {text['label']} {text['title'] or text['id']} ({' '.join(text['terms'])})"
