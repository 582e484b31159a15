"""Reading saved pages."""

from pathlib import Path

from webclassify.errors import UserError
from webclassify.page import Page, UnreadablePageError, read_page


def extract_file(path: Path, url: str = "") -> Page:
    """Read a saved HTML page. ``url`` is where it came from, against which its links are resolved."""
    try:
        return read_page(path.read_bytes(), url)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnreadablePageError as error:
        raise UserError(f"Cannot read {path}: {error}.") from error
