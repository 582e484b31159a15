"""Who may use the server: the Host check, the password and CSRF tokens. And what its pages may load."""

import secrets
import threading
import time
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from flask import Blueprint, Response, abort, current_app, redirect, render_template, request, session, url_for
from flask.typing import ResponseReturnValue

from webclassify.web.language import _
from webclassify.web.paths import local_path, screen_path

blueprint = Blueprint("safety", __name__)
blueprint.add_app_template_global(screen_path)

SECONDS_PER_GUESS = 1.0
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
_READING = ("GET", "HEAD", "OPTIONS")
_OPEN_TO_ALL = ("static", "safety.sign_in", "language.choose")
_guessing, _judging = threading.Lock(), threading.Lock()
_waiting: dict[str | None, float] = {}


@blueprint.app_template_global()
def csrf_token() -> str:
    return str(session.setdefault("csrf", secrets.token_urlsafe(32)))


@blueprint.before_app_request
def admit() -> ResponseReturnValue | None:
    if not _is_own_name(request.host):
        abort(400, _("Unknown host name: see --host-name."))
    if is_for_a_program():
        _admit_program()
        if request.method not in _READING:
            abort(405, description="The API only reads. Use GET.")
    elif current_app.config["PASSWORD"] and not session.get("signed_in") and request.endpoint not in _OPEN_TO_ALL:
        return redirect(url_for("safety.sign_in", next=screen_path()))
    if request.method not in _READING:
        sent = request.headers.get("X-CSRF-Token") or request.form.get("csrf", "")
        if not _same(sent, csrf_token()):
            abort(400, _("This form has expired. Open it again and send it: what you typed is kept."))
    return None


def is_for_a_program() -> bool:
    return request.path == "/health" or request.path.startswith("/api/")


def _admit_program() -> None:
    """An address that has guessed wrong must wait, and holds up no other."""
    accepted = [secret for name in ("PASSWORD", "TOKEN") if (secret := current_app.config[name])]
    if not accepted or session.get("signed_in"):
        return
    sent = request.authorization and (request.authorization.token or request.authorization.password)
    with _judging:
        for address in [address for address, until in _waiting.items() if until < time.monotonic()]:
            del _waiting[address]
        if request.remote_addr in _waiting:
            abort(429, "A wrong token came from this address. Try again in a second.")
        if sent and any(_same(sent, secret) for secret in accepted):
            return
        if sent:
            _waiting[request.remote_addr] = time.monotonic() + SECONDS_PER_GUESS
    abort(401, "Send the server's token or password: Authorization: Bearer TOKEN")


@blueprint.after_app_request
def confine(response: Response) -> Response:
    response.headers.setdefault("Content-Security-Policy", _POLICY)
    response.headers.update({"X-Content-Type-Options": "nosniff", "Referrer-Policy": "same-origin"})
    return response


@blueprint.route("/sign-in", methods=["GET", "POST"])
def sign_in() -> ResponseReturnValue:
    if request.method == "GET":
        return render_template("sign_in.html", errors={})
    # One guess at a time, and the others are refused, so that guessing can neither be fast nor occupy the server.
    if not _guessing.acquire(blocking=False):
        return render_template("sign_in.html", errors={"password": _("Try again in a moment.")}), 429
    try:
        if _same(request.form.get("password", ""), current_app.config["PASSWORD"] or ""):
            session["signed_in"] = True
            return redirect(local_path(request.args.get("next")))
        time.sleep(SECONDS_PER_GUESS)
    finally:
        _guessing.release()
    return render_template("sign_in.html", errors={"password": _("That is not the password.")}), 403


@blueprint.post("/sign-out")
def sign_out() -> ResponseReturnValue:
    session.clear()
    return redirect("/")


def _is_own_name(host: str) -> bool:
    """Another site can point a name of its own at this machine, but it cannot be an IP address."""
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name in ("localhost", *current_app.config["HOST_NAMES"]) or bool(ip_address(name))
    return False


def _same(one: str, other: str) -> bool:
    return secrets.compare_digest(one.encode(), other.encode())
