"""Model: the training form, and the progress of work in the background."""

import re
import unicodedata
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, replace
from functools import partial
from typing import Any, NamedTuple

from flask import Blueprint, abort, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.labelling import in_database
from webclassify.actions.labelling.stored_labels import check_label
from webclassify.errors import UserError
from webclassify.labelling import Recipe
from webclassify.labelling.glossary import parse_glossary
from webclassify.progress import Track
from webclassify.text.segmenters import listed_words
from webclassify.text.weights import DEFAULT_FIELDS, MAX_WEIGHT
from webclassify.web.language import _, told
from webclassify.web.screens import background, database, error_beside, form_page

blueprint = Blueprint("training", __name__, url_prefix="/model")

MAX_WORDS = 10_000
_TERM_LINE = re.compile(r"([^\s=:,]+)[\s=:,]+(\S+)")


class _Form(NamedTuple):
    """What the training form shows."""

    name: str = ""
    recipe: Recipe = Recipe()
    choices: in_database.Choices = in_database.Choices()


def begin(kind: str, subject: str, task: Callable[[Track], str], asked: _Form | None = None) -> ResponseReturnValue:
    background("model").start(kind, subject, task, asked)
    return redirect(url_for("training.progress"))


@blueprint.route("/train", methods=["GET", "POST"])
def train() -> ResponseReturnValue:
    """With no ``corpus``, the labels are those of the corrected pages, or with ``names``, those that are typed.

    ``like`` names a model whose choices are offered. With ``again``, those of the training that did not finish are.
    """
    corpus, corrected = None, in_database.corrected_sizes(database())
    if "corpus" in request.args:
        corpus = in_database.list_corpora(database()).get(request.args.get("corpus", 0, int)) or abort(404)
    from_names, stored = not corpus and "names" in request.args, in_database.count_uncorrected(database())
    sizes = corpus["sizes"] if corpus else {} if from_names else corrected
    errors: dict[str, str] = {}
    if request.method == "POST":
        stored_pages = from_names or "stored_pages" in request.form
        name, recipe = _name(errors), _recipe(errors)
        glossary = _glossary(errors, sizes, has_pages=stored_pages and stored > 0)
        if recipe and not errors:
            new_labels = "new_labels" in request.form or not (corpus or from_names)
            corrections = not corpus or "corrections" in request.form or new_labels
            recipe = replace(recipe, glossary=glossary)
            excerpts = "excerpts" in request.form
            task = partial(in_database.train_and_test, database(), name, corpus, recipe, corrections)
            task = partial(task, new_labels=new_labels, stored_pages=stored_pages, excerpts=excerpts)
            made = in_database.Choices(
                corpus["id"] if corpus else None, corrections, new_labels, stored_pages, excerpts
            )
            with error_beside(errors, "form"):  # other work may be under way
                return begin("train", name, task, _Form(name, recipe, made))
    name, offered, choices = _offered(errors)
    return form_page(
        "model/train.html",
        errors,
        corpus=corpus,
        corrected=corrected,
        sizes=sizes,
        from_names=from_names,
        stored=stored,
        ticked=request.form if request.method == "POST" else [box for box, on in asdict(choices).items() if on],
        glossary="\n".join(f"{label}: {words}" if words else label for label, words in offered.glossary.items()),
        name=name,
        fields=DEFAULT_FIELDS | dict(offered.weights.fields),
        terms="\n".join(f"{term} {weight:g}" for term, weight in offered.weights.terms.items()),
        noise_words=" ".join(offered.segmenter.noise_words),
    )


@blueprint.app_template_global()
def training_path(choices: in_database.Choices, **more: Any) -> str:
    """Of the form on which these choices were made."""
    from_names = not (choices.corpus_id or choices.new_labels)
    return url_for("training.train", corpus=choices.corpus_id, names=1 if from_names else None, **more)


@blueprint.get("/progress")
def progress() -> ResponseReturnValue:
    work, report = background("model").latest, None
    if work and work.kind in ("train", "teach") and (model := in_database.kept_model(database(), work.result)):
        report = in_database.report_of(database(), model.fingerprint)
    return render_template("model/progress.html", work=work, report=report)


@blueprint.post("/progress/stop")
def stop() -> ResponseReturnValue:
    if work := background("model").latest:
        work.stopping = True
    return redirect(url_for(".progress"))


def _offered(errors: dict[str, str]) -> _Form:
    if "again" in request.args and (work := background("model").latest) and isinstance(work.asked, _Form):
        if work.problem and request.method == "GET":
            errors["form"] = told(work.problem)
        return work.asked
    if like := in_database.kept_model(database(), request.args.get("like", "")):
        choices = in_database.choices_of(database(), like.fingerprint) or in_database.Choices()
        return _Form(like.name.partition("@")[0], like.recipe, choices)
    return _Form()


def _name(errors: dict[str, str]) -> str:
    with error_beside(errors, "name"):
        in_database.check_model_name(name := request.form.get("name", "").strip())
    return name


def _glossary(errors: dict[str, str], sizes: dict[str, int], *, has_pages: bool) -> dict[str, str]:
    try:
        glossary = parse_glossary(request.form.get("glossary", ""))
        for label in glossary:
            check_label(label)
    except UserError as error:
        errors["glossary"] = told(error)
        return {}
    if sum(len(words.split()) for words in glossary.values()) > MAX_WORDS:
        errors["glossary"] = _("Give at most {:,} words.").format(MAX_WORDS)
    elif len(glossary.keys() | sizes.keys()) < 2:
        errors["glossary"] = _("Give at least two labels, one a line.")
    elif not has_pages and (named := [label for label in glossary if label not in sizes]):
        errors["glossary"] = _("{} has no examples, so it can only be learnt from stored pages.").format(named[0])
    return glossary


def _recipe(errors: dict[str, str]) -> Recipe | None:
    fields = {}
    for field, default in DEFAULT_FIELDS.items():
        if (weight := _weight(request.form.get(field, "").strip() or str(default))) is None:
            errors[field] = _("Give a number from 0 to {}.").format(MAX_WEIGHT)
        elif weight != default:
            fields[field] = weight
    if fields.get("title") == fields.get("body") == 0:
        errors["body"] = _("The title and the text cannot both be 0.")
    terms, noise_words = _terms(errors), listed_words(request.form.get("noise_words", ""))
    for field, count in {"terms": len(terms), "noise_words": len(noise_words)}.items():
        if count > MAX_WORDS:
            errors[field] = _("Give at most {:,} words.").format(MAX_WORDS)
    with error_beside(errors, "terms"):
        return None if errors else in_database.weighted_recipe(fields, terms, noise_words)
    return None


def _terms(errors: dict[str, str]) -> dict[str, float]:
    terms = {}
    for number, line in enumerate(unicodedata.normalize("NFKC", request.form.get("terms", "")).splitlines(), 1):
        if (found := _TERM_LINE.fullmatch(line.strip())) and (weight := _weight(found[2])) is not None:
            terms[found[1]] = weight
        elif line.strip():
            errors["terms"] = _("Line {} should be a word, a space and a number from 0 to {}.").format(
                number, MAX_WEIGHT
            )
            break
    return terms


def _weight(typed: str) -> float | None:
    with suppress(ValueError):
        if 0 <= (weight := float(typed)) <= MAX_WEIGHT:
            return weight
    return None
