"""A family's table: see it, name its columns, download it, and keep its template."""

import tempfile
from io import BytesIO
from itertools import count
from pathlib import Path

from flask import Blueprint, abort, flash, redirect, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.learn import site_results as sites
from webclassify.learn.columns import ColumnError
from webclassify.learn.family import Family
from webclassify.learn.kept_templates import TemplateExistsError, is_same, keep_template, list_kept, open_kept
from webclassify.templates import describe, to_text
from webclassify.templates.naming import number_names
from webclassify.web.language import _, told
from webclassify.web.screens import database, form_page
from webclassify.web.screens.learn import chosen_crawl

blueprint = Blueprint("family", __name__, url_prefix="/learn/family/<int:number>")

ROWS_SHOWN = 20
COLUMNS_SHOWN = 30


@blueprint.app_template_global()
def with_headings(family: Family) -> Family:
    """With the reader's words for the columns that neither the page nor the user has named.

    Only headings change: records, templates and the user's choices go on knowing each field by its own name.
    """
    meanings, words, numbers = sites.field_meanings(database(), family), _words(), count(1)
    headings = {}
    for field, (label, word, part) in meanings.items():
        said = [label or words.get(word), words.get(part)]
        headings[field] = " ".join(filter(None, said)) or _("field {}", "a column").format(next(numbers))
    ours = [column.field for column in family.columns if column.name == column.field and column.field in headings]
    given = list(dict.fromkeys(column.name for column in family.columns if column.field not in ours))
    names = dict(zip(ours, number_names([*given, *map(headings.__getitem__, ours)])[len(given) :], strict=True))
    return family._replace(choices=[one._replace(name=names.get(one.field, one.name)) for one in family.columns])


def _words() -> dict[str, str]:
    return {
        "title": _("title", "a column"),
        "date": _("date", "a column"),
        "text": _("text", "a column"),
        "page_title": _("page_title", "a column"),
        "link": _("link", "a column"),
        "link_text": _("link_text", "a column"),
        "image": _("image", "a column"),
        "views": _("views", "a column"),
        "author": _("author", "a column"),
        "source": _("source", "a column"),
        "price": _("price", "a column"),
        "rating": _("rating", "a column"),
        "comments": _("comments", "a column"),
        "tags": _("tags", "a column"),
        "category": _("category", "a column"),
        "position": _("position", "a column"),
        "address": _("address", "a column"),
        "phone": _("phone", "a column"),
        "email": _("email", "a column"),
        "summary": _("summary", "a column"),
        "name": _("name", "a column"),
    }


@blueprint.route("", methods=["GET", "POST"])
def show(number: int) -> ResponseReturnValue:
    crawl, family = _chosen(number)
    template, errors, taken = sites.family_template(database(), crawl, number), dict[str, str](), None
    if request.method == "POST" and _is_the_same(family, errors):
        name = request.form.get("name", "").strip()
        try:
            is_agreed = request.form.get("replace") == name
            keep_template(database(), name, template, example=family.example, replace=is_agreed)
        except TemplateExistsError:
            taken = next((one for one in list_kept(database()) if one.name == name), None)
            errors["name"] = _("Another template has this name. Choose another name, or replace it.")
        except DatabaseUnavailableError:
            raise
        except UserError as error:
            errors["name"] = told(error) if name else _("Give it a name.")
        else:
            flash(_("Kept as the template “{}”.").format(name))
            return redirect(url_for(".show", number=number, crawl=crawl))
    kept = [one for one in list_kept(database()) if (one.crawl, one.family) == (crawl, number)]
    headed = with_headings(family)
    return form_page(
        "learn/family.html",
        errors,
        crawl=crawl,
        family=family,
        columns=sites.table_columns(headed)[: COLUMNS_SHOWN + 1],
        rows=[sites.as_cells(row) for row in sites.table_rows(database(), headed, ROWS_SHOWN)],
        pattern=describe(template),
        kept=[(one, is_same(open_kept(database(), one.name), template)) for one in kept],
        taken=taken,
    )


@blueprint.route("/columns", methods=["GET", "POST"])
def columns(number: int) -> ResponseReturnValue:
    crawl, family = _chosen(number)
    errors: dict[str, str] = {}
    if request.method == "POST" and _is_the_same(family, errors):
        names = {field: request.form.get(f"name-{field}", "") for field in family.fields}
        try:
            sites.choose_columns(database(), crawl, family, names, request.form.getlist("shown"))
        except ColumnError as error:
            errors[f"name-{error.field}" if error.field else "form"] = told(error)
        else:
            flash(_("The columns are saved. Downloads use them too."))
            return redirect(url_for(".show", number=number, crawl=crawl))
    unchanged = family._replace(choices=())
    rows = [sites.as_cells(row) for row in sites.table_rows(database(), unchanged, ROWS_SHOWN)]
    return form_page(
        "learn/columns.html",
        errors,
        crawl=crawl,
        family=family,
        headings=with_headings(unchanged).shown,
        examples={field: next(filter(None, (row[field] for row in rows)), "") for field in family.fields},
    )


@blueprint.get("/table.<any(xlsx, csv):kind>")
def table(number: int, kind: str) -> ResponseReturnValue:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"family-{number}.{kind}")
        sites.write_family(database(), with_headings(_chosen(number)[1]), path)
        return send_file(BytesIO(path.read_bytes()), as_attachment=True, download_name=path.name)


@blueprint.get("/template.json")
def template(number: int) -> ResponseReturnValue:
    text = to_text(sites.family_template(database(), _chosen(number)[0], number))
    return send_file(BytesIO(text.encode()), as_attachment=True, download_name=f"family-{number}.json")


def _chosen(number: int) -> tuple[str, Family]:
    crawl = chosen_crawl()
    for family in sites.site_state(database(), crawl).families:
        if family.number == number and family.fields:
            return crawl, family
    flash(_("Family {} has no table. The site may have been learned again.").format(number))
    return abort(redirect(url_for("learn.site", crawl=crawl)))


def _is_the_same(family: Family, errors: dict[str, str]) -> bool:
    """Families are numbered by size, so learning the site again may give this number to another."""
    if request.form.get("family") != family.stamp:
        errors["form"] = _("The site has been learned again, and this may now be another family. Check it first.")
    return not errors
