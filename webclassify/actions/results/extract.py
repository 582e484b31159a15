"""Reading saved pages."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from webclassify.actions.results.markdown import as_markdown
from webclassify.cores import on_all_cores
from webclassify.errors import UserError
from webclassify.facts import read_facts
from webclassify.files.paths import refuse_web_address
from webclassify.files.warc import Capture, is_warc, read_warc
from webclassify.page import Block, Page, UnreadablePageError, read_page
from webclassify.page.model import NotHtmlError, text_hash
from webclassify.page.urls import Resolver

Row = dict[str, Any]

_BATCH = 50


@dataclass(frozen=True)
class Extraction:
    """What is wanted of each page, beside its ``describe``."""

    markdown: bool = False
    explain: bool = False

    def rows(self, path: Path, url: str = "") -> Iterator[Row | UserError]:
        """One for a saved page, whose links are resolved against ``url``; or one for each page of a web archive."""
        if url and not Resolver("")(url):
            raise UserError(f"{url!r} is not a web address. It should look like https://www.example.com/news/1.html.")
        refuse_web_address(path)
        if is_warc(path):
            damage: list[UserError] = []
            for rows in on_all_cores(self._read_captures, _batches(path, damage)):
                yield from rows
            yield from damage
            return
        try:
            yield self._row(read_page(path.read_bytes(), url, marked=self.markdown), None)
        except OSError as error:
            yield UserError(f"Cannot read {path}: {error.strerror}.")
        except UnreadablePageError as error:
            yield UserError(f"Cannot read {path}: {error}.")

    def _read_captures(self, captures: Sequence[Capture]) -> list[Row | UserError]:
        rows: list[Row | UserError] = []
        for url, fetched_at, content_type, data in captures:
            try:
                page = read_page(data, url, content_type=content_type, fetched_at=fetched_at, marked=self.markdown)
                rows.append(
                    {"url": url, "fetched_at": fetched_at and fetched_at.isoformat()} | self._row(page, fetched_at)
                )
            except NotHtmlError:
                continue
            except UnreadablePageError as error:
                rows.append(UserError(f"Cannot read {url}: {error}."))
        return rows

    def _row(self, page: Page, fetched_at: datetime | None) -> Row:
        row = describe(page) | (explanation(page) if self.explain else {})
        if self.markdown:
            row["markdown"] = as_markdown(row | {"url": page.url or None, "fetched_at": fetched_at}, page.marked)
        return row


def _batches(path: Path, damage: list[UserError]) -> Iterator[list[Capture]]:
    def captures() -> Iterator[Capture]:
        try:
            yield from read_warc(path)
        except UserError as error:  # the pages before it are still wanted
            damage.append(error)

    remaining = captures()
    return iter(lambda: list(islice(remaining, _BATCH)), [])


def describe(page: Page) -> Row:
    names = ("title", "page_type", "published_at", "source", "author", "summary", "text", "language")
    facts, media = read_facts(page), [asdict(medium) for medium in page.media]
    return {name: getattr(page, name) for name in names} | {
        "text_hash": text_hash(page.text),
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
