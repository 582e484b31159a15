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
from webclassify.crawling.arguments import between_commas
from webclassify.entities import Digest
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.text.segmenters import listed_words
from webclassify.web.language import _, explain, language, time_zone
from webclassify.web.screens import database, form_page
from webclassify.web.screens.watch_words import sent_schedule

blueprint = Blueprint("watch_digests", __name__, url_prefix="/watch/digests")


@blueprint.get("/")
def index(errors: dict[str, str] | None = None) -> str:
    listed = [(one, _told(one.locked or one.problem or "", one)) for one in digests.list_digests(database())]
    further = {one.id: digests.further_sources(database(), one) for one, _problem in listed}
    return render_template("watch/digests.html", digests=listed, further=further, errors=errors or {}, **_choices())


@blueprint.post("/")
def add() -> ResponseReturnValue:
    if errors := _save(None):
        return index(errors), 400
    flash(_("The digest is set up. Send a test to see that it arrives."))
    return redirect(url_for(".index"))


@blueprint.route("/<int:digest_id>", methods=["GET", "POST"])
def edit(digest_id: int) -> ResponseReturnValue:
    digest, errors = _find(digest_id), dict[str, str]()
    if request.method == "POST" and not (errors := _save(digest)):
        flash(_("Saved."))
        return redirect(url_for(".index"))
    return form_page("watch/digest.html", errors, digest=digest, **_choices())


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


def _choices() -> dict[str, Any]:
    return {"groups": list_tasks(database()), "subjects": {one.id: one.name for one in list_subjects(database())}}


def _save(old: Digest | None) -> dict[str, str]:
    """The form, as a new digest or over the ``old`` one. Return its error, by its field."""
    form, field = request.form, "name"
    try:
        given: dict[str, Any] = {"name": checked_name(form.get("name", ""), "digest")}
        field = "group"
        given["task_ids"] = _chosen(form.getlist("group"), [task.id for task in list_tasks(database())])
        if old and old.task_ids and not (given["task_ids"] or old.source_ids):
            raise UserError(_("Tick at least one."))
        field = "subject"
        subject_ids = _chosen(form.getlist("subject"), [subject.id for subject in list_subjects(database())])
        given |= {"subject_id": next(iter(subject_ids), None), "keywords": between_commas(form.get("keywords", ""))}
        if not old or given["keywords"] != old.keywords:  # one from the command line may hold a space
            given["keywords"] = listed_words(form.get("keywords", ""))
        field = "time"
        if (choice := form.get("schedule", "run")) != "keep":
            schedule = None if choice == "run" else sent_schedule()
            is_alike = old and bool(old.schedule) == bool(schedule)
            given |= {"schedule": schedule} | ({} if is_alike else {"even_if_empty": bool(schedule)})
        field = "target"
        if old:
            given |= _changed_delivery(old)
            digests.edit_digest(database(), old.name, lambda digest: replace(digest, **given))
        else:
            digests.create_digest(database(), replace(sent_delivery(given["name"]), **given))
    except UserError as error:
        return {"name" if isinstance(error, NameTakenError) else field_of(error, field): explain(error)}
    return {}


def _changed_delivery(old: Digest) -> dict[str, Any]:
    """The form never shows a URL or a secret, so an empty field keeps what is saved."""
    target, secret, *account = (
        request.form.get(name, "").strip() for name in ("target", "secret", "server", "sender", "password")
    )
    if old.format == "email" and (recipients := recipients_in(target or old.target)):
        return {"target": ", ".join(recipients), "secret": account_url(*account) if any(account) else old.secret}
    if not target:
        return {"secret": secret or old.secret}
    sent = sent_delivery(old.name)
    return {"target": sent.target, "secret": sent.secret}


def _chosen(sent: list[str], known: list[int]) -> list[int]:
    """One that is gone must not leave a digest of everything."""
    if not set(sent) <= {"", *map(str, known)}:
        raise UserError(_("That has been removed. Choose another."))
    return [number for number in known if str(number) in sent]


def _find(digest_id: int) -> Digest:
    return next((one for one in digests.list_digests(database()) if one.id == digest_id), None) or abort(404)


def _told(problem: str, digest: Digest) -> str:
    return explain(problem.replace(digests.shown_target(digest), "…"))
