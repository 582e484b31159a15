"""Find: start a topic crawl, and watch it."""

from flask import Blueprint, render_template, request
from flask.typing import ResponseReturnValue

from webclassify.find.topics import topic_choices
from webclassify.web.language import _
from webclassify.web.screens import database
from webclassify.web.screens.crawl_form import CrawlForm
from webclassify.web.screens.crawls import followed

blueprint = Blueprint("find", __name__, url_prefix="/find")

_AS_IT_IS = "="  # the topic of an edited crawl, where a command gave it one that the list lacks


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    form, choices = CrawlForm("topic"), topic_choices(database())
    # An option of the list holds the model with its label, so only what was offered can be named.
    offered = {"|": ("", "")} | {f"{model}|{name}": (model, name) for model, name in choices.all()}
    had = form.filled.get("model", ""), form.filled.get("topic", "")
    before = next((option for option, meaning in offered.items() if meaning == had), _AS_IT_IS)
    chosen = request.form.get("topic", before)
    if chosen not in (*offered, before):
        form.errors["topic"] = _("Choose one from the list.")
    model, topic = offered.get(chosen, had)
    arguments = {name: request.form.get(name, "") for name in ("keywords", "scope", "keep", "since", "until")}
    shown = {"choices": choices, "chosen": chosen, "own_topic": _AS_IT_IS if before == _AS_IT_IS else None}
    return form.respond("find/start.html", arguments | {"model": model, "topic": topic}, **shown)


@blueprint.get("/<int:job_id>")
def live(job_id: int) -> ResponseReturnValue:
    return render_template("find/live.html", crawl=followed(job_id, "topic"))
