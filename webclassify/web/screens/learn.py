"""Learn a site: crawl it, then see its tree and its page families."""

from functools import partial
from math import ceil
from typing import Any

from flask import Blueprint, abort, current_app, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running.background import Background, Work
from webclassify.actions.running.crawls import all_crawls
from webclassify.actions.running.live import standing_of
from webclassify.learn import site_results as sites
from webclassify.learn.kept_templates import list_kept
from webclassify.learn.saved_pages import MAX_PAGES, NO_ADDRESS
from webclassify.learn.sites import learn_site
from webclassify.progress import Track
from webclassify.web.language import _
from webclassify.web.screens import database
from webclassify.web.screens.crawl_form import CrawlForm
from webclassify.web.screens.crawls import crawl_path, followed

blueprint = Blueprint("learn", __name__, url_prefix="/learn")

FAMILIES_SHOWN = 20
BRANCHES_SHOWN = 100


@blueprint.app_template_global()
def is_online(url: str) -> bool:
    """Saved files may have been given no address."""
    return not url.startswith(NO_ADDRESS)


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    crawled = {crawl.name for crawl in all_crawls(database()).values() if crawl.spider == "site"}
    others = [site for site in sites.list_sites(database()) if site["crawl"] not in crawled]
    return CrawlForm("site").respond("learn/start.html", {}, others=others, kept=list_kept(database()))


@blueprint.get("/<int:job_id>")
def live(job_id: int) -> ResponseReturnValue:
    crawl = followed(job_id, "site")
    name = crawl.job.crawl
    work = _work(name)  # first, so that work which has just ended is seen with what it found
    return render_template("learn/live.html", crawl=crawl, work=work, site=sites.site_state(database(), name))


@blueprint.get("/site")
def site() -> ResponseReturnValue:
    crawl = chosen_crawl()
    work, state = _work(crawl), sites.site_state(database(), crawl)
    branch_page, families = request.args.get("children", 1, int), state.families
    branch = sites.open_branch(database(), crawl, request.args.get("branch", type=int), BRANCHES_SHOWN, branch_page)
    last = max(1, ceil(len(families) / FAMILIES_SHOWN))
    number = min(max(1, request.args.get("page", 1, int)), last)
    return render_template(
        "learn/site.html",
        crawl=standing_of(database(), crawl),
        site=state,
        work=work,
        families=families[(number - 1) * FAMILIES_SHOWN :][:FAMILIES_SHOWN],
        paging={"number": number, "last": last},
        kept=[one for one in list_kept(database()) if one.crawl == crawl],
        branch=branch,
        branches_shown=BRANCHES_SHOWN,
        most_pages=MAX_PAGES,
    )


@blueprint.post("/site/<any(learn, stop):how>")
def learn(how: str) -> ResponseReturnValue:
    """From the pages that the crawl has, without fetching."""
    crawl = standing_of(database(), chosen_crawl())
    name, work = crawl.crawl.name, _work(crawl.crawl.name)
    if work and work.state == "running":
        work.stopping |= how == "stop"
    elif how == "learn" and crawl.is_active:
        flash(_("The crawl is running, and will learn the site when it ends."))
        return redirect(crawl_path(crawl))
    elif how == "learn":
        _backgrounds().setdefault(name, Background()).start("learn", name, partial(_learn, database(), name))
    return redirect(url_for(".site", crawl=name))


def chosen_crawl() -> str:
    """Or off to the list of sites, if it has no pages, as when it has been removed."""
    for site in sites.list_sites(database()):
        if request.args.get("crawl") in (None, site["crawl"]):
            return str(site["crawl"])
    flash(_("That site has no pages here. It may have been removed."))
    return abort(redirect(url_for("learn.start")))


def _backgrounds() -> dict[str, Background]:
    by_crawl: dict[str, Background] = current_app.extensions.setdefault("learning", {})
    return by_crawl


def _work(crawl: str) -> Work | None:
    return background.latest if (background := _backgrounds().get(crawl)) else None


def _learn(opened: Any, crawl: str, track: Track) -> str:
    learn_site(opened, crawl, track)
    return crawl
