"""Subjects: name one, see what it would have matched, and accept further words."""

from dataclasses import replace
from functools import partial

from flask import Blueprint, abort, current_app, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.results import subjects
from webclassify.actions.results.fact_filters import CONDITIONS, parse_fact_filters
from webclassify.actions.results.search import search
from webclassify.actions.running.background import SlowAnswer
from webclassify.crawling.arguments import between_commas
from webclassify.entities import Subject
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.web.language import _, told
from webclassify.web.screens import database, form_page

blueprint = Blueprint("watch_subjects", __name__, url_prefix="/watch/subjects")


@blueprint.route("/", methods=["GET", "POST"])
@blueprint.route("/<int:subject_id>", methods=["GET", "POST"])
def edit(subject_id: int = 0) -> ResponseReturnValue:
    subject, errors = _find(subject_id) if subject_id else Subject(""), dict[str, str]()
    if request.method == "POST" and (saved := _save(subject, errors)):
        flash(_("The subject is saved."))
        return redirect(url_for(".edit", subject_id=saved.id))
    return form_page(
        "watch/subjects.html",
        errors,
        subject=subject,
        subjects=subjects.list_subjects(database()),
        found=subject.id and search(database(), "", subjects.last_month(database(), subject.name), limit=10),
    )


@blueprint.get("/<int:subject_id>/words")
def suggest(subject_id: int) -> ResponseReturnValue:
    subject = _find(subject_id)
    suggesting = current_app.extensions.setdefault("suggesting", SlowAnswer())
    found = suggesting.poll(repr(subject), partial(subjects.suggest_words, database(), subject.name))
    return form_page("watch/words.html", {}, subject=subject, found=found)


@blueprint.post("/<int:subject_id>/words")
def accept(subject_id: int) -> ResponseReturnValue:
    subject = _find(subject_id)
    for word in request.form.getlist("word"):
        subject = subjects.with_word(subject, word)
    subjects.save_subject(database(), subject)
    return redirect(url_for(".edit", subject_id=subject.id))


@blueprint.post("/<int:subject_id>/remove")
def remove(subject_id: int) -> ResponseReturnValue:
    subjects.delete_subject(database(), _find(subject_id).name)
    flash(_("The subject is removed."))
    return redirect(url_for(".edit"))


def _find(subject_id: int) -> Subject:
    return next((one for one in subjects.list_subjects(database()) if one.id == subject_id), None) or abort(404)


def _save(subject: Subject, errors: dict[str, str]) -> Subject | None:
    form, field = request.form, "name"
    try:
        name = checked_name(form.get("name", subject.name), "subject")
        for field in CONDITIONS:
            parse_fact_filters(**{field: form.get(field)})
        field = "examples"
        kept = {name: text for name, text in subject.examples.items() if name not in form.getlist("dropped")}
        examples = kept | subjects.stored_examples(database(), form.get("examples", "").split())
        field = "labels"
        subjects.require_labels(database(), labels := between_commas(form.get("labels", "")))
        field = "words"
        given = replace(subject, name=name, words=form.get("words", ""), labels=labels, examples=examples)
        return subjects.save_subject(
            database(), replace(given, facts={name: form.get(name, "") for name in CONDITIONS})
        )
    except DatabaseUnavailableError:
        raise
    except UserError as error:
        errors["name" if isinstance(error, NameTakenError | subjects.InUseError) else field] = told(error)
        return None
