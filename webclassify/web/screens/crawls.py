"""What Find and Learn share: start a crawl from a form, stop it and resume it."""

import os
from collections.abc import Mapping

from flask import Blueprint, abort, redirect, request
from flask.typing import ResponseReturnValue

from webclassify.actions.running.jobs import get_job, job_log, resume_job, start_job, stop_job
from webclassify.actions.running.live import LiveCrawl, follow
from webclassify.actions.running.nodes import Node
from webclassify.crawling.arguments import page_count
from webclassify.crawling.seeds import read_seeds
from webclassify.entities import Job
from webclassify.errors import UserError
from webclassify.web.language import _, told
from webclassify.web.screens import database

blueprint = Blueprint("crawls", __name__, url_prefix="/crawls")
_SECTIONS = {"topic": "/find/", "site": "/learn/"}


@blueprint.app_template_global()
def node_choices() -> list[tuple[str, str]]:
    """A form names a node by its number, so that it can neither show a password nor name another server."""
    return [("", _("This machine")), *((number, repr(Node(url))) for number, url in _nodes().items())]


@blueprint.app_template_global()
def job_path(job: Job) -> str:
    return f"{_SECTIONS.get(job.spider, '/')}{job.id}"


def start_from_form(spider: str, arguments: Mapping[str, str], errors: dict[str, str]) -> Job | None:
    """Add the form's seeds, budget and node to the arguments. What is wrong goes into ``errors``, by field."""
    given = {name: text for name, text in arguments.items() if text.strip()}
    try:
        # With a line break it is never taken for the name of a file on the server.
        given["seeds"] = "\n".join(read_seeds(request.form.get("seeds", "") + "\n"))
    except UserError as error:
        errors["seeds"] = told(error) if request.form.get("seeds", "").strip() else _("Enter a URL.")
    try:
        given["max_pages"] = str(page_count(request.form.get("max_pages", "").strip()))
    except ValueError:
        errors["max_pages"] = _("Enter a whole number above 0.")
    if errors:
        return None
    try:
        return start_job(database(), spider, given, node=_nodes().get(request.form.get("node", "")))
    except UserError as error:
        errors["form"] = told(error)
        return None


def followed(job_id: int, spider: str) -> LiveCrawl:
    job = get_job(database(), job_id)
    if job.spider != spider:
        abort(404)
    return follow(database(), job)


@blueprint.post("/<int:job_id>/stop")
def stop(job_id: int) -> ResponseReturnValue:
    return redirect(job_path(stop_job(database(), job_id)))


@blueprint.post("/<int:job_id>/resume")
def resume(job_id: int) -> ResponseReturnValue:
    return redirect(job_path(resume_job(database(), job_id)))


@blueprint.get("/<int:job_id>/log")
def log(job_id: int) -> ResponseReturnValue:
    return job_log(database(), job_id), {"Content-Type": "text/plain; charset=utf-8"}


def _nodes() -> dict[str, str]:
    urls = os.environ.get("WEBCLASSIFY_NODES", "").replace(",", " ").split()
    return {str(number): url for number, url in enumerate(urls, 1)}
