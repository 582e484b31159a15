"""``webclassify train``, ``evaluate``, ``classify`` and ``correct``."""

import os.path
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from webclassify.cli.models import unlabelled_sentences
from webclassify.cli.options import Corpus, Database, Excerpts, NewLabel, grouped
from webclassify.cli.output import for_a_person, print_json, print_rows, tell, track
from webclassify.errors import UserError
from webclassify.opening import open_database

if TYPE_CHECKING:
    from webclassify.labelling import Recipe

app = typer.Typer()

CLASSIFIER_HELP = "knn (the default), or vsm: cosine to each label's centroid."
SEGMENTER_HELP = "jieba (the default), jieba-python, or maximum matching: forward, backward, bidirectional."
K_HELP = "How many neighbours vote. Default: 15."
ModelReference = Annotated[
    str | None, typer.Option("--model", help="A model file, or NAME or NAME@VERSION in the database.")
]
Always = Annotated[bool, typer.Option("--always", help="Give the best label even when unsure, never null.")]
WeightsFile = Annotated[Path | None, typer.Option(help="Field and term weights: see `webclassify models weights`.")]
Unlabelled = Annotated[
    Path | None, typer.Option(help="Also learn from these texts without labels: a table with text, or a folder.")
]
_MEASURES = ("precision", "recall", "f1")


class Training(TypedDict, total=False):
    words: Annotated[Path, typer.Option(help="A user dictionary: words to keep whole, one a line.")]
    noise_words: Annotated[Path, typer.Option(help="Words to ignore, one a line.")]
    glossary: Annotated[Path, typer.Option(help="Typical words: lines of a label, a colon and its words.")]
    weights: WeightsFile
    selection: Annotated[str, typer.Option(help="How terms are chosen: df (the default), chi2, ig or mi.")]
    max_terms: Annotated[int, typer.Option(help="How many terms are kept at most. Default: 200,000.")]
    null_share: Annotated[
        float, typer.Option(help="The share of texts of known labels that may be answered null. Default: 0.04.")
    ]
    background: Annotated[bool, typer.Option(help="Learn from general text what the labels are not. Default: yes.")]


def _recipe(**choices: Any) -> "Recipe":
    """An option that is missing or ``None`` keeps the recipe's default."""
    from webclassify.labelling import Recipe
    from webclassify.labelling.glossary import read_glossary
    from webclassify.text.segmenters import Segmenter, read_words
    from webclassify.text.weights import Weights

    given = {name: value for name, value in choices.items() if value is not None}
    lists = [read_words(given.pop(name)) if name in given else () for name in ("words", "noise_words")]
    given["segmenter"] = Segmenter(given.get("segmenter") or Segmenter.name, *lists)
    if "weights" in given:
        given["weights"] = Weights.load(given["weights"], given["segmenter"])
    if "glossary" in given:
        given["glossary"] = read_glossary(given["glossary"])
    return Recipe(**given)


@app.command()
@grouped
def train(
    corpus: Annotated[
        Path | None,
        typer.Argument(help="A folder a label, or jsonl, csv or xlsx with label, text, title. Or give --glossary."),
    ] = None,
    model: Annotated[Path | None, typer.Option(help="The model file to write.")] = None,
    name: Annotated[str | None, typer.Option(help="Keep the model in the database, under this name.")] = None,
    unlabelled: Unlabelled = None,
    stored_pages: Annotated[
        bool | None,
        typer.Option(help="Also learn from the database's pages, as unlabelled texts. Default: with --name or --db."),
    ] = None,
    corrections: Annotated[
        bool | None,
        typer.Option(help="Also learn the database's corrected pages. Default: with --name or --db."),
    ] = None,
    new_labels: Annotated[
        bool, typer.Option("--new-labels", help="Also learn corrections to labels that the corpus lacks.")
    ] = False,
    excerpts: Excerpts = False,
    classifier: Annotated[str | None, typer.Option(help=CLASSIFIER_HELP)] = None,
    segmenter: Annotated[str | None, typer.Option(help=SEGMENTER_HELP)] = None,
    k: Annotated[int | None, typer.Option("--k", help=K_HELP)] = None,
    *,
    training: Training,
    db: Database = None,
) -> None:
    """Train a model on labelled texts, or on each label's name and a few words.

    Example: webclassify train my_corpus --unlabelled articles.csv --model news.model
    """
    from webclassify.actions.labelling import train as action

    recipe = _recipe(segmenter=segmenter, classifier=classifier, k=k, **training)
    if corrections is None:
        corrections = bool(name or db or new_labels)
    summary = action.train(
        corpus,
        recipe,
        file=model,
        name=name,
        db=db,
        unlabelled=unlabelled,
        stored_pages=bool(name or db) if stored_pages is None else stored_pages,
        corrections=corrections,
        new_labels=new_labels,
        excerpts=excerpts,
        track=track,
    )
    print_rows([summary], ["model", "texts", "corrections", "terms", "threshold"])
    if unlabelled or summary["unlabelled"]["read"]:
        tell(unlabelled_sentences(summary))
    if left := summary["corrections_left"]:
        tell(
            f"Corrections left out, as the corpus lacks their labels ({', '.join(summary['labels_left'])}): "
            f"{left:,}. To learn them too, add --new-labels."
        )


