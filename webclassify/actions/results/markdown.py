"""A page as a Markdown document, with front matter that says where it came from."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from webclassify.page import UnreadablePageError, read_page
from webclassify.page.markdown import render
from webclassify.page.model import Marked

_FRONT_MATTER = ("url", "title", "published_at", "fetched_at", "language", "label", "text_hash", "model_fingerprint")


def as_markdown(page: Mapping[str, Any], marked: Sequence[Marked]) -> str:
    values = {name: page.get(name) for name in _FRONT_MATTER}
    values["fetched_at"] = values["fetched_at"] and values["fetched_at"].isoformat(timespec="seconds")
    front = "".join(f"{name}: {_scalar(value)}\n" for name, value in values.items())
    return f"---\n{front}---\n\n{render(page['title'], page['text'], marked)}"


def marked_in(bodies: Sequence[tuple[str, str, bytes]]) -> list[Marked]:
    """The markup of a stored page's parts, each a URL, a content type and its bytes."""
    marked: list[Marked] = []
    for url, content_type, data in bodies:
        with suppress(UnreadablePageError):  # a notice that is a file has only its text
            marked += read_page(data, url, content_type=content_type, marked=True).marked
    return marked


def _scalar(value: str | None) -> str:
    """A JSON string is a YAML one too, if all of it can be printed."""
    return json.dumps(value and "".join(filter(str.isprintable, value)), ensure_ascii=False)
