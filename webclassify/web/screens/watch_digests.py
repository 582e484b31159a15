"""Digests: send them to a webhook, or download one."""

from dataclasses import replace
from datetime import datetime
from io import BytesIO

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running import board, column_tasks, digests
from webclassify.actions.running.delivery import sending
from webclassify.entities import Digest
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.text.segmenters import listed_words
from webclassify.web.language import t
from webclassify.web.screens import database
from webclassify.web.screens.watch_words import explain, sent_schedule

blueprint = Blueprint("watch_digests", __name__, url_prefix="/watch/digests")

_MAX_DAYS = 366


@blueprint.get("/")
def index(errors: dict[str, str] | None = None) -> str:
    listed = [(one, _told(one.locked or one.problem or "", one)) for one in digests.list_digests(database())]
    groups = column_tasks.collect_tasks(database())
    further = {one.id: digests.further_sources(database(), one) for one, _ in listed}
    return render_template("watch/digests.html", digests=listed, groups=groups, further=further, errors=errors or {})


@blueprint.post("/")
def add() -> ResponseReturnValue:
    form, field = request.form, "name"
    groups = {"": None} | {str(task.id): task.id for task in column_tasks.collect_tasks(database())}
    try:
        name = checked_name(form.get("name", ""), "digest")
        field = "group"
        if (group := form.get("group", "")) not in groups:
            raise UserError(t("That has been removed. Choose another.", "所选的范围已被删除，请重新选择。"))
        field = "time"
        schedule = None if form.get("schedule", "run") == "run" else sent_schedule()
        field = "target"
        digest = Digest(
            name,
            digests.checked_webhook(form.get("target", "").strip()),  # never a file on the server
            secret=form.get("secret"),
            task_id=groups[group],
            keywords=listed_words(form.get("keywords", "")),
            schedule=schedule,
        )
        digests.create_digest(database(), digest)
    except UserError as error:
        field = {NameTakenError: "name", digests.NeedlessSecretError: "secret"}.get(type(error), field)
        return index({field: explain(error)}), 400
    flash(t("The digest is set up. Send a test to see that it arrives.", "推送已设置，可以发一条测试消息试试。"))
    return redirect(url_for(".index"))


@blueprint.post("/<int:digest_id>/secrets")
def enter_again(digest_id: int) -> ResponseReturnValue:
    """What has not been delivered is kept, which removing the digest and adding it again would not do."""
    digest, form = _find(digest_id), request.form
    if not digest.locked:
        return redirect(url_for(".index"))
    try:
        target = digests.checked_webhook(form.get(f"target-{digest.id}", "").strip())
        secret = form.get(f"secret-{digest.id}", "").strip()
        digests.edit_digest(
            database(), digest.name, lambda old: replace(old, target=target, secret=secret or old.secret)
        )
    except UserError as error:
        return index({f"target-{digest.id}": explain(error)}), 400
    flash(t("Saved.", "已保存。"))
    return redirect(url_for(".index"))


@blueprint.post("/<int:digest_id>/<any(test, remove):order>")
def control(digest_id: int, order: str) -> ResponseReturnValue:
    digest = _find(digest_id)
    if order == "remove":
        digests.delete_digest(database(), digest.name)
        flash(t("The digest is removed.", "推送已删除。"))
    else:
        try:
            sending.send_trial(database(), digest.name)
        except UserError as error:
            return index({f"digest-{digest.id}": _told(str(error), digest)}), 502
        flash(t("The test message was delivered.", "测试消息已送达。"))
    return redirect(url_for(".index"))


@blueprint.get("/download")
def download() -> ResponseReturnValue:
    days = min(max(1, request.args.get("days", 7, int)), _MAX_DAYS)
    sheet = board.digest_sheet(database(), days, listed_words(request.args.get("words", "")))
    return send_file(BytesIO(sheet), as_attachment=True, download_name=f"digest-{datetime.now():%Y%m%d}.xlsx")


def _find(digest_id: int) -> Digest:
    return next((one for one in digests.list_digests(database()) if one.id == digest_id), None) or abort(404)


def _told(problem: str, digest: Digest) -> str:
    return explain(problem.replace(digests.shown_target(digest), "…"))