@app.command()
@grouped
def evaluate(
    corpus: Corpus,
    folds: Annotated[int | None, typer.Option(help="Cross-validate with so many folds. The default, with 5.")] = None,
    hold_out: Annotated[float | None, typer.Option(help="Test on this share of each label's texts.")] = None,
    test: Annotated[Path | None, typer.Option(help="Test on this other corpus.")] = None,
    closed: Annotated[bool, typer.Option("--closed", help="Test on the training texts themselves.")] = False,
    model: Annotated[str | None, typer.Option(help="Test this trained model, or `starter`, on the corpus.")] = None,
    unlabelled: Unlabelled = None,
    always: Always = False,
    picture: Annotated[Path | None, typer.Option(help="Draw the best confusion matrix: png, svg or pdf.")] = None,
    classifier: Annotated[list[str] | None, typer.Option(help=CLASSIFIER_HELP)] = None,
    segmenter: Annotated[list[str] | None, typer.Option(help=SEGMENTER_HELP)] = None,
    k: Annotated[list[int] | None, typer.Option("--k", help=K_HELP)] = None,
    *,
    training: Training,
    db: Database = None,
) -> None:
    """Measure precision, recall and F1. Repeat --classifier, --segmenter or --k to compare them.

    Example: webclassify evaluate my_corpus --classifier knn --classifier vsm --picture confusion.png
    """
    from webclassify.actions.labelling.evaluate import Trial, compare, evaluate_model
    from webclassify.actions.labelling.models import chosen_model
    from webclassify.actions.labelling.train import unlabelled_file
    from webclassify.labelling.corpus import read_corpus
    from webclassify.labelling.picture import check_drawable, draw_confusion
    from webclassify.labelling.pool import Pool

    if sum(choice is not None for choice in (folds, hold_out, test, closed or None, model)) > 1:
        raise UserError("Choose one of --folds, --hold-out, --test, --closed and --model.")
    if model and (classifier or segmenter or k or unlabelled or training.keys() - {"weights"}):
        raise UserError("--model tests a model as it was trained, so it takes no training options.")
    texts = read_corpus(corpus, track)
    if picture:
        check_drawable(picture, {text.label for text in texts})

    if model:
        trained = chosen_model(model, db, training.get("weights"))
        evaluations = [evaluate_model(trained, texts, always=always, track=track)]
    else:
        recipes = [
            _recipe(segmenter=cutter, classifier=kind, k=neighbours, **training)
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
        pool = Pool.of(unlabelled_file(unlabelled, track), trial.texts)
        if unlabelled and not pool.texts:
            raise UserError(f"{unlabelled} has no texts beside those of the corpus.")
        evaluations = list(compare(trial, recipes, pool=pool, always=always, track=track))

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
    from webclassify.progress import by_share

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
    labelled = action.classify(texts, chosen, always=always, explain=explain)
    results = by_share(track, labelled, "Labelling", lambda done: done / len(texts))
    columns = ["id", "label", "score", *(["terms", "nearest"] if explain else [])]
    print_rows(map(_readable, results) if for_a_person() else results, columns)


def _readable(result: dict[str, Any]) -> dict[str, Any]:
    return result | {
        "label": result["label"] or f"unknown ({result['best_label']}?)",
        "terms": " ".join(result.get("terms", [])),
        "nearest": "\n".join(map(_neighbour, result.get("nearest", []))),
    }


def _neighbour(text: dict[str, Any]) -> str:
    label = f"{text['label']} (by the model)" if text["labelled_by"] == "model" else text["label"]
    return f"{text['similarity']:.2f} {label} {text['title'] or text['id']} ({' '.join(text['terms'])})"


@app.command()
def correct(
    urls: Annotated[list[str], typer.Argument(help="Stored pages.")],
    label: Annotated[str | None, typer.Option(help="Their right label.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the model's label.")] = False,
    duplicates: Annotated[bool, typer.Option("--duplicates", help="Also the pages with the same text.")] = False,
    new_label: NewLabel = False,
    db: Database = None,
) -> None:
    """Correct stored pages' labels. A correction outlasts re-crawls, and feeds the next training.

    Example: webclassify correct https://example.com/a/1.html --label 财经
    """
    from webclassify.actions.labelling.stored_labels import correct_labels, count_duplicates_left

    if clear == (label is not None):
        raise UserError("Give either --label LABEL or --clear.")
    with open_database(db) as database:
        corrected = correct_labels(database, dict.fromkeys(urls, label), new_labels=new_label, duplicates=duplicates)
        if left := count_duplicates_left(database, urls, label) if label else 0:
            tell(f"Pages with the same text that keep another label: {left:,}. To correct them too, add --duplicates.")
    print_rows(corrected, ["url", "label", "pages_with_label"])
