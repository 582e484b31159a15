"""The brief as a page: each story of the last days once, with its facts."""

from dataclasses import replace
from datetime import datetime
from io import BytesIO

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.results import stars, subjects
from webclassify.actions.running import briefs, digests
from webclassify.actions.running.delivery.report import Report
from webclassify.actions.running.delivery.wording import Wording
from webclassify.crawling.arguments import between_commas
from webclassify.entities import Digest, Subject
from webclassify.web.language import _, language, time_zone
from webclassify.web.paths import local_path
from webclassify.web.screens import database

blueprint = Blueprint("watch_brief", __name__, url_prefix="/watch/brief")

MAX_SHOWN = 100
_MAX_DAYS = 366


@blueprint.get("/")
def index() -> str:
    whole = _report(scopes := _scopes(), MAX_SHOWN)
    report = whole.part([*whole.entries[:MAX_SHOWN], *whole.troubles], is_last=True)
    return render_template(
        "watch/brief.html",
        report=report,
        say=Wording(report),
        left_out=len(whole.entries) - len(report.entries),
        scopes=[(key, _label(one)) for key, one in scopes.items()],
        starred=stars.starred_urls(database()),
    )


@blueprint.get("/download")
def download() -> ResponseReturnValue:
    sheet = BytesIO(briefs.as_sheet(_report(_scopes(), None)))
    return send_file(sheet, as_attachment=True, download_name=f"{_('brief')}-{datetime.now():%Y%m%d}.xlsx")


@blueprint.post("/star")
def star() -> ResponseReturnValue:
    is_starred = "off" not in request.args
    deadline = stars.star(database(), request.args.get("url", ""), is_starred)
    if is_starred and deadline:
        flash(_("Starred. Digests will remind you before its deadline."))
    elif is_starred:
        flash(_("Starred. No coming deadline is known, so there is no reminder."))
    return redirect(local_path(request.args.get("next") or url_for(".index")))


def _scopes() -> dict[str, Subject | Digest]:
    """What a brief can be of, by its value in the form."""
    listed: list[Subject | Digest] = [*subjects.list_subjects(database()), *digests.list_digests(database())]
    return {f"{type(one).__name__.lower()}-{one.id}": one for one in listed}


def _label(scope: Subject | Digest) -> str:
    return (_("Subject: ") if isinstance(scope, Subject) else _("Digest: ")) + scope.name


def _report(scopes: dict[str, Subject | Digest], most_detailed: int | None) -> Report:
    scope = scopes.get(key) or abort(404) if (key := request.args.get("of")) else None
    like, subject = (None, scope) if isinstance(scope, Subject) else (scope, None)
    days, words = (
        min(max(1, request.args.get("days", 1, int)), _MAX_DAYS),
        between_commas(request.args.get("words", "")),
    )
    report = briefs.recent_brief(
        database(), days, language(), like=like, subject=subject, keywords=words, most_detailed=most_detailed
    )
    return replace(report, zone=time_zone())
