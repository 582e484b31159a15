"""Learn a site: crawl it, then see its tree, its page families and their tables."""

import tempfile
from io import BytesIO
from pathlib import Path

from flask import Blueprint, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.actions.running.crawls import all_crawls
from webclassify.errors import UserError
from webclassify.learn import site_results as sites
from webclassify.templates import describe, to_text
from webclassify.web.language import _
from webclassify.web.screens import database, form_page
from webclassify.web.screens.crawl_form import CrawlForm
from webclassify.web.screens.crawls import followed

blueprint = Blueprint("learn", __name__, url_prefix="/learn")

ROWS_SHOWN = 50
COLUMNS_SHOWN = 30
FAMILIES_SHOWN = BRANCHES_SHOWN = 100


@blueprint.route("/", methods=["GET", "POST"])
def start() -> ResponseReturnValue:
    crawled = {crawl.name for crawl in all_crawls(database()).values() if crawl.spider == "site"}
    others = [site for site in sites.list_sites(database()) if site["families"] and site["crawl"] not in crawled]
    return CrawlForm("site").respond("learn/start.html", {}, others=others)


@blueprint.get("/<int:job_id>")
def live(job_id: int) -> ResponseReturnValue:
    crawl = followed(job_id, "site")
    learned = any(site["crawl"] == crawl.job.crawl and site["families"] for site in sites.list_sites(database()))
    return render_template("learn/live.html", crawl=crawl, learned=learned)


@blueprint.get("/site")
def site() -> ResponseReturnValue:
    crawl = request.args.get("crawl")
    families = sites.list_families(database(), crawl)
    branch = request.args.get("branch", type=int)
    nodes = sites.children(database(), crawl, branch if branch and 0 < branch < 2**31 else None, BRANCHES_SHOWN)
    root = nodes[0] if len(nodes) == 1 and not branch else None
    if root:
        nodes = sites.children(database(), crawl, root["id"], BRANCHES_SHOWN)
    return render_template(
        "learn/site.html", crawl=crawl, families=families, most=FAMILIES_SHOWN, root=root, nodes=nodes
    )


@blueprint.route("/family/<int:number>", methods=["GET", "POST"])
def family(number: int) -> ResponseReturnValue:
    crawl, errors = request.args.get("crawl"), {}
    found = sites.find_family(database(), crawl, number)
    template = sites.family_template(database(), crawl, number)
    if request.method == "POST" and request.form.get("family") != found.name:
        # Families are numbered by size, so learning the site again may give this number to another.
        errors["name"] = _(
            "The site has been learned again, and this is now another family. Check it before you keep it."
        )
    elif request.method == "POST":
        name = request.form.get("name", "").strip()
        try:
            sites.keep_template(database(), name, template)
        except UserError as error:
            errors["name"] = str(error) if name else _("Give it a name.")
        else:
            flash(_("Kept as the template “{}”.").format(name))
            return redirect(url_for(".family", number=number, crawl=crawl))
    return form_page(
        "learn/family.html",
        errors,
        crawl=crawl,
        family=found,
        columns=sites.table_columns(found)[:COLUMNS_SHOWN],
        rows=[sites.as_cells(row) for row in sites.table_rows(database(), found, ROWS_SHOWN)],
        pattern=describe(template),
    )


@blueprint.get("/family/<int:number>/table.<any(xlsx, csv):kind>")
def table(number: int, kind: str) -> ResponseReturnValue:
    found = sites.find_family(database(), request.args.get("crawl"), number)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"family-{number}.{kind}")
        sites.write_family(database(), found, path)
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


@blueprint.get("/family/<int:number>/template.json")
def template(number: int) -> ResponseReturnValue:
    text = to_text(sites.family_template(database(), request.args.get("crawl"), number))
    return send_file(BytesIO(text.encode()), as_attachment=True, download_name=f"family-{number}.json")
