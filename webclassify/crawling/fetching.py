"""What a visit fetches after its first reply: the page that a refresh names, an article's later parts, and files."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Collection, Mapping
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

from scrapy import Request
from scrapy.http import Response

from webclassify.attachments import attachment_name
from webclassify.crawling.outcomes import Kind, Released, VisitError, cause_of, error_for_status
from webclassify.crawling.spooling import Spool, content_of
from webclassify.crawling.visit import Visit
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.page import Media, Page
from webclassify.page.filetypes import html_kind
from webclassify.page.model import PICTURED_SIZE
from webclassify.page.urls import url_key
from webclassify.store.attachments import Attachment, attachments_at, keep_file
from webclassify.store.database import Database
from webclassify.store.dialects.base import TooLargeError
from webclassify.store.documents import Body

MAX_REFRESHES, MAX_PARTS, MAX_FILES = 3, 100, 200  # of one page
FILE_LIMITS = {"download_maxsize": 200 * 2**20, "download_timeout": 600, "spool": True}

_MOST_NAMED = 5
_READERS = 4  # of files at once; each is a process
_LARGE = 16 * 2**20  # such files are read one at a time, as their readers and their texts are large too


class Fetcher:
    """``download`` takes a request through the downloader's middlewares."""

    def __init__(self, download: Callable[[Request], Awaitable[Response]]) -> None:
        self._download = download

    async def get(self, visit: Visit, url: str, *, meta: Mapping[str, Any] | None = None, **options: Any) -> Response:
        """A reply with status 200, or 304 to a conditional request. Anything else is a ``VisitError``."""
        request = Request(url, meta={**visit.options, **(meta or {}), "visit": visit}, **options)
        try:
            response = await self._download(request)
        except DatabaseUnavailableError:
            raise
        except Exception as error:
            raise cause_of(error) from error
        if response.status not in (200, 304):
            raise error_for_status(response.status)
        return response

    async def arrive(
        self, visit: Visit, body: Body, read: Callable[[Body], Page], is_stub: Callable[[Page], bool]
    ) -> Page:
        """Follow refreshes from a page that is only a stub, and make the page at their end the visit's."""
        page = read(body)
        for _ in range(MAX_REFRESHES):
            if not page.refresh_url or page.refresh_url == body.url or page.not_found or not is_stub(page):
                break
            response = await self.get(visit, page.refresh_url)
            page = read(body := body_of(response))
            page.obey(robots_tags(response))
        visit.bodies = [body]
        return page

    async def later_parts(self, visit: Visit, page: Page, read: Callable[[Body], Page]) -> VisitError | None:
        """Add them to the visit's ``bodies``. Return why one is missing, if that will last; other trouble is raised."""
        seen = {url_key(body.url) for body in visit.bodies}
        while (url := page.next_part_url) and url_key(url) not in seen and len(visit.bodies) < MAX_PARTS:
            try:
                body = body_of(await self.get(visit, url))
                page = read(body)
            except DatabaseUnavailableError:
                raise
            except UserError as error:
                if (cause := cause_of(error)).kind in (Kind.RELEASED, Kind.TRY_LATER):
                    raise
                visit.missing[url] = str(cause)
                return cause
            visit.bodies.append(body)
            seen |= {url_key(url), url_key(body.url)}
        return None


