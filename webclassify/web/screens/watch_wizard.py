"""The wizard that adds a column: check, pick, test, schedule."""

import secrets
import threading
from collections.abc import Callable
from contextlib import suppress

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running import column_tasks
from webclassify.actions.running.home_pages import typed_home
from webclassify.crawling.network.credentials import parse_cookies
from webclassify.errors import Cause, UserError
from webclassify.names import MAX_NAME, checked_name
from webclassify.templates.picking import hits_of
from webclassify.watch import wizard
from webclassify.watch.wizard import Draft, Part
from webclassify.web.language import _, explain
from webclassify.web.screens import database, form_page, watch, watch_sites
from webclassify.web.screens.watch_sandbox import sandboxed
from webclassify.web.screens.watch_words import sent_plan

blueprint = Blueprint("watch_wizard", __name__, url_prefix="/watch/new")

MAX_DRAFTS = 20
_LONGEST_IN_A_COOKIE = 2800
_keeping = threading.Lock()


@blueprint.post("")
def begin() -> ResponseReturnValue:
    form, field = request.form, "cookies"
    try:
        cookies = parse_cookies([form.get("cookies", "")])
        field = "url"
        draft = wizard.begin(database(), form.get("url", ""), render="render" in form, cookies=cookies)
        if Cause.HOME_PAGE in (draft.preview.problem or "") and not (cookies or draft.source.headers):
            return watch_sites.look_at([typed_home(draft.source.url)], render=draft.source.render)
    except UserError as error:
        return watch.columns({field: explain(error)}), 400
    return redirect(url_for(".check", token=_keep(secrets.token_urlsafe(9), draft)))


@blueprint.post("/from/<int:source_id>")
def begin_again(source_id: int) -> ResponseReturnValue:
    try:
        draft = wizard.begin(database(), watch.find_column(source_id).source.url, render=False, cookies={})
    except UserError as error:
        abort(400, explain(error))
    return redirect(url_for(".check", token=_keep(secrets.token_urlsafe(9), draft)))


@blueprint.route("/<token>", methods=["GET", "POST"])
def check(token: str) -> ResponseReturnValue:
    step = wizard.with_browser if request.form.get("do") == "render" else wizard.without_picks
    return _screen("check", token, step)


@blueprint.route("/<token>/pick/<any(list, notice):part>", methods=["GET", "POST"])
def pick(token: str, part: Part) -> ResponseReturnValue:
    form = request.form
    role, number, name = form.get("role", ""), form.get("number", -1, int), form.get("name", "")

    def step(draft: Draft) -> Draft:
        if "remove" in form:
            return wizard.remove_field(draft, part, form.get("field", ""))
        if "field" in form:
            return wizard.rename_field(draft, part, form["field"], form.get("new_name", ""))
        if role in ("rows", "next"):
            return (wizard.pick_list if role == "rows" else wizard.pick_next)(draft, number)
        return wizard.pick_field(draft, part, number, name if role == "own" else role)

    return _screen("pick", token, step, part=part)


@blueprint.get("/<token>/page/<any(list, notice):part>")
def page(token: str, part: Part) -> ResponseReturnValue:
    draft = _draft(token)
    document = draft.document(part)
    if part == "list":
        choices = [draft.list_section.rows] if draft.list_section else []
    else:
        choices = [field.select for field in draft.template.fields.values()]
    hits = (next(filter(None, (hits_of(document.root, each) for each in selectors)), []) for selectors in choices)
    return sandboxed(document, {hit for found in hits for hit in found})


@blueprint.route("/<token>/test", methods=["GET", "POST"])
def test(token: str) -> ResponseReturnValue:
    return _screen("test", token, lambda draft: wizard.try_other_pages(draft, request.form.get("other", "")))


@blueprint.route("/<token>/schedule", methods=["GET", "POST"])
def schedule(token: str) -> ResponseReturnValue:
    draft, errors = _draft(token), {}
    if request.method == "POST":
        field = "name"
        try:
            name = checked_name(request.form.get("name", ""), "column")
            field = "time"
            plan = sent_plan()
        except UserError as error:
            errors[field] = explain(error)
        else:
            source = wizard.save(database(), draft, name)
            if plan:
                column_tasks.schedule_source(database(), source, plan)
            if column_tasks.check_now(database(), source):
                flash(_("The column is watched, and a check has started."))
            else:
                flash(_("The column is saved. It is paused, so no check has started."), "warn")
            _drop(token)
            return redirect(url_for("watch.column", source_id=source.id))
    groups = column_tasks.collect_tasks(database())
    return form_page(
        "watch/schedule.html",
        errors,
        token=token,
        draft=draft,
        name=draft.source.name or draft.preview.title[:MAX_NAME],
        groups=groups,
        current=[task for task in groups if draft.source.url in task.sources],
    )


def _screen(name: str, token: str, step: Callable[[Draft], Draft], **values: object) -> ResponseReturnValue:
    """Show the screen, or take its form's step. A step that fails leaves the draft as it was."""
    draft, problem = _draft(token), None
    if request.method == "POST":
        try:
            _keep(token, step(draft))
            return redirect(request.path)
        except UserError as error:
            problem = explain(error)
    shown = render_template(f"watch/{name}.html", token=token, draft=draft, problem=problem, **values)
    return shown, 400 if problem else 200


def _drafts() -> dict[str, Draft]:
    """They hold whole pages and perhaps a cookie, so they stay in the server's memory."""
    drafts: dict[str, Draft] = current_app.extensions.setdefault("watch_drafts", {})
    return drafts


def _keep(token: str, draft: Draft) -> str:
    with _keeping:
        drafts = _drafts()
        drafts.pop(token, None)
        drafts[token] = draft
        if len(drafts) > MAX_DRAFTS:
            del drafts[next(iter(drafts))]
    # The browser holds enough of its latest draft to outlast a restart of the server.
    session.pop("draft", None)
    with suppress(UserError):
        if len(sealed := wizard.sealed(draft)) <= _LONGEST_IN_A_COOKIE:
            session["draft"] = {token: sealed}
    return token


def _drop(token: str) -> None:
    with _keeping:
        _drafts().pop(token, None)
    if token in session.get("draft", {}):
        del session["draft"]


def _draft(token: str) -> Draft:
    with _keeping:
        draft = _drafts().get(token)
    if not draft and (sealed := session.get("draft", {}).get(token)):
        _keep(token, draft := wizard.resume(database(), sealed))
    return draft or abort(410, _("This draft has expired. Paste the URL again."))
