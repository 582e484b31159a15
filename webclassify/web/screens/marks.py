"""Find: mark a crawl's pages as on or off the topic."""

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.find import marks
from webclassify.web.paths import screen_path
from webclassify.web.screens import background, database

blueprint = Blueprint("marks", __name__, url_prefix="/find")

FEW, MANY = 5, 50
_PATIENCE_SECONDS = 0.15
_ANSWERS = {"on": True, "off": False, "undo": None}


@blueprint.app_template_global()
def review_of(crawl: str) -> marks.Review:
    review = marks.review(database(), crawl, MANY if "more" in request.args else FEW)
    if review.is_judging and not background("judge", crawl).is_busy:  # the server was restarted half way
        _judge_again(crawl)
    return review


@blueprint.app_template_global()
def judgements_of(url: str) -> dict[str, marks.Shown]:
    return marks.judgements(database(), url)


@blueprint.post("/mark")
def mark() -> ResponseReturnValue:
    crawl, answer = request.form["crawl"], request.form["mark"]
    if not crawl or answer not in _ANSWERS:
        abort(400)
    marks.mark_pages(database(), crawl, {request.form["url"]: _ANSWERS[answer]})
    _judge_again(crawl, _PATIENCE_SECONDS)
    return redirect(f"{screen_path()}#marks")


def _judge_again(crawl: str, patience: float = 0) -> None:
    """In the background, as a large crawl takes seconds."""
    opened = database()
    background("judge", crawl).take_over("judge", crawl, lambda _: str(marks.judge_again(opened, crawl)), patience)
