"""Model: the models and corpora at hand, and what one model knows."""

from collections import Counter
from functools import partial
from itertools import islice
from typing import Any

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.labelling import in_database, teaching, uploads
from webclassify.actions.results.reprocess import reprocess
from webclassify.labelling import Model, starter_model
from webclassify.text.weights import DEFAULT_FIELDS
from webclassify.web.app import MAX_UPLOAD_MIB
from webclassify.web.language import _, flash_remarks
from webclassify.web.screens import background, database, error_beside, form_page
from webclassify.web.screens.training import begin

blueprint = Blueprint("model", __name__, url_prefix="/model")

MATRIX_LABELS = 40
_TYPICAL_WORDS = 8


@blueprint.route("/", methods=["GET", "POST"])
def index() -> ResponseReturnValue:
    errors: dict[str, str] = {}
    if request.method == "POST":
        if not (file := request.files.get("corpus")):
            errors["corpus"] = _("Choose a file first.")
        else:
            remarks: list[str] = []
            with error_beside(errors, "corpus"):
                corpus_id = in_database.add_corpus(database(), file.stream, file.filename or "", remarks.append)
                return redirect(url_for("training.train", corpus=corpus_id))
            flash_remarks(remarks)
    return form_page(
        "model/index.html",
        errors,
        starter=starter_model(),
        models=sorted(in_database.list_models(database()), key=lambda model: model["created_at"])[::-1],
        report_of=partial(in_database.report_of, database()),
        corpora=in_database.list_corpora(database()).values(),
        corrected=in_database.corrected_sizes(database()),
        work=background("model").latest,
        suffixes=uploads.SUFFIXES,
        limit=MAX_UPLOAD_MIB,
    )


@blueprint.post("/corpora/<int:corpus_id>/remove")
def remove_corpus(corpus_id: int) -> ResponseReturnValue:
    in_database.remove_corpus(database(), in_database.list_corpora(database()).get(corpus_id) or abort(404))
    flash(_("The corpus is removed."))
    return redirect(url_for(".index"))


@blueprint.route("/show/<reference>", methods=["GET", "POST"])
def show(reference: str) -> ResponseReturnValue:
    model, corpora, errors = model_or_404(reference), in_database.list_corpora(database()), {}
    if request.method == "POST":
        corpus = corpora.get(request.form.get("corpus", 0, int)) or abort(404)
        if corpus["sizes"].keys() & model.labels:
            return begin("test", reference, partial(in_database.score_on_corpus, database(), model, corpus))
        errors["corpus"] = _("This corpus has none of the model's labels.")
    report = in_database.report_of(database(), model.fingerprint)
    return form_page(
        "model/show.html",
        errors,
        model=model,
        typical={label: list(islice(model.centroid(label), _TYPICAL_WORDS)) for label in model.labels},
        fields=DEFAULT_FIELDS | dict(model.recipe.weights.fields),
        report=report,
        matrix=report and _matrix(report),
        choices=in_database.choices_of(database(), model.fingerprint),
        can_train_again=teaching.can_train_again(database(), model),
        corpora=corpora,
        corpus_choices=[(corpus["id"], corpus["name"]) for corpus in corpora.values()],
    )


@blueprint.post("/show/<reference>/relabel")
def relabel(reference: str) -> ResponseReturnValue:
    opened, name = database(), model_or_404(reference).name
    return begin("relabel", name, lambda track: f"{reprocess(opened, model=name, track=track).label_changed:,}")


@blueprint.post("/show/<reference>/remove")
def remove(reference: str) -> ResponseReturnValue:
    in_database.remove_model(database(), reference)
    flash(_("The model is removed."))
    return redirect(url_for(".index"))


def model_or_404(reference: str) -> Model:
    return in_database.kept_model(database(), reference) or abort(404)


def _matrix(report: dict[str, Any]) -> dict[str, Any]:
    """Of many labels, those with the most mistakes. Each row's answer is in the column of the same position."""
    counts = Counter({(truth, answer): texts for truth, answer, texts in report["counts"]})
    wrong = {label: report["labels"][label]["texts"] - counts[label, label] for label in report["labels"]}
    rows = sorted(sorted(wrong, key=lambda label: -wrong[label])[:MATRIX_LABELS])
    others = {answer for truth, answer in counts if answer and truth in rows}.difference(rows)
    return {"rows": rows, "columns": [*rows, *sorted(others), None], "counts": counts}
