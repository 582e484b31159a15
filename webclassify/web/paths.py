"""Where a request may send the browser next."""

import re


def local_path(wanted: str | None) -> str:
    """``wanted`` if it is a path on this server, else the home page."""
    return wanted if wanted and re.fullmatch(r"/(?![/\\])[^\x00-\x1f]*", wanted) else "/"