class FileFetcher:
    """A page's files are fetched as part of its visit, so that they are committed with it or not at all."""

    def __init__(
        self,
        fetcher: Fetcher,
        kinds: Collection[str],
        database: Database,
        folder: Path,
        abort: Callable[[UserError], None],
    ) -> None:
        self._fetcher, self._kinds, self._database, self._folder, self._abort = fetcher, kinds, database, folder, abort
        # Always the same threads, as malloc keeps what a thread has freed for that thread.
        self._readers, self._large_reader = ThreadPoolExecutor(_READERS), ThreadPoolExecutor(1)
        self.spool = Spool(folder, abort)

    def wanted(self, page: Page) -> list[Media]:
        return [medium for medium in page.media if medium.kind in self._kinds][:MAX_FILES]

    def has_work(self, page: Page) -> bool:
        return bool(self.wanted(page) or (page.unlinked_files and "attachment" in self._kinds))

    async def fetch(self, visit: Visit, page: Page) -> list[Attachment]:
        """All that the page has now. They are fetched one after another, each conditionally if the page had it."""
        wanted = {medium.url: medium for medium in self.wanted(page)}
        with self._database.read() as connection:
            had = attachments_at(connection, url_key(page.url)) if page.media else {}
        visit.files = [file for file in visit.files if file.url in wanted]  # from a run whose budget ended among them
        for url in [url for url in wanted if url not in {*visit.missing, *(file.url for file in visit.files)}]:
            try:
                visit.files.append(await self._fetch(visit, wanted[url], had.get(url), page))
            except Released:
                raise
            except VisitError as error:
                visit.missing[url] = str(error)
                visit.owes_files |= error.kind is Kind.TRY_LATER
        if page.unlinked_files and "attachment" in self._kinds:
            names = ", ".join(page.unlinked_files[:_MOST_NAMED])
            visit.missing[visit.unlinked_url] = f"a link with no address, which a script may give (try render): {names}"
        # What an earlier run fetched stays for as long as the page has it: if it failed now, or was not asked for.
        latest = had | {file.url: file for file in visit.files}
        return [latest[medium.url] for medium in page.media if medium.url in latest]

    async def keep(
        self, response: Response, url: str, link_text: str, had: Attachment | None, *, is_illustration: bool = False
    ) -> Attachment:
        """Write the reply to the folder and read its text, off the event loop."""
        if not response.body or _is_web_page(response):
            raise VisitError("a web page instead of the file" if response.body else "empty reply")
        name = attachment_name(url, link_text, response.headers.get("Content-Disposition"))
        try:
            with content_of(response) as content:
                readers = self._large_reader if content.seek(0, os.SEEK_END) > _LARGE else self._readers
                how: dict[str, Any] = {"is_illustration": is_illustration, "before": had and had.sha256}
                keeping = partial(keep_file, self._database, self._folder, content, name, **how)
                sha256 = await asyncio.get_running_loop().run_in_executor(readers, keeping)
        except TooLargeError as error:
            raise cause_of(error) from None
        except UserError as error:  # a full disk, which no later file would escape
            self._abort(error)
            raise Released from error
        return Attachment(url, name, sha256, *validators_of(response))

    async def _fetch(self, visit: Visit, medium: Media, had: Attachment | None, page: Page) -> Attachment:
        headers = {"Accept": "*/*", "Referer": page.url} | (conditions(had.etag, had.last_modified) if had else {})
        response = await self._fetcher.get(
            visit, medium.url, headers=headers, meta={**FILE_LIMITS, "render": False, "is_file": True}
        )
        if had and response.status == 304:
            return had
        is_illustration = medium.kind == "image" and len(page.text) >= PICTURED_SIZE
        return await self.keep(response, medium.url, medium.name, had, is_illustration=is_illustration)


def body_of(response: Response) -> Body:
    return Body(response.url, (response.headers.get("Content-Type") or b"").decode("latin-1"), response.body)


def robots_tags(response: Response) -> list[str]:
    return [value.decode("latin-1") for value in response.headers.getlist("X-Robots-Tag")]


def conditions(etag: str | None, last_modified: str | None) -> dict[str, str]:
    given = {"If-None-Match": etag, "If-Modified-Since": last_modified}
    return {name: value for name, value in given.items() if value}


def validators_of(response: Response) -> tuple[str | None, str | None]:
    values = [(response.headers.get(name) or b"").decode("latin-1") for name in ("ETag", "Last-Modified")]
    etag, last_modified = (value if value.isascii() and value.isprintable() else "" for value in values)
    return etag or None, last_modified or None


def _is_web_page(response: Response) -> bool:
    """Such as a login or a captcha, in a file's place."""
    is_sent_as_file = b"filename" in (response.headers.get("Content-Disposition") or b"").lower()
    return html_kind(response.body) == "page" and not is_sent_as_file
