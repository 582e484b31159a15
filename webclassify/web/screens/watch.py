"""The board of watched columns, a column's own screen, and its runs."""

from dataclasses import replace
from urllib.parse import urlsplit

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running import board, column_tasks, jobs, tasks
from webclassify.actions.running.board import Watched
from webclassify.crawling.network.credentials import parse_cookies
from webclassify.entities import Job
from webclassify.errors import UserError
from webclassify.names import checked_name
from webclassify.templates import TemplateError
from webclassify.watch import sources
from webclassify.web.language import _, flash_remarks
from webclassify.web.screens import database, form_page
from webclassify.web.screens.watch_words import explain, sent_plan, sent_schedule

blueprint = Blueprint("watch", __name__, url_prefix="/watch")

COLUMNS_PER_PAGE = 25
RUNS_PER_PAGE = 10
NEWS_DAYS = 7
LOG_CHARACTERS = 50_000
_LATEST_CHANGES = 10


@blueprint.get("/")
def columns(errors: dict[str, str] | None = None) -> str:
    every = board.watched_columns(database())
    words = request.args.get("q", "").strip().casefold()
    found = [column for column in every if words in f"{column.source.name} {column.source.url}".casefold()]
    page = min(_page(), max(1, -(-len(found) // COLUMNS_PER_PAGE)))
    shown = found[(page - 1) * COLUMNS_PER_PAGE : page * COLUMNS_PER_PAGE]
    return render_template(
        "watch/board.html",
        every=every,
        shown=shown,
        page=page,
        has_more=len(found) > page * COLUMNS_PER_PAGE,
        notices=board.notice_counts(database(), shown),
        news=board.count_news(database(), NEWS_DAYS),
        errors=errors or {},
    )


@blueprint.get("/columns/<int:source_id>")
def column(source_id: int) -> str:
    found, page = find_column(source_id), _page()
    runs = board.runs_of(database(), found, skip=(page - 1) * RUNS_PER_PAGE, limit=RUNS_PER_PAGE + 1)
    return render_template(
        "watch/column.html",
        column=found,
        runs=runs[:RUNS_PER_PAGE],
        page=page,
        has_more=len(runs) > RUNS_PER_PAGE,
        notices=board.notice_counts(database(), [found]).get(source_id, 0),
        changes=board.headlines(database(), _LATEST_CHANGES, source_id=source_id),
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


@blueprint.post("/columns/<int:source_id>/<any(run, pause, resume, stop):order>")
def control(source_id: int, order: str) -> ResponseReturnValue:
    found = find_column(source_id)
    if order == "stop":
        for job in found.running:
            jobs.stop_job(database(), job.id)
    elif order == "run":
        column_tasks.check_now(database(), found.source)
    else:
        for task in found.tasks:
            (tasks.pause_task if order == "pause" else tasks.resume_task)(database(), task.name)
    return redirect(url_for(".column", source_id=source_id))


@blueprint.get("/columns/<int:source_id>/runs/<int:job_id>")
def run(source_id: int, job_id: int) -> str:
    found, job = find_column(source_id), jobs.get_job(database(), job_id)
    if job.task_id not in [task.id for task in found.tasks]:
        abort(404)
    return render_template(
        "watch/run.html",
        column=found,
        job=job,
        counts=jobs.job_counts(database(), job),
        changes=board.headlines(database(), _LATEST_CHANGES, run_id=job.run_id or 0),
        problem=_without_node(job.problem or "", job),
        log=_without_node(jobs.job_log(database(), job.id), job)[-LOG_CHARACTERS:],
    )


@blueprint.route("/import", methods=["GET", "POST"])
def import_sheet() -> ResponseReturnValue:
    errors = {}
    if request.method == "POST":
        field = "time"
        try:
            schedule = sent_schedule()
            field = "file"
            if not (upload := request.files.get("file")):
                raise UserError(_("Choose a file."))
            group = request.form.get("group", "")
            done = column_tasks.import_upload(database(), upload.stream, upload.filename or "", group, schedule)
        except UserError as error:
            errors[field] = explain(error)
        else:
            flash(_imported(done))
            flash_remarks(done.remarks)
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


def _page() -> int:
    return min(max(1, request.args.get("page", 1, int)), 100_000)


def _without_node(text: str, job: Job) -> str:
    address = urlsplit(job.node or "").netloc.rpartition("@")[2]
    return text.replace(address, "…") if address else text
