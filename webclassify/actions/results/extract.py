"""Reading saved pages."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from webclassify.actions.results.markdown import as_markdown
from webclassify.cores import on_all_cores
from webclassify.errors import UserError
from webclassify.facts import read_facts
from webclassify.files.paths import refuse_web_address
from webclassify.files.plain import UnreadableFileError
from webclassify.files.warc import MAX_PAGE_BYTES, Archive, Capture, Skip, is_warc
from webclassify.page import Block, Page, UnreadablePageError, read_page
from webclassify.page.model import NotHtmlError, text_hash
from webclassify.page.urls import Resolver
from webclassify.progress import Track, by_share, untracked

Row = dict[str, Any]

_BATCH = 50


@dataclass(frozen=True)
class Extraction:
    """What is wanted of each page, beside its ``describe``."""

    markdown: bool = False
    explain: bool = False

    def rows(
        self, path: Path, url: str = "", track: Track = untracked, tell: Callable[[str], None] = lambda _: None
    ) -> Iterator[Row | UserError]:
        """One for a saved page, whose links are resolved against ``url``; or one for each page of a web archive."""
        if url and not Resolver("")(url):
            raise UserError(f"{url!r} is not a web address. It should look like https://www.example.com/news/1.html.")
        refuse_web_address(path)
        if is_warc(path):
            archive, damage = Archive(path), list[UserError]()
            captures = until_damage(archive, track, damage.append)
            for rows, not_html in on_all_cores(self._read_captures, iter(lambda: list(islice(captures, _BATCH)), [])):
                archive.skipped[Skip.NOT_HTML] += not_html
                yield from rows
            if skipped := +archive.skipped:
                causes = ", ".join(f"{cause} {count:,}" for cause, count in skipped.items())
                tell(f"Replies in {path} that are no pages: {causes}.")
            yield from damage
            return
        try:
            if path.stat().st_size >= MAX_PAGE_BYTES:
                raise UnreadablePageError(f"larger than a page may be, {MAX_PAGE_BYTES // 2**20} MiB")
            yield self._row(self._read(path.read_bytes(), url), None)
        except OSError as error:
            yield UserError(f"Cannot read {path}: {error.strerror}.")
        except UnreadablePageError as error:
            yield UserError(f"Cannot read {path}: {error}.")

    def _read_captures(self, captures: Sequence[Capture]) -> tuple[list[Row | UserError], int]:
        """With the number that are not HTML."""
        rows: list[Row | UserError] = []
        for url, fetched_at, content_type, data in captures:
            try:
                page = self._read(data, url, content_type, fetched_at)
                rows.append(
                    {"url": url, "fetched_at": fetched_at and fetched_at.isoformat()} | self._row(page, fetched_at)
                )
            except NotHtmlError:
                continue
            except UnreadablePageError as error:
                rows.append(UserError(f"Cannot read {url}: {error}."))
        return rows, len(captures) - len(rows)

    def _read(self, data: bytes, url: str, content_type: str = "", fetched_at: datetime | None = None) -> Page:
        return read_page(
            data, url, content_type=content_type, fetched_at=fetched_at, marked=self.markdown, resolved=False
        )

    def _row(self, page: Page, fetched_at: datetime | None) -> Row:
        row = describe(page) | (explanation(page) if self.explain else {})
        if self.markdown:
            row["markdown"] = as_markdown(row | {"url": page.url or None, "fetched_at": fetched_at}, page.marked)
        return row


def until_damage(archive: Archive, track: Track, damaged: Callable[[UserError], None]) -> Iterator[Capture]:
    """The pages before the damage are still wanted."""
    try:
        yield from by_share(track, archive, f"Reading {archive.path.name}", lambda _: archive.share_read)
    except UnreadableFileError as error:
        damaged(error)


def describe(page: Page) -> Row:
    names = ("title", "page_type", "published_at", "source", "author", "summary", "text", "language")
    facts, media = read_facts(page), [{"url": one.url, "kind": one.kind, "name": one.name} for one in page.media]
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
