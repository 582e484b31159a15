"""Reading saved pages."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from webclassify.errors import UserError
from webclassify.facts import read_facts
from webclassify.files.paths import refuse_web_address
from webclassify.page import Block, Page, UnreadablePageError, read_page
from webclassify.page.urls import Resolver


def extract_file(path: Path, url: str = "") -> Page:
    """Read a saved HTML page. ``url`` is where it came from, against which its links are resolved."""
    if url and not Resolver("")(url):
        raise UserError(f"{url!r} is not a web address. It should look like https://www.example.com/news/1.html.")
    refuse_web_address(path)
    try:
        return read_page(path.read_bytes(), url)
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}.") from error
    except UnreadablePageError as error:
        raise UserError(f"Cannot read {path}: {error}.") from error


def describe(page: Page) -> dict[str, Any]:
    names = ("title", "page_type", "published_at", "source", "author", "summary", "text")
    facts, media = read_facts(page), [asdict(medium) for medium in page.media]
    return {name: getattr(page, name) for name in names} | {
        "media": media,
        "facts": facts.values,
        "passages": facts.passages,
    }


def explanation(page: Page) -> dict[str, Any]:
    """The evidence for the page's type, and its blocks with the reason that each was kept or dropped."""
    return {
        "evidence": {name: round(weight, 2) + 0.0 for name, weight in page.evidence.items()},
        "blocks": [
            {"verdict": _verdict(block, page), "kind": block.kind, "heading": block.heading, "text": block.text}
            for block in page.blocks
            if block.text
        ],
    }


def _verdict(block: Block, page: Page) -> str:
    if block.main:
        return "kept: main text" if page.page_type == "topic" else "kept: the hub's own list"
    if block.text == page.title:
        return "kept: headline"
    if block.noise:
        return f"dropped: {block.noise}"
    return "dropped: outside the main text" if page.page_type == "topic" else "dropped: not a list"
