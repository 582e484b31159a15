"""The user's language and time zone. Each text is in Chinese and English where it is used, so neither falls behind."""

from collections.abc import Sequence
from zoneinfo import ZoneInfo

from flask import Blueprint, flash, g, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.errors import UserError
from webclassify.files.remarks import Remark
from webclassify.schedules import Schedule
from webclassify.web.paths import local_path

blueprint = Blueprint("language", __name__)
_MOST_REMARKS = 5  # they travel in a cookie
_COOKIE = "webclassify_language"


@blueprint.app_template_global()
def language() -> str:
    """The one chosen, else the browser's, else Chinese."""
    chosen = request.cookies.get(_COOKIE)
    if chosen in ("zh", "en"):
        return chosen
    liked = (tag[:2].lower() for tag in request.accept_languages.values())
    return next((tag for tag in liked if tag in ("zh", "en")), "zh")


@blueprint.app_template_global()
def t(english: str, chinese: str) -> str:
    return chinese if language() == "zh" else english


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


def told(error: UserError) -> str:
    return t(str(error), error.chinese or str(error))


def flash_remarks(remarks: Sequence[Remark]) -> None:
    for remark in remarks[:_MOST_REMARKS]:
        flash(t(*remark)[:200])
    if (more := len(remarks) - _MOST_REMARKS) > 0:
        flash(t(f"And {more} more such remarks.", f"另有 {more} 条类似的提示。"))


@blueprint.get("/language/<any(zh, en):chosen>")
def choose(chosen: str) -> ResponseReturnValue:
    response = redirect(local_path(request.args.get("next")))
    response.set_cookie(_COOKIE, chosen, max_age=365 * 24 * 3600, samesite="Lax")
    return response
