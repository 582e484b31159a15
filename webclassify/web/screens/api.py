"""The read-only JSON API. Each route's parameters are declared once, for checking them and for OpenAPI."""

import json
from collections.abc import Callable
from datetime import date
from typing import Any, NamedTuple

from flask import Blueprint, Response, abort, request

from webclassify import __version__
from webclassify.actions.results import api
from webclassify.actions.results.search import parse_filters, require_known
from webclassify.actions.results.subjects import on_subject
from webclassify.errors import UserError
from webclassify.names import alternatives
from webclassify.web.screens import database

blueprint = Blueprint("api", __name__)

MAX_LIMIT = 200
_LARGEST = 2**63 - 1


class _Parameter(NamedTuple):
    about: str
    type: str = "string"
    default: Any = None
    maximum: int = _LARGEST


_LIMIT = _Parameter("How many to give", "integer", 20, MAX_LIMIT)
_PAGING = {"limit": _LIMIT, "offset": _Parameter("How many to skip", "integer", 0, 2**31 - 1)}
_FILTERS = {
    "label": "With this label",
    "site": "Of this host or its subdomains",
    "crawl": "Kept by this crawl",
    "since": "Published on or after this day",
    "until": "Published on or before this day",
    "language": "In this language, such as zh",
    "min_score": "Labelled at least this surely, from 0 to 1",
    "min_length": "With at least so many characters",
    "since_run": "First seen after this run",
    "kind": "policy, tender, award, correction or other",
    **{name: f"Whose {name} has this in its name" for name in ("issuer", "purchaser", "winner")},
    **{f"budget_{side}": f"With a budget of this many yuan or {side}" for side in ("over", "under")},
    **{f"deadline_{side}": f"Due on or {side} this day" for side in ("after", "before")},
}
_described: dict[str, Any] = {}


def _route(path: str, **parameters: _Parameter) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    def register(answer: Callable[..., Any]) -> Callable[..., Any]:
        blueprint.add_url_rule(path, answer.__name__, lambda: as_json(answer(**_given(parameters))))
        listed = [
            {"name": name, "in": "query", "description": one.about, "schema": _schema(one)}
            for name, one in parameters.items()
        ]
        replies = {
            status: {"description": text, "content": {"application/json": {"schema": {"type": "object"}}}}
            for status, text in (("200", answer.__doc__), ("default", "`error` names the cause."))
        }
        _described[path] = {"get": {"operationId": answer.__name__, "parameters": listed, "responses": replies}}
        return answer

    return register


def as_json(answer: Any) -> Response:
    text = json.dumps(answer, ensure_ascii=False, default=lambda one: one.isoformat() if isinstance(one, date) else one)
    return Response(text.encode(errors="backslashreplace"), mimetype="application/json")


def _schema(parameter: _Parameter) -> dict[str, Any]:
    bounds = {"minimum": 0, "maximum": parameter.maximum} if parameter.type == "integer" else {}
    return {"type": parameter.type, **bounds} | ({} if parameter.default is None else {"default": parameter.default})


def _given(parameters: dict[str, _Parameter]) -> dict[str, Any]:
    """A mistyped filter must not pass for none."""
    values = {name: parameter.default for name, parameter in parameters.items()}
    for name, text in request.args.items():
        if not (parameter := parameters.get(name)):
            raise UserError(f"There is no parameter {name!r}. {alternatives(name, list(parameters))}")
        if len(set(request.args.getlist(name))) > 1:
            raise UserError(f"{name} is given more than once, and takes one value.")
        if parameter.type == "integer" and not (text.isdecimal() and len(text) < 20 and int(text) <= parameter.maximum):
            raise UserError(f"{name} is a whole number from 0 to {parameter.maximum}, not {text!r}.")
        if parameter.type == "boolean" and text.lower() not in ("1", "0", "true", "false"):
            raise UserError(f"{name} is true or false, not {text!r}.")
        is_yes = text.lower() in ("1", "true")
        values[name] = int(text) if parameter.type == "integer" else is_yes if parameter.type == "boolean" else text
    return values


@_route(
    "/api/pages",
    words=_Parameter("In the syntax of a search", default=""),
    subject=_Parameter("On this subject"),
    **{name: _Parameter(about) for name, about in _FILTERS.items()},
    unlabelled=_Parameter("With no label", "boolean", False),
    originals=_Parameter("One of each group of duplicates", "boolean", False),
    newest=_Parameter("By date, not by rank", "boolean", False),
    **_PAGING,
)
def pages(words: str, subject: str | None, newest: bool, limit: int, offset: int, **typed: Any) -> Any:
    """The `total` that is found, and a stretch of `pages`: rows of the view, with `snippet` and `facts`."""
    require_known(database(), filters := parse_filters(**typed))
    filters = on_subject(database(), subject, filters) if subject else filters
    return api.pages(database(), words, filters, newest=newest, limit=limit, offset=offset)


@_route("/api/page", url=_Parameter("The page's URL", default=""))
def page(url: str) -> Any:
    """One page as an export gives it, with its facts and the text of its `attachments`."""
    if not url:
        raise UserError("Name the page: /api/page?url=URL")
    return api.page(database(), url) or abort(404, "No page with this URL is stored.")


@_route("/api/changes", cursor=_Parameter("That of the last answer; 0 to begin", "integer", 0), limit=_LIMIT)
def changes(cursor: int, limit: int) -> Any:
    """The watched columns' `changes`, oldest first; the `cursor` to go on from; and whether it `has_more`."""
    return api.changes(database(), cursor, limit)


@_route("/api/columns")
def columns() -> Any:
    """The watched `columns`, each with its `status` and whether it `needs_attention`."""
    return api.columns(database())


@_route("/api/runs", **_PAGING)
def runs(limit: int, offset: int) -> Any:
    """The `runs`, newest first, each with its `verdict`."""
    return api.runs(database(), limit, offset)


@_route("/health")
def health() -> Any:
    """`scheduler_alive`, `columns_needing_attention` and `digests_failing`; and `ok` if all is well."""
    return api.health(database())


@blueprint.get("/api/openapi.json")
def description() -> Response:
    schemes = {name: {"type": "http", "scheme": name} for name in ("bearer", "basic")}
    about = {"openapi": "3.0.3", "info": {"title": "webclassify", "version": __version__}, "paths": _described}
    return as_json(about | {"components": {"securitySchemes": schemes}, "security": [{name: []} for name in schemes]})
