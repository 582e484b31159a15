"""Where a screen may send the browser."""

import re
from urllib.parse import urlsplit

from flask import request
from werkzeug.exceptions import HTTPException


def local_path(wanted: str | None) -> str:
    """``wanted`` if it is a path on this server, else the home page."""
    return wanted if wanted and re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", wanted) else "/"


def screen_path() -> str:
    """Where this screen can be opened again. A form's reply stands for the screen that the form was on."""
    if request.method == "GET":
        return request.full_path.removesuffix("?")
    try:
        return local_path(request.form.get("screen"))
    except HTTPException:  # too large to be read
        return "/"


def without_password(url: str) -> str:
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
