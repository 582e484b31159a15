"""Model: label the pages that a model is least sure of, and train it again.

A round's pages and the place in it are in the URL, so it survives a restart, and the browser's Back works.
"""

from functools import partial

from flask import Blueprint, abort, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.labelling import teaching
from webclassify.actions.labelling.stored_labels import correct_labels
from webclassify.web.screens import database
from webclassify.web.screens.model import model_or_404
from webclassify.web.screens.training import begin

blueprint = Blueprint("teaching", __name__, url_prefix="/model/teach")

_KEYS = 9
_SHOWN_CHARACTERS = 3000
_REMEMBERED_SKIPS = 300  # they are in the session's cookie, which holds 4 KB


@blueprint.post("/<reference>/choose")
def choose(reference: str) -> ResponseReturnValue:
    chosen = partial(teaching.choose_pages, database(), model_or_404(reference), set(session.get("skipped", ())))
    return begin("choose", reference, lambda track: "-".join(map(str, chosen(track))))


@blueprint.route("/<reference>", methods=["GET", "POST"])
def ask(reference: str) -> ResponseReturnValue:
    model, pages, at = model_or_404(reference), request.args.get("pages", ""), request.args.get("at", 0, int)
    ids = [int(each) for each in pages.split("-") if each.isdecimal() and len(each) < 19][: teaching.PAGES_A_ROUND]
    if not 0 <= at <= len(ids):
        abort(404)
    place = partial(url_for, ".ask", reference=reference, pages=pages)
    question = teaching.question(database(), model, ids[at]) if at < len(ids) else None
    if request.method == "POST":
        if question:
            _answer(question, ids[at], request.form["label"])
        return redirect(place(at=min(at + 1, len(ids))))
    # Keys stay where the fingers have learnt them, unless there are more labels than keys.
    offered = question.likeliest if question and len(model.labels) > _KEYS else model.labels
    return render_template(
        "model/teach.html",
        model=model,
        page=question and question.page,
        offered=offered,
        keys=_KEYS,
        limit=_SHOWN_CHARACTERS,
        place=place,
        at=at,
        total=len(ids),
        labelled=teaching.count_labelled(database(), ids),
    )


@blueprint.post("/<reference>/train")
def train(reference: str) -> ResponseReturnValue:
    return begin(
        "teach", reference.partition("@")[0], partial(teaching.train_again, database(), model_or_404(reference))
    )


def _answer(question: teaching.Question, page_id: int, label: str) -> None:
    """No label says that the page fits none of the model's. A correction to some other label then stays."""
    if label and label not in question.likeliest:
        abort(400)
    if label or question.page.corrected_label in question.likeliest:
        correct_labels(database(), {question.page.url: label or None})
    if not label:
        session["skipped"] = [*session.get("skipped", ()), page_id][-_REMEMBERED_SKIPS:]
