"""Download a page's attachments and media, for any spider."""

import asyncio
import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import sqlalchemy as sa
from scrapy import Request
from scrapy.http import Response

from webclassify.attachments import attachment_name
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Postponed, reason_for
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.items import Files, Visit
from webclassify.page import Media, Page
from webclassify.page.urls import url_key
from webclassify.spiders.base import FrontierSpider
from webclassify.store.attachments import Attachment, current_attachments, files_folder, keep_file, set_attachments
from webclassify.store.tables.documents import documents

MAX_FILES = 200  # of one page
FILE_LIMITS = {"download_maxsize": 200 * 2**20, "download_timeout": 600}

_READERS = 4  # each is a process
_WEB_PAGE = re.compile(
    rb"\s*(?:\xef\xbb\xbf)?\s*(?:<!--.{0,200}?-->\s*)?<(?:!doctype html|html|head|script)", re.I | re.S
)
_SAVED_BY_OFFICE = b"schemas-microsoft-com:office"


class ReplyError(UserError):
    """A reply is not what was asked for. The message is the short cause."""


def conditions(etag: str | None, last_modified: str | None) -> dict[str, str]:
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value for name, value in given.items() if value}


def validators_of(response: Response) -> tuple[str | None, str | None]:
    values = [(response.headers.get(name) or b"").decode("latin-1") for name in ("ETag", "Last-Modified")]
    etag, last_modified = (value if value.isascii() and value.isprintable() else "" for value in values)
    return etag or None, last_modified or None


class Downloads:
    """A page's files are fetched as part of its visit, so that they are committed with it or not at all."""

    def __init__(self, spider: FrontierSpider[Any], kinds: Collection[str]) -> None:
        self._spider = spider
        self._kinds = kinds
        self._readers = asyncio.Semaphore(_READERS)

    async def fetch(
        self, visit: Visit, page: Page, meta: Mapping[str, Any] | None = None, so_far: Files | None = None
    ) -> Files:
        """One after another, each conditional if the page had it before. ``meta`` is added to the requests.

        ``so_far`` is filled in as the files come, and those that it has already are not asked for.
        """
        files, wanted = so_far or Files(), self.wanted(page)
        had, urls = self._current(page) if page.media else {}, {medium.url for medium in wanted}
        files.kept = [file for file in files.kept if file.url in urls]
        files.failed = {url: reason for url, reason in files.failed.items() if url in urls}
        settled = {file.url for file in files.kept} | files.failed.keys()
        for medium in (medium for medium in wanted if medium.url not in settled):
            try:
                files.kept.append(await self._fetch(medium, had.get(medium.url), visit, page, meta or {}))
            except (Postponed, DatabaseUnavailableError):
                raise
            except Exception as error:
                if self._spider.error:
                    raise Postponed from error
                files.failed[medium.url] = reason_for(error)
                files.kept += [had[medium.url]] if medium.url in had else []
        # What an earlier run fetched stays for as long as the page has it, whatever this run asks for.
        files.kept += [had[medium.url] for medium in page.media if medium.url in had.keys() - urls]
        return files

    def wanted(self, page: Page) -> list[Media]:
        return [medium for medium in page.media if medium.kind in self._kinds][:MAX_FILES]

    async def keep(self, response: Response, url: str, link_text: str) -> Attachment:
        """Write the reply to the folder and read its text, off the event loop."""
        name = attachment_name(url, link_text, response.headers.get("Content-Disposition"))
        database = self._spider.run.database
        folder = files_folder(database, self._spider.settings.get("WEBCLASSIFY_FILES"))
        try:
            async with self._readers:
                sha256 = await asyncio.to_thread(keep_file, database, folder, response.body, name)
        except UserError as error:  # a full disk, which no later file would escape
            self._spider.abort(error)
            raise Postponed from error
        return Attachment(url, name, sha256, *validators_of(response))

    def save(self, connection: sa.Connection, page_url: str, document_id: int, files: Files) -> None:
        set_attachments(connection, document_id, files.kept)
        frontier = self._spider.frontier
        frontier.finish_aliases(connection, [_key(file.url) for file in files.kept if file.url not in files.failed])
        for url, reason in files.failed.items():
            frontier.refuse(connection, [Lead(url, _key(url), 0, parent_url=page_url)], reason)

    def _current(self, page: Page) -> dict[str, Attachment]:
        with self._spider.run.database.read() as connection:
            document_id = connection.scalar(sa.select(documents.c.id).where(documents.c.key == url_key(page.url)))
            return current_attachments(connection, document_id) if document_id else {}

    async def _fetch(
        self, medium: Media, had: Attachment | None, visit: Visit, page: Page, meta: Mapping[str, Any]
    ) -> Attachment:
        headers = {"Accept": "*/*", "Referer": page.url} | (conditions(had.etag, had.last_modified) if had else {})
        # At depth 0 and with a part read, it may be redirected anywhere, also to what the crawl has had.
        own = Visit(replace(visit.lead, url=medium.url, depth=0), [visit.lead.key], [page])
        request = Request(medium.url, headers=headers, meta={**meta, **FILE_LIMITS, "visit": own})
        own.lead.url = request.url
        try:
            response = await self._spider.crawler.engine.download_async(request)
        finally:
            visit.keys += own.keys[1:]
        if had and response.status == 304:
            return had
        if response.status != 200:
            raise ReplyError(f"HTTP {response.status}")
        if not response.body or is_web_page(response):
            raise ReplyError("a web page instead of the file" if response.body else "empty reply")
        return await self.keep(response, medium.url, medium.name)


def is_web_page(response: Response) -> bool:
    """Such as a login or a captcha. Office saves documents as HTML too."""
    start = response.body[:2000]
    is_sent_as_file = b"filename" in (response.headers.get("Content-Disposition") or b"").lower()
    return bool(_WEB_PAGE.match(start)) and not is_sent_as_file and _SAVED_BY_OFFICE not in start


def _key(url: str) -> int:
    """Apart from that of the same URL as a page."""
    return url_key(f"file {url}")
