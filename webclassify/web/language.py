"""Chinese and English. Each text is written in both, where it is used, so that neither can fall behind."""

from collections.abc import Sequence

from flask import Blueprint, flash, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.errors import UserError
from webclassify.files.remarks import Remark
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
