"""The user's language and time zone."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from flask import Blueprint, flash, g, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.actions.running.problems import in_plain_words
from webclassify.errors import UserError
from webclassify.schedules import Schedule
from webclassify.translation import LANGUAGES, gettext, translate
from webclassify.web.paths import local_path

blueprint = Blueprint("language", __name__)
_MOST_REMARKS = 5  # they travel in a cookie
_COOKIE = "webclassify_language"


@blueprint.app_template_global()
def language() -> str:
    """The one chosen, else the browser's, else Chinese."""
    chosen = request.cookies.get(_COOKIE)
    if chosen in LANGUAGES:
        return chosen
    liked = (tag[:2].lower() for tag in request.accept_languages.values())
    return next((tag for tag in liked if tag in LANGUAGES), "zh")


@blueprint.app_template_global()
def _(text: str, context: str | None = None) -> str:
    """A screen's text. ``context`` tells apart two meanings of the same English words."""
    return gettext(text, language(), context)


@blueprint.app_template_global()
def time_zone() -> ZoneInfo:
    """The browser's, once a screen has told it; else this machine's."""
    if "zone" not in g:
        try:
            g.zone = Schedule.parse(timezone=request.cookies.get("webclassify_zone")).zone
        except UserError:
            g.zone = Schedule.parse().zone
    zone: ZoneInfo = g.zone
    return zone


@blueprint.app_template_global()
def told(message: object) -> str:
    """An error, a remark or a stored problem."""
    return translate(message, language())


@blueprint.app_template_filter()
def explain(problem: UserError | str | None) -> str:
    """As ``told``, but a cause that is known is put in plain words."""
    return told(in_plain_words(str(problem or "")))


def flash_remarks(remarks: Sequence[str]) -> None:
    for remark in remarks[:_MOST_REMARKS]:
        flash(told(remark)[:200], "warn")
    if (more := len(remarks) - _MOST_REMARKS) > 0:
        flash(_("And {} more such remarks.").format(more), "warn")


@blueprint.get("/language/<any(zh, en):chosen>")
def choose(chosen: str) -> ResponseReturnValue:
    response = redirect(local_path(request.args.get("next")))
    response.set_cookie(_COOKIE, chosen, max_age=365 * 24 * 3600, samesite="Lax")
    return response
