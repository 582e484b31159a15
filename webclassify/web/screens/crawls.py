"""What Find and Learn share: follow a crawl, stop it, go on with it, rename it and remove it."""

from functools import partial
from typing import Any

from flask import Blueprint, abort, flash, g, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.results.deleting import carry_out, crawl_losses, plan_deletion
from webclassify.actions.running.crawls import all_crawls, has_begun, rename_crawl, retry_failures
from webclassify.actions.running.jobs import AlreadyRunningError, get_job, job_log, list_jobs, resume_job, stop_job
from webclassify.actions.running.live import LiveCrawl, Standing, failed_links, follow, standing_of
from webclassify.entities import Job, State
from webclassify.errors import UserError
from webclassify.web.language import _, told
from webclassify.web.paging import paged
from webclassify.web.screens import database, error_beside, form_page

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")
FAILURES_SHOWN = 100
_SECTIONS = {"topic": "/find/", "site": "/learn/", "collect": "/watch/"}


@blueprint.app_template_global()
def section_path(spider: str) -> str:
    return _SECTIONS.get(spider, "/results/")


@blueprint.app_template_global()
def job_path(job: Job) -> str:
    return f"{section_path(job.spider)}{job.id}"


@blueprint.app_template_global()
def crawl_path(crawl: Standing) -> str:
    return job_path(crawl.job) if crawl.job else url_for("crawls.manage", crawl=crawl.crawl.name)


@blueprint.app_template_global()
def edit_path(crawl: Any) -> str:
    return url_for("find.start" if crawl.spider == "topic" else "learn.start", edit=crawl.name)


@blueprint.app_template_global()
def crawl_title(name: str, *, with_section: bool = False) -> str:
    """What a screen calls the crawl of this name. ``with_section`` is for where the three kinds are mixed."""
    if not (crawl := known_crawls().get(name)):
        return _("A crawl that was removed")
    section = {"topic": _("Find"), "collect": _("Watch"), "site": _("Learn a site")}.get(crawl.spider)
    return _("{}: {}").format(section, crawl.title) if with_section and section else str(crawl.title)


def known_crawls() -> dict[str, Any]:
    """As they were when this request first asked. Their titles depend on each other, so all are read at once."""
    if "crawls" not in g:
        g.crawls = all_crawls(database())
    known: dict[str, Any] = g.crawls
    return known


def followed(job_id: int, spider: str) -> LiveCrawl:
    """Or off to where the crawl now is: at a later job, or back in its form if it could not begin."""
    job = next(iter(list_jobs(database(), id=min(job_id, 2**31 - 1), spider=spider)), None) or abort(404)
    live = follow(database(), known_crawls().get(job.crawl) or abort(404))
    if live.job.id != job.id:
        abort(redirect(job_path(live.job)))
    if live.state is State.FAILED and not (live.was_refused or live.crawl.task or has_begun(database(), live.crawl)):
        abort(redirect(edit_path(live.crawl)))
    return live


@blueprint.post("/<int:job_id>/stop")
def stop(job_id: int) -> ResponseReturnValue:
    return redirect(job_path(stop_job(database(), job_id)))


@blueprint.post("/<int:job_id>/<any(resume, retry):how>")
def resume(job_id: int, how: str) -> ResponseReturnValue:
    try:
        if how == "retry":
            job = retry_failures(database(), job_id, with_browser="browser" in request.args)
        else:
            job = resume_job(database(), job_id)
    except AlreadyRunningError:  # from a screen that was left open
        job = get_job(database(), job_id)
    return redirect(job_path(job))


@blueprint.get("/<int:job_id>/log")
def log(job_id: int) -> ResponseReturnValue:
    return job_log(database(), job_id), {"Content-Type": "text/plain; charset=utf-8"}


@blueprint.get("/failures")
def failures() -> ResponseReturnValue:
    crawl = _chosen()
    links = paged(partial(failed_links, database(), crawl.crawl), FAILURES_SHOWN, total=crawl.failed)
    return render_template("crawls/failures.html", crawl=crawl, links=links)


@blueprint.route("/manage", methods=["GET", "POST"])
def manage() -> ResponseReturnValue:
    crawl, errors = _chosen(), dict[str, str]()
    if request.method == "POST":
        field = "title" if "title" in request.form else "remove"
        with error_beside(errors, field):
            return _rename(crawl) if field == "title" else _remove(crawl)
    return form_page("crawls/manage.html", errors, crawl=crawl, losses=crawl_losses(database(), crawl.crawl.name))


def _chosen() -> Standing:
    """A column's crawl is managed under Watch."""
    crawl = known_crawls().get(request.args.get("crawl", ""))
    return standing_of(database(), crawl) if crawl and crawl.spider != "collect" else abort(404)


def _rename(crawl: Standing) -> ResponseReturnValue:
    renamed = rename_crawl(database(), crawl.crawl.name, request.form["title"])
    flash(_("The crawl is now called “{}”.").format(renamed.title))
    return redirect(crawl_path(crawl))


def _remove(crawl: Standing) -> ResponseReturnValue:
    if crawl.crawl.task:
        abort(404)
    plan = plan_deletion(database(), crawl=crawl.crawl.name)
    if plan.counts["pages"] > request.form.get("pages", 0, int):
        raise UserError("More pages would go than were shown. Check the numbers again.")
    errors = carry_out(database(), plan)
    flash(_("“{}” is removed. Pages deleted with it: {:,}.").format(crawl.crawl.title, plan.counts["pages"]))
    for error in dict.fromkeys(errors[:1] + errors[-1:]):  # one of the files, and the database's own
        flash(told(error))
    return redirect(section_path(crawl.crawl.spider))
