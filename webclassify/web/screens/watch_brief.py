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
from webclassify.web.language import _, language, time_zone
from webclassify.web.paths import local_path
from webclassify.web.screens import database

blueprint = Blueprint("watch_brief", __name__, url_prefix="/watch/brief")

MAX_SHOWN = 100
_MAX_DAYS = 366


@blueprint.get("/")
def index() -> str:
    whole = _report(MAX_SHOWN)
    report = whole.part([*whole.entries[:MAX_SHOWN], *whole.troubles], is_last=True)
    scopes = [(f"subject-{one.id}", _("Subject: ") + one.name) for one in subjects.list_subjects(database())]
    scopes += [(f"digest-{one.id}", _("Digest: ") + one.name) for one in digests.list_digests(database())]
    return render_template(
        "watch/brief.html",
        report=report,
        say=Wording(report),
        left_out=len(whole.entries) - len(report.entries),
        scopes=scopes,
        starred={page["url"] for page in stars.starred_pages(database())},
    )


@blueprint.get("/download")
def download() -> ResponseReturnValue:
    sheet = BytesIO(briefs.as_sheet(_report(None)))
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


def _report(most_detailed: int | None) -> Report:
    scope = request.args.get("of", "")
    like = next((one for one in digests.list_digests(database()) if scope == f"digest-{one.id}"), None)
    subject = next((one for one in subjects.list_subjects(database()) if scope == f"subject-{one.id}"), None)
    if scope and not (like or subject):
        abort(404)
    days, words = (
        min(max(1, request.args.get("days", 1, int)), _MAX_DAYS),
        between_commas(request.args.get("words", "")),
    )
    report = briefs.recent_brief(
        database(), days, language(), like=like, subject=subject, keywords=words, most_detailed=most_detailed
    )
    return replace(report, zone=time_zone())
