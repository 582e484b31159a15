"""Put the screens together."""

import importlib
import pkgutil
import secrets
from datetime import datetime

from flask import Flask, redirect, render_template
from flask.typing import ResponseReturnValue
from werkzeug.exceptions import HTTPException

from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.names import MAX_NAME
from webclassify.web import language, safety, screens
from webclassify.web.language import _, time_zone, told
from webclassify.web.paths import without_password

MAX_UPLOAD_MIB = 200


def create_app(
    database: object,
    *,
    password: str | None = None,
    token: str | None = None,
    host_names: tuple[str, ...] = (),
    cookie_key: bytes | None = None,
) -> Flask:
    """``database`` is an open one. ``host_names`` are those, beside IP addresses and localhost, that are served.

    ``cookie_key`` signs the session. Without one, forms and sign-ins lapse when the server stops.
    """
    app = Flask(__package__)
    app.config.update(
        DATABASE=database,
        PASSWORD=password,
        TOKEN=token,
        HOST_NAMES=tuple(name.lower() for name in host_names),
        SECRET_KEY=cookie_key or secrets.token_bytes(32),
        SESSION_COOKIE_NAME="webclassify",
        SESSION_COOKIE_SAMESITE="Lax",
        MAX_CONTENT_LENGTH=MAX_UPLOAD_MIB * 2**20,
        MAX_FORM_MEMORY_SIZE=5 * 2**20,
    )
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True, "extensions": ["jinja2.ext.do"]}
    app.register_blueprint(safety.blueprint)
    app.register_blueprint(language.blueprint)
    for found in pkgutil.iter_modules(screens.__path__):
        module = importlib.import_module(f"{screens.__name__}.{found.name}")
        if hasattr(module, "blueprint"):
            app.register_blueprint(module.blueprint)
    app.add_url_rule("/", "home", lambda: redirect("/find/"))
    app.add_template_filter(_moment, "moment")
    app.add_template_filter(without_password)
    app.jinja_env.globals["MAX_NAME"] = MAX_NAME
    app.register_error_handler(UserError, _explain_refusal)
    app.register_error_handler(HTTPException, _explain_status)
    return app


def _moment(when: datetime | None) -> str:
    return f"{when.astimezone(time_zone()):%Y-%m-%d %H:%M}" if when else "—"


def _explain_refusal(error: UserError) -> ResponseReturnValue:
    status = 503 if isinstance(error, DatabaseUnavailableError) else 400
    if safety.is_for_a_program():
        return {"error": str(error)}, status
    return render_template("error.html", message=told(error)), status


def _explain_status(error: HTTPException) -> ResponseReturnValue:
    messages = {
        404: _("There is no such page."),
        405: _("This page cannot be opened by its address."),
        413: _("That is too large: a file may have {} MiB.").format(MAX_UPLOAD_MIB),
        500: _("This is a fault of webclassify. The server's log has the details."),
    }
    status = error.code or 500
    if safety.is_for_a_program():
        return {"error": error.description}, status, {"WWW-Authenticate": "Bearer"} if status == 401 else {}
    return render_template("error.html", message=messages.get(status) or told(error.description)), status
