"""Results: search, read, correct and export."""

from datetime import date
from functools import partial
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.labelling.stored_labels import correct_labels
from webclassify.actions.results.export import export_stream, preview_corpus
from webclassify.actions.results.page_view import attachment_file, filter_choices, read_stored_page
from webclassify.actions.results.search import MAX_CHARACTERS, MAX_WORDS, parse_filters, parse_search, search
from webclassify.actions.results.subjects import list_subjects, on_subject
from webclassify.errors import UserError
from webclassify.facts.stories import shown as fact_shown
from webclassify.text.query import parse_query, words_of
from webclassify.text.snippets import Marked, mark
from webclassify.web.language import _, told
from webclassify.web.paging import Paged, asked_page, last_page
from webclassify.web.screens import database, error_beside, form_page
from webclassify.web.screens.crawls import crawl_title

blueprint = Blueprint("results", __name__, url_prefix="/results")
blueprint.add_app_template_global(fact_shown, "fact_shown")

PAGE_SIZE = 20
UNLABELLED = " "  # as a value of ``label``: no label can be a space
SHOWN_CHARACTERS = 100_000
_MARKED_PARAGRAPHS = 1000
_TYPED_FILTERS = ("label", "site", "crawl", "since", "until")
_FACT_FILTERS = ("kind", "issuer", "budget_over", "deadline_after")


@blueprint.get("/")
def index() -> ResponseReturnValue:
    labels, crawls = filter_choices(database())
    subjects = [subject.name for subject in list_subjects(database())]
    query, errors = _query(), _mistakes(crawls, subjects)
    number, found, last = asked_page(), None, 1
    if not errors:
        stretch = {"limit": PAGE_SIZE, "offset": (number - 1) * PAGE_SIZE}
        found = search(database(), query.get("words", ""), _filters(), newest="newest" in query, **stretch)
        if number > (last := last_page(found.total, PAGE_SIZE)):
            return redirect(url_for(".index", page=last, **query))
    if query.get("label", UNLABELLED) not in (UNLABELLED, *labels):
        labels.append(query["label"])
    choices = {"labels": [(label, label) for label in labels]}
    choices["crawls"] = [(name, crawl_title(name, with_section=True)) for name in crawls]
    choices["subjects"] = [(name, name) for name in subjects]
    shown = {"found": found, "query": query, "listed": Paged(found.hits if found else (), number, last)}
    return form_page("results/index.html", errors, unlabelled=UNLABELLED, **choices, **shown)


@blueprint.route("/page", methods=["GET", "POST"])
def page() -> ResponseReturnValue:
    url, errors = request.args.get("url", ""), dict[str, str]()
    if not (reading := read_stored_page(database(), url)):
        return render_template("results/missing.html", url=url), 404
    if request.method == "POST":
        label = None if "undo" in request.form else request.form.get("correction", "")
        with error_beside(errors, "correction"):
            correct_labels(database(), {url: label}, duplicates="duplicates" in request.form)
            if label and label.strip() not in reading.known_labels:
                flash(_("Saved. “{}” is a new label. If it is mistyped, correct it again.").format(label.strip()))
            else:
                flash(_("The label is saved."))
            return redirect(request.full_path)
    words = words_of(parse_query(request.args.get("words", "")[:MAX_CHARACTERS]))[:MAX_WORDS]
    shown = {"back": _back(), "limit": SHOWN_CHARACTERS, "reading": reading}
    marked = {"title": mark(reading.page["title"], words), "paragraphs": partial(_paragraphs, words)}
    return form_page("results/page.html", errors, **shown, **marked)


@blueprint.get("/files/<sha256>")
def attachment(sha256: str) -> ResponseReturnValue:
    path = attachment_file(database(), sha256) or abort(404)
    return send_file(path, mimetype="application/octet-stream", as_attachment=True)


@blueprint.get("/corpus")
def corpus() -> ResponseReturnValue:
    """A download cannot say what it left out, so this comes before it."""
    taken, left_out, undated = preview_corpus(database(), request.args.get("words", ""), _filters())
    return render_template("results/corpus.html", query=_query(), taken=taken, left_out=left_out, undated=undated)


@blueprint.get("/export.<any(xlsx, csv, jsonl, zip):kind>")
def export(kind: str) -> ResponseReturnValue:
    stream = export_stream(database(), kind, request.args.get("words", ""), _filters())
    return send_file(stream, as_attachment=True, download_name=f"webclassify-{date.today()}.{kind}")


@blueprint.app_template_global()
def page_path(url: str, row: int | None = None) -> str:
    """Each link on from a list carries the list and the row along, for the way back."""
    place: dict[str, Any] = {"page": request.args.get("page"), "row": row or request.args.get("row")}
    return url_for("results.page", url=url, **place, **_query())


def _back() -> str:
    row = request.args.get("row", type=int)
    return url_for(".index", page=request.args.get("page"), _anchor=f"row-{row}" if row else None, **_query())


def _paragraphs(words: list[str], text: str) -> list[Marked]:
    lines = [line.strip() for line in text.splitlines() if line.strip()]
    return [mark(line, words if number < _MARKED_PARAGRAPHS else ()) for number, line in enumerate(lines)]


def _query() -> dict[str, Any]:
    """What links carry along."""
    names = ("words", *_TYPED_FILTERS, *_FACT_FILTERS, "subject", "originals", "newest")
    return {name: request.args[name] for name in names if request.args.get(name)}


def _filters() -> Any:
    subject, filters = _query().get("subject"), _typed_filters()
    return on_subject(database(), subject, filters) if subject else filters


def _typed_filters() -> Any:
    query = _query()
    typed = {name: query.get(name) for name in (*_TYPED_FILTERS, *_FACT_FILTERS)}
    return parse_filters(**typed, originals="originals" in query, unlabelled=query.get("label") == UNLABELLED)


def _mistakes(crawls: list[str], subjects: list[str]) -> dict[str, str]:
    query, errors = _query(), {}
    for name in query.keys() & {*_TYPED_FILTERS, *_FACT_FILTERS}:
        try:
            parse_filters(**{name: query[name]})
        except UserError as error:
            errors[name] = _("Write a date such as 2024-03-05.") if name in ("since", "until") else told(error)
    if not errors:
        try:
            _typed_filters()
        except UserError:
            errors["until"] = _("The last day is before the first.")
    if (crawl := query.get("crawl", "").strip()) and crawl not in crawls:
        errors["crawl"] = _("There is no such crawl. It may have been removed.")
    if (subject := query.get("subject")) and subject not in subjects:
        errors["subject"] = _("There is no subject called {}.").format(subject)
    with error_beside(errors, "words"):
        parse_search(query.get("words", ""))
    return errors
