"""A template that is kept: see it, download it, or remove it."""

from io import BytesIO

from flask import Blueprint, abort, flash, redirect, render_template, request, send_file, url_for
from flask.typing import ResponseReturnValue

from webclassify.learn.kept_templates import KeptTemplate, list_kept, open_kept, remove_kept
from webclassify.templates import describe, to_text
from webclassify.web.language import _
from webclassify.web.screens import database

blueprint = Blueprint("kept", __name__, url_prefix="/learn/template")


@blueprint.get("")
def show() -> ResponseReturnValue:
    kept = _chosen()
    return render_template("learn/template.html", kept=kept, pattern=describe(open_kept(database(), kept.name)))


@blueprint.get("/file")
def download() -> ResponseReturnValue:
    name = _chosen().name
    text = to_text(open_kept(database(), name))
    return send_file(BytesIO(text.encode()), as_attachment=True, download_name=f"{name}.json")


@blueprint.post("/remove")
def remove() -> ResponseReturnValue:
    remove_kept(database(), name := _chosen().name)
    flash(_("The template “{}” is removed.").format(name))
    return redirect(url_for("learn.start"))


def _chosen() -> KeptTemplate:
    return next((one for one in list_kept(database()) if one.name == request.args.get("name")), None) or abort(404)
