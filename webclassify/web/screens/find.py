"""Find: start a topic crawl, and watch it."""

from flask import Blueprint, redirect, render_template, request
from flask.typing import ResponseReturnValue

from webclassify.actions.running.live import recent_crawls
from webclassify.find.topics import topic_choices
from webclassify.web.language import _
from webclassify.web.screens import database, form_page
from webclassify.web.screens.crawls import followed, job_path, start_from_form

blueprint = Blueprint("find", __name__, url_prefix="/find")


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    choices, errors = topic_choices(database()), {}
    if request.method == "POST":
        # An option of the list holds the model with its label, so only what was offered can be named.
        offered = {"|": ("", "")} | {f"{model}|{name}": (model, name) for model, name in choices.all()}
        model, topic = offered.get(request.form.get("topic", "|"), (None, ""))
        if model is None:
            errors["topic"] = _("Choose one from the list.")
        arguments = {name: request.form.get(name, "") for name in ("keywords", "scope", "keep", "since", "until")}
        if job := start_from_form("topic", arguments | {"model": model or "", "topic": topic}, errors):
            return redirect(job_path(job))
    crawls = recent_crawls(database(), "topic")
    return form_page("find/start.html", errors, choices=choices, crawls=crawls)


@blueprint.get("/<int:job_id>")
def live(job_id: int) -> ResponseReturnValue:
    return render_template("find/live.html", crawl=followed(job_id, "topic"))
