"""Learn a site: crawl it, then see its tree and its page families."""

from functools import partial
from typing import Any

from flask import Blueprint, abort, flash, redirect, render_template, request, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running.live import standing_of
from webclassify.learn import site_results as sites
from webclassify.learn.kept_templates import list_kept
from webclassify.learn.saved_pages import MAX_PAGES, NO_ADDRESS
from webclassify.learn.sites import learn_site
from webclassify.progress import Track
from webclassify.web.language import _
from webclassify.web.paging import asked_page, paged_list
from webclassify.web.screens import background, database
from webclassify.web.screens.crawl_form import CrawlForm
from webclassify.web.screens.crawls import crawl_path, followed, known_crawls

blueprint = Blueprint("learn", __name__, url_prefix="/learn")

FAMILIES_SHOWN = 20
BRANCHES_SHOWN = 100


@blueprint.app_template_global()
def is_online(url: str) -> bool:
    """Saved files may have been given no address."""
    return not url.startswith(NO_ADDRESS)


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    crawled = {crawl.name for crawl in known_crawls().values() if crawl.spider == "site"}
    others = [site for site in sites.list_sites(database()) if site["crawl"] not in crawled]
    return CrawlForm("site").respond("learn/start.html", {}, others=others, kept=list_kept(database()))


@blueprint.get("/<int:job_id>")
def live(job_id: int) -> ResponseReturnValue:
    crawl = followed(job_id, "site")
    name = crawl.job.crawl
    work = background("learn", name).latest  # first, so that work which has just ended is seen with what it found
    return render_template("learn/live.html", crawl=crawl, work=work, site=sites.site_state(database(), name))


@blueprint.get("/site")
def site() -> ResponseReturnValue:
    crawl = chosen_crawl()
    work, state = background("learn", crawl).latest, sites.site_state(database(), crawl)
    branch_id = request.args.get("branch", type=int)
    return render_template(
        "learn/site.html",
        crawl=standing_of(database(), known_crawls()[crawl]),
        site=state,
        work=work,
        families=paged_list(state.families, FAMILIES_SHOWN),
        kept=[one for one in list_kept(database()) if one.crawl == crawl],
        branch=sites.open_branch(database(), crawl, branch_id, BRANCHES_SHOWN, asked_page("children")),
        branches_shown=BRANCHES_SHOWN,
        most_pages=MAX_PAGES,
    )


@blueprint.post("/site/<any(learn, stop):how>")
def learn(how: str) -> ResponseReturnValue:
    """From the pages that the crawl has, without fetching."""
    name = chosen_crawl()
    crawl, work = standing_of(database(), known_crawls()[name]), background("learn", name).latest
    if work and work.state == "running":
        work.stopping |= how == "stop"
    elif how == "learn" and crawl.is_active:
        flash(_("The crawl is running, and will learn the site when it ends."))
        return redirect(crawl_path(crawl))
    elif how == "learn":
        background("learn", name).start("learn", name, partial(_learn, database(), name))
    return redirect(url_for(".site", crawl=name))


def chosen_crawl() -> str:
    """Or off to the list of sites, if it has no pages, as when it has been removed."""
    for site in sites.list_sites(database()):
        if request.args.get("crawl") in (None, site["crawl"]) and site["crawl"] in known_crawls():
            return str(site["crawl"])
    flash(_("That site has no pages here. It may have been removed."))
    return abort(redirect(url_for("learn.start")))


def _learn(opened: Any, crawl: str, track: Track) -> str:
    learn_site(opened, crawl, track)
    return crawl
