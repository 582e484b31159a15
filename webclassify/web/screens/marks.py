"""Find: mark a crawl's pages as on or off the topic."""

import threading

from flask import Blueprint, abort, current_app, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.find import marks
from webclassify.web.paths import screen_path
from webclassify.web.screens import database

blueprint = Blueprint("marks", __name__, url_prefix="/find")

FEW, MANY = 5, 50
_PATIENCE_SECONDS = 0.15
_ANSWERS = {"on": True, "off": False, "undo": None}


@blueprint.app_template_global()
def review_of(crawl: str) -> marks.Review:
    review = marks.review(database(), crawl, MANY if "more" in request.args else FEW)
    if review.is_judging and not _is_being_judged(crawl):  # the server was restarted half way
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
    _judge_again(crawl).join(_PATIENCE_SECONDS)
    return redirect(f"{screen_path()}#marks")


def _judge_again(crawl: str) -> threading.Thread:
    """In the background, as a large crawl takes seconds."""
    thread = _threads()[crawl] = threading.Thread(target=marks.judge_again, args=(database(), crawl), daemon=True)
    thread.start()
    return thread


def _is_being_judged(crawl: str) -> bool:
    return crawl in _threads() and _threads()[crawl].is_alive()


def _threads() -> dict[str, threading.Thread]:
    threads: dict[str, threading.Thread] = current_app.extensions.setdefault("judging", {})
    return threads
