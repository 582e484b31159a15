"""Paths as people type them."""

import os.path
import re
from pathlib import Path

from webclassify.errors import UserError

_WEB_ADDRESS = re.compile(r"(https?):/(.+)", re.IGNORECASE)  # a Path has dropped the second slash


def typed_path(text: str) -> Path:
    """With ``~`` expanded. ``Path.expanduser`` raises for an unknown user, where this is just a missing file."""
    return Path(os.path.expanduser(text))  # noqa: PTH111


def refuse_web_address(path: Path) -> None:
    if typed := _WEB_ADDRESS.fullmatch(path.as_posix()):
        raise UserError(
            f"{typed[1]}://{typed[2]} is a web address, but a saved file is expected. "
            "Save the page first, as with a browser or curl -o page.html, and give the file's name."
        )
