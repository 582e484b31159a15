"""``webclassify evaluate``."""

from pathlib import Path
from typing import Annotated, Any

import typer

from webclassify.cli import recipe_options as options
from webclassify.cli.options import Database, grouped
from webclassify.cli.output import for_a_person, print_json, print_rows, track
from webclassify.errors import UserError

app = typer.Typer()

_MEASURES = ("precision", "recall", "f1")


@app.command()
@grouped
def evaluate(
    corpus: options.Corpus,
    folds: Annotated[int | None, typer.Option(help="Cross-validate with so many folds. The default, with 5.")] = None,
    hold_out: Annotated[float | None, typer.Option(help="Test on this share of each label's texts.")] = None,
    test: Annotated[Path | None, typer.Option(help="Test on this other corpus.")] = None,
    closed: Annotated[bool, typer.Option("--closed", help="Test on the training texts themselves.")] = False,
    model: Annotated[str | None, typer.Option(help="Test this trained model, or `starter`, on the corpus.")] = None,
    always: options.Always = False,
    picture: Annotated[Path | None, typer.Option(help="Draw the best confusion matrix: png, svg or pdf.")] = None,
    classifier: Annotated[list[str] | None, typer.Option(help=options.CLASSIFIER_HELP)] = None,
    segmenter: Annotated[list[str] | None, typer.Option(help=options.SEGMENTER_HELP)] = None,
    k: Annotated[list[int] | None, typer.Option("--k", help=options.K_HELP)] = None,
    *,
    training: options.Training,
    db: Database = None,
) -> None:
    """Measure precision, recall and F1. Repeat --classifier, --segmenter or --k to compare them.

    Example: webclassify evaluate my_corpus --classifier knn --classifier vsm --picture confusion.png
    """
    from webclassify.actions.labelling.evaluate import Trial, compare, evaluate_model
    from webclassify.actions.labelling.models import chosen_model
    from webclassify.labelling.corpus import read_corpus
    from webclassify.labelling.picture import check_drawable, draw_confusion

    if sum(choice is not None for choice in (folds, hold_out, test, closed or None, model)) > 1:
        raise UserError("Choose one of --folds, --hold-out, --test, --closed and --model.")
    if model and (classifier or segmenter or k or training.keys() - {"weights"}):
        raise UserError("--model tests a model as it was trained, so it takes no training options.")
    texts = read_corpus(corpus, track)
    if picture:
        check_drawable(picture, {text.label for text in texts})

    if model:
        trained = chosen_model(model, db, training.get("weights"))
        evaluations = [evaluate_model(trained, texts, always=always, track=track)]
    else:
        recipes = [
            options.build_recipe(segmenter=cutter, classifier=kind, k=neighbours, **training)
            for cutter in _each(segmenter)
            for kind in _each(classifier)
            for neighbours in _each(None if kind == "vsm" else k)
        ]
        if closed:
            trial = Trial.closed(texts)
        elif test:
            trial = Trial.against(texts, read_corpus(test, track))
        elif hold_out is not None:
            trial = Trial.held_out(texts, hold_out)
        else:
            trial = Trial.cross_validation(texts, 5 if folds is None else folds)
        evaluations = list(compare(trial, recipes, always=always, track=track))

    best = max(evaluations, key=lambda evaluation: evaluation.confusion.macro().f1)
    if for_a_person():
        _print_tables([evaluation.report() for evaluation in evaluations], best.report())
    else:
        for evaluation in evaluations:
            print_json(evaluation.report())
    if picture:
        draw_confusion(best.confusion, _heading(best.report()), picture)


def _each(values: list[Any] | None) -> list[Any]:
    return list(dict.fromkeys(values or [None]))


def _heading(report: dict[str, Any]) -> str:
    classifier = f"knn (k = {report['k']})" if report["k"] else report["classifier"]
    return f"{classifier}, {report['segmenter']}, {report['method']}"


def _print_tables(reports: list[dict[str, Any]], best: dict[str, Any]) -> None:
    if len(reports) > 1:
        rows = [report | {"macro_f1": report["macro"]["f1"], "micro_f1": report["micro"]["f1"]} for report in reports]
        print_rows(rows, ["classifier", "segmenter", "k", "macro_f1", "micro_f1", "null_share"])
        print()
    print(f"{_heading(best)}: {best['null_share']:.1%} answered null")
    labels = [{"label": label, **measures} for label, measures in best["labels"].items()]
    means = [{"label": f"({mean})", "texts": best["texts"], **best[mean]} for mean in ("macro", "micro")]
    print_rows([*labels, *means], ["label", "texts", *_MEASURES])
