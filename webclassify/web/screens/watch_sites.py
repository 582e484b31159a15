"""Sites: find their columns from their home pages, and choose among what they offer."""

from dataclasses import replace
from urllib.parse import urljoin

from flask import Blueprint, abort, flash, redirect, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.results.subjects import save_subject
from webclassify.actions.running import briefs, column_tasks, digests, home_pages
from webclassify.actions.running.home_pages import Home
from webclassify.entities import Subject, Task
from webclassify.errors import UserError
from webclassify.watch.sources import list_sources
from webclassify.web.language import _, explain, flash_remarks, time_zone
from webclassify.web.paths import without_password
from webclassify.web.screens import database, form_page
from webclassify.web.screens.watch_digests import field_of, sent_delivery
from webclassify.web.screens.watch_words import sent_plan

blueprint = Blueprint("watch_sites", __name__, url_prefix="/watch/sites")


@blueprint.get("/")
def index(errors: dict[str, str] | None = None) -> ResponseReturnValue:
    """With ``site``, all the columns of that one; otherwise what each site offers."""
    homes, only = home_pages.list_homes(database()), request.args.get("site", type=int)
    shown = [_home(only)] if only else [home for home in homes if home.offers]
    groups = column_tasks.collect_tasks(database())
    return form_page(
        "watch/sites.html",
        errors or {},
        homes=homes,
        only=only,
        shown=shown,
        ticked={found.id for home in shown for found in home_pages.ticked(home)},
        names={source.url: source.name for source in list_sources(database())},
        groups=groups,
        group=next((task for task in groups if any(task.id == home.task_id for home in shown)), None),
    )


@blueprint.post("/")
def add() -> ResponseReturnValue:
    field = "homes"
    try:
        homes = [home_pages.typed_home(url) for url in request.form.get("homes", "").split()]
        field = "file"
        homes += _uploaded()
        field = "homes"
        if not homes:
            raise UserError(_("Give a home page, or a spreadsheet of them."))
        return look_at(homes, request.form.get("words", ""), render="render" in request.form)
    except UserError as error:
        return index({field: explain(error)})


def look_at(homes: list[Home], words: str = "", *, render: bool = False) -> ResponseReturnValue:
    home_pages.ask_for_looks(database(), home_pages.with_options(homes, words, render=render))
    return redirect(url_for("watch_sites.index"))


@blueprint.post("/choose")
def choose() -> ResponseReturnValue:
    """Of the columns that were shown, those without a tick are declined."""
    shown, ticks = (set(request.form.getlist(name, int)) for name in ("shown", "column"))
    homes = [(home, [found for found in home.found if found.id in ticks]) for home in home_pages.list_homes(database())]
    chosen = [(home, columns) for home, columns in homes if columns and "decline" not in request.form]
    if chosen:
        field = "time"
        try:
            plan = sent_plan()
            field = "group"
            name = request.form.get("group", "").strip() or chosen[0][0].name or _("Sites")
            field = "target"
            digest = digests.checked_digest(sent_delivery(name)) if request.form.get("target", "").strip() else None
            field = "at"
            sends = briefs.daily_times(request.form.get("at", ""), time_zone().key)[1] if digest else None
            field = "group"
            task = plan if isinstance(plan, Task) else home_pages.task_for(database(), name, plan or abort(400))
            subject = _subject(task.name, [word for home, _columns in chosen for word in home.words])
            if digest:
                how = {name: getattr(digest, name) for name in ("target", "format", "secret", "language")}
                briefs.set_up_brief(database(), task, subject, schedule=sends, **how)
                flash(_("The daily brief is set up."))
            for home, columns in chosen:
                home_pages.adopt(database(), home, columns, task)
        except UserError as error:
            return index({field_of(error, field): explain(error)})
        count = sum(len(columns) for _home, columns in chosen)
        if not task.paused and column_tasks.start_task(database(), task):
            flash(_("Columns added: {}. A check has started.").format(count))
        else:
            flash(_("Columns added: {}. They are not checked while their group is paused.").format(count))
    home_pages.decline(database(), shown)
    return redirect(url_for("watch.columns" if chosen else ".index"))


@blueprint.post("/<int:home_id>/<any(look, forget):order>")
def control(home_id: int, order: str) -> ResponseReturnValue:
    if order == "look":
        return look_at([home := _home(home_id)], render=home.render)
    home_pages.forget(database(), _home(home_id))
    flash(_("The site is forgotten. Its columns stay watched."))
    return redirect(url_for(".index"))


@blueprint.app_template_filter("watch_home")
def home_of(url: str) -> str:
    return urljoin(without_password(url), "/")


@blueprint.app_template_global()
def column_offers() -> int:
    return home_pages.count_offers(database())


def _subject(name: str, words: list[str]) -> Subject | None:
    """One that has this name already is left as it is."""
    if (subject := briefs.subject_named(database(), name)).id:
        return subject
    return save_subject(database(), replace(subject, words=", ".join(words))) if words else None


def _home(home_id: int) -> Home:
    return next((home for home in home_pages.list_homes(database()) if home.id == home_id), None) or abort(404)


def _uploaded() -> list[Home]:
    if not (upload := request.files.get("file")):
        return []
    remarks: list[str] = []
    try:
        with column_tasks.uploaded_sheet(upload.stream, upload.filename or "", remarks.append) as (path, tell):
            return home_pages.homes_in_sheet(path, tell)
    finally:
        flash_remarks(remarks)
