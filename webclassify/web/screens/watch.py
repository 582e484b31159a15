"""The board of watched columns, a column's own screen, and its runs."""

from dataclasses import replace
from functools import partial
from urllib.parse import urlsplit

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running import board, column_tasks, digests, jobs, tasks
from webclassify.actions.running.board import Watched
from webclassify.crawling.network.credentials import parse_cookies
from webclassify.entities import Job
from webclassify.errors import UserError
from webclassify.names import checked_name
from webclassify.templates import TemplateError
from webclassify.watch import sources
from webclassify.web.language import _, explain, flash_remarks
from webclassify.web.paging import paged, paged_list
from webclassify.web.screens import database, form_page
from webclassify.web.screens.watch_words import sent_plan, sent_schedule

blueprint = Blueprint("watch", __name__, url_prefix="/watch")

COLUMNS_PER_PAGE = 25
NOTICES_PER_PAGE, CHECKS_PER_PAGE = 20, 10
MAX_ID = 2**31 - 1
NEWS_DAYS = 7
LOG_CHARACTERS = 50_000
_LATEST_CHANGES = 10


@blueprint.get("/")
def columns(errors: dict[str, str] | None = None) -> str:
    every = board.watched_columns(database())
    words = request.args.get("q", "").strip().casefold()
    found = [column for column in every if words in f"{column.source.name} {column.source.url}".casefold()]
    shown = paged_list(found, COLUMNS_PER_PAGE)
    return render_template(
        "watch/board.html",
        every=every,
        shown=shown,
        notices=board.notice_counts(database(), shown.rows),
        news=board.count_news(database(), NEWS_DAYS),
        undelivered=[one.name for one in digests.list_digests(database()) if one.failures or one.locked],
        errors=errors or {},
    )


@blueprint.get("/columns/<int:source_id>")
def column(source_id: int) -> str:
    found = find_column(source_id)
    return render_template(
        "watch/column.html",
        column=found,
        count=board.notice_counts(database(), [found]).get(source_id, 0),
        notices=paged(partial(board.listed_notices, database(), found.source), NOTICES_PER_PAGE, "notices"),
        checks=paged(partial(board.checks, database(), found.source), CHECKS_PER_PAGE),
    )


@blueprint.route("/columns/<int:source_id>/edit", methods=["GET", "POST"])
def edit(source_id: int) -> ResponseReturnValue:
    found, form, errors = find_column(source_id), request.form, {}
    templates = column_tasks.stored_templates(database())
    if request.method == "POST":
        choices = {"detect": None} | {f"use {name}": name for name in templates}
        template = choices.get(form.get("template", "keep"), found.source.template)
        field = "name"
        try:
            name = checked_name(form.get("name", ""), "column")
            field = "time"
            plan = sent_plan()
            field = "cookies"
            kept = {} if "forget_cookies" in form else found.source.cookies
            cookies = parse_cookies([form.get("cookies", "")]) or kept
            source = sources.edit_source(
                database(),
                found.source.url,
                lambda old: replace(old, name=name, render="render" in form, cookies=cookies, template=template),
            )
        except UserError as error:
            errors["template" if isinstance(error, TemplateError) else field] = explain(error)
        else:
            if plan:
                column_tasks.schedule_source(database(), source, plan)
            flash(_("Saved."))
            return redirect(url_for(".column", source_id=source_id))
    groups = column_tasks.collect_tasks(database())
    return form_page("watch/edit.html", errors, column=found, groups=groups, templates=templates)


@blueprint.post("/columns/<int:source_id>/remove")
def remove(source_id: int) -> ResponseReturnValue:
    column_tasks.stop_watching(database(), find_column(source_id).source)
    flash(_("The column is removed. What was collected is still in Results."))
    return redirect(url_for(".columns"))


@blueprint.post("/columns/<int:source_id>/<any(run, stop, pause, resume, 'pause-group', 'resume-group'):order>")
def control(source_id: int, order: str) -> ResponseReturnValue:
    found = find_column(source_id)
    if order == "run" and not column_tasks.check_now(database(), found.source):
        flash(_("Its group is being checked without it. Try again when that has ended."), "warn")
    elif order == "stop" and found.running:
        jobs.stop_job(database(), found.running.id)
    elif order in ("pause", "resume"):
        column_tasks.set_paused(database(), found.source, order == "pause")
    elif order.endswith("group") and found.group:
        (tasks.pause_task if order == "pause-group" else tasks.resume_task)(database(), found.group.name)
    return redirect(url_for(".column", source_id=source_id))


@blueprint.get(f"/columns/<int:source_id>/runs/<int(max={MAX_ID}):job_id>")
def run(source_id: int, job_id: int) -> str:
    found = find_column(source_id)
    [(job, counts)] = board.checks(database(), found.source, job_id=job_id, limit=1) or abort(404)
    return render_template(
        "watch/run.html",
        column=found,
        job=job,
        counts=counts,
        changes=board.headlines(database(), _LATEST_CHANGES, run_id=job.run_id or 0, source_id=source_id),
        problem=_without_node(job.problem or "", job),
        log=_without_node(jobs.job_log(database(), job.id), job)[-LOG_CHARACTERS:],
    )


@blueprint.route("/import", methods=["GET", "POST"])
def import_sheet() -> ResponseReturnValue:
    errors = {}
    if request.method == "POST":
        field, remarks = "time", list[str]()
        try:
            schedule = sent_schedule()
            field = "file"
            if not (upload := request.files.get("file")):
                raise UserError(_("Choose a file."))
            group = request.form.get("group", "")
            done = column_tasks.import_upload(
                database(), upload.stream, upload.filename or "", group, schedule, remarks.append
            )
        except UserError as error:
            errors[field] = explain(error)
            flash_remarks(remarks)
        else:
            flash(_imported(done))
            flash_remarks(remarks)
            return redirect(url_for(".columns"))
    return form_page("watch/import.html", errors)


def find_column(source_id: int) -> Watched:
    by_id = {column.source.id: column for column in board.watched_columns(database())}
    return by_id.get(source_id) or abort(404)


def _imported(done: sources.Imported) -> str:
    told = _("Columns added: {}.").format(done.added)
    if done.known:
        told += _(" Known already: {}.").format(done.known)
    return told


def _without_node(text: str, job: Job) -> str:
    address = urlsplit(job.node or "").netloc.rpartition("@")[2]
    return text.replace(address, "…") if address else text
