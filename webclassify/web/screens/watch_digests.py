"""Digests: send them by e-mail or to a webhook."""

from dataclasses import replace
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.results.subjects import list_subjects
from webclassify.actions.running import digests
from webclassify.actions.running.delivery import sending
from webclassify.actions.running.delivery.mail import AccountError, account_url, recipients_in
from webclassify.actions.running.tasks import list_tasks
from webclassify.entities import Digest
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.text.segmenters import listed_words
from webclassify.web.language import _, language, time_zone
from webclassify.web.screens import database
from webclassify.web.screens.watch_words import explain, sent_schedule

blueprint = Blueprint("watch_digests", __name__, url_prefix="/watch/digests")


@blueprint.get("/")
def index(errors: dict[str, str] | None = None) -> str:
    listed = [(one, _told(one.locked or one.problem or "", one)) for one in digests.list_digests(database())]
    return render_template(
        "watch/digests.html",
        digests=listed,
        groups=list_tasks(database()),
        subjects={subject.id: subject.name for subject in list_subjects(database())},
        further={one.id: digests.further_sources(database(), one) for one, _problem in listed},
        errors=errors or {},
    )


@blueprint.post("/")
def add() -> ResponseReturnValue:
    form, field = request.form, "name"
    try:
        name = checked_name(form.get("name", ""), "digest")
        field = "group"
        task_ids = _chosen(form.getlist("group"), [task.id for task in list_tasks(database())])
        field = "subject"
        subject_ids = _chosen(form.getlist("subject"), [subject.id for subject in list_subjects(database())])
        field = "time"
        schedule = None if form.get("schedule", "run") == "run" else sent_schedule()
        field = "target"
        digest = replace(
            sent_delivery(name),
            task_ids=task_ids,
            subject_id=next(iter(subject_ids), None),
            keywords=listed_words(form.get("keywords", "")),
            schedule=schedule,
            even_if_empty=bool(schedule),
        )
        digests.create_digest(database(), digest)
    except UserError as error:
        return index({"name" if isinstance(error, NameTakenError) else field_of(error, field): explain(error)}), 400
    flash(_("The digest is set up. Send a test to see that it arrives."))
    return redirect(url_for(".index"))


@blueprint.post("/<int:digest_id>/secrets")
def enter_again(digest_id: int) -> ResponseReturnValue:
    """What has not been delivered is kept, which removing the digest and adding it again would not do."""
    digest, form = _find(digest_id), request.form
    if not digest.locked:
        return redirect(url_for(".index"))
    try:
        if digest.format == "email":
            parts = (form.get(f"{part}-{digest.id}", "") for part in ("server", "sender", "target"))
            target, secret = digest.target, account_url(*parts)
        else:
            target = digests.checked_webhook(form.get(f"target-{digest.id}", "").strip())
            secret = form.get(f"secret-{digest.id}", "").strip()
        digests.edit_digest(
            database(), digest.name, lambda old: replace(old, target=target, secret=secret or old.secret)
        )
    except UserError as error:
        return index({f"target-{digest.id}": explain(error)}), 400
    flash(_("Saved."))
    return redirect(url_for(".index"))


@blueprint.post("/<int:digest_id>/<any(test, remove):order>")
def control(digest_id: int, order: str) -> ResponseReturnValue:
    digest = _find(digest_id)
    if order == "remove":
        digests.delete_digest(database(), digest.name)
        flash(_("The digest is removed."))
    else:
        try:
            sending.send_trial(database(), digest.name)
        except UserError as error:
            return index({f"digest-{digest.id}": _told(str(error), digest)}), 502
        flash(_("The test message was delivered."))
    return redirect(url_for(".index"))


def sent_delivery(name: str) -> Digest:
    """From the form's ``target`` with its ``secret`` or its mail account. It never names a file on the server."""
    form = request.form
    theirs: dict[str, Any] = {"language": language(), "timezone": time_zone().key}
    if recipients := recipients_in(form.get("target", "")):
        account = account_url(*(form.get(part, "") for part in ("server", "sender", "password")))
        return Digest(name, ", ".join(recipients), "email", account, **theirs)
    target = digests.checked_webhook(form.get("target", "").strip())
    return Digest(name, target, secret=form.get("secret"), **theirs)


def field_of(error: UserError, otherwise: str) -> str:
    return {digests.NeedlessSecretError: "secret", AccountError: "sender"}.get(type(error), otherwise)


def _chosen(sent: list[str], known: list[int]) -> list[int]:
    """One that is gone must not leave a digest of everything."""
    if not set(sent) <= {"", *map(str, known)}:
        raise UserError(_("That has been removed. Choose another."))
    return [number for number in known if str(number) in sent]


def _find(digest_id: int) -> Digest:
    return next((one for one in digests.list_digests(database()) if one.id == digest_id), None) or abort(404)


def _told(problem: str, digest: Digest) -> str:
    return explain(problem.replace(digests.shown_target(digest), "…"))
