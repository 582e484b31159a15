"""One visit to a notice: its page or file, its later parts and its attachments, against what was stored."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field, replace

import sqlalchemy as sa
from scrapy.http import Response

from webclassify.crawling.fetching import Fetcher, FileFetcher, body_of, conditions, validators_of
from webclassify.crawling.outcomes import Gone, TryLater, VisitError, error_for_status
from webclassify.crawling.visit import Visit
from webclassify.errors import Cause, UserError
from webclassify.items import PageItem
from webclassify.page.model import NotHtmlError, Page
from webclassify.page.stand_ins import stands_in_for
from webclassify.page.urls import url_key
from webclassify.store.attachments import Attachment, attachments_at
from webclassify.store.documents import Body, load_bodies
from webclassify.store.records import Record, save_records
from webclassify.store.runs import Run
from webclassify.store.tables.attachments import kept_files
from webclassify.store.tables.base import now
from webclassify.templates import Template
from webclassify.watch.notices.addresses import is_error_address
from webclassify.watch.notices.cells import uncut
from webclassify.watch.notices.detail import Notice, file_notice, read_notice
from webclassify.watch.notices.diff import File, Version, only_flickers, says_the_same
from webclassify.watch.notices.model import Row
from webclassify.watch.notices.templated import DATE, TEXT, TITLE
from webclassify.watch.queries import listed_rows, tracking

_STAND_IN_SIZE = 200  # characters of text on a login or maintenance page


class MisfitError(VisitError):
    """The template no longer fits a page that it has fitted."""


@dataclass(repr=False, kw_only=True)
class NoticeItem(PageItem):
    version: Version
    validators: dict[str, str]
    record: Record | None
    misfit: str | None
    is_unchanged: bool  # so that it needs no label, and its row no update
    is_reworded: bool  # the page says what it did, and only our reading of it differs
    look: int
    former_key: int | None = None  # of the address that it has left


class NoticePages:
    """Reads a notice's pages as they come, for a run and for a preview."""

    def __init__(self, fetcher: Fetcher, visit: Visit, row: Row, template: Template | None) -> None:
        self._fetcher, self._visit, self._row, self._template = fetcher, visit, row, template

    def read(self, bodies: Sequence[Body]) -> Notice:
        return read_notice(bodies, self._row, self._template, now())

    async def first(self, body: Body) -> Notice:
        def read(body: Body) -> Page:
            self._notice = self.read([body])
            return self._notice.page

        await self._fetcher.arrive(self._visit, body, read, lambda _: not self._notice.is_recognised)
        return self._notice

    async def whole(self, parts_before: int = 0) -> Notice:
        """A part that cannot be had fails the notice, as its missing half would pass for news: unless it never was."""
        missing = await self._fetcher.later_parts(self._visit, self._notice.page, self._add_part)
        if missing and not (isinstance(missing, Gone) and parts_before <= len(self._visit.bodies)):
            raise VisitError(str(missing))
        self._visit.missing.pop(self._notice.page.next_part_url or "", None)
        return self._notice

    def _add_part(self, body: Body) -> Page:
        bodies, part = self._visit.bodies, self.read([body])
        leads_back = any(url_key(link.url) == url_key(before.url) for link in part.page.links for before in bodies)
        has_moved = url_key(body.url) != url_key(self._notice.page.next_part_url or "")
        is_suspect = has_moved or len(part.page.text) < _STAND_IN_SIZE
        if part.is_gate and not leads_back:
            raise TryLater(Cause.GATE)
        if self._notice.is_recognised and is_suspect and not (part.is_recognised or leads_back):
            raise VisitError(Cause.ANOTHER_PAGE)
        self._notice = self.read([*bodies, body])
        return self._notice.page


@dataclass
class NoticeVisit:
    fetcher: Fetcher
    files: FileFetcher
    run: Run
    template: Template | None
    visit: Visit
    row: Row
    known: tracking.Tracked | None
    is_seen_elsewhere: Callable[[int], Awaitable[bool]]  # a page of this look
    _stored: list[Body] = field(default_factory=list)

    async def read(self, response: Response) -> NoticeItem:
        is_as_stored = response.status == 304
        if response.status >= 400 or (is_as_stored and not self.known):
            raise error_for_status(response.status)
        with self.run.database.read() as connection:
            self.known = self.known or tracking.find_notice(connection, url_key(response.url))
            if self.known and self.known.document_id:
                self._stored = load_bodies(connection, self.known.document_id)
        self._pages = NoticePages(self.fetcher, self.visit, self.row, self.template)
        body = self._stored[0] if is_as_stored else body_of(response)
        notice = await self._read_page(body) if body.data else None
        if notice:
            notice.page.url = self.known.url if self.known else notice.page.url
            files = await self.files.fetch(self.visit, notice.page)
        else:
            notice, files = await self._read_file(response)
        validators = self.known.validators if self.known and is_as_stored else conditions(*validators_of(response))
        former_key = None if self.known else self._find_at_former_address(self._version(notice, files))
        item = self._item(notice, files, validators)
        item.former_key = former_key
        item.is_unchanged = item.is_unchanged or await self._only_flickers(item)
        return item

    def _find_at_former_address(self, version: Version) -> int | None:
        """A row that is no longer seen has this one's title and day, and its notice says the same."""
        with self.run.database.read() as connection:
            for namesake in listed_rows.namesakes(connection, self.visit.lead.key):
                known = tracking.find_notice(connection, namesake.key) if namesake.run_id < self.run.id else None
                if known and not known.is_removed and version.text and says_the_same(known.version, version):
                    self.known = known
                    return int(namesake.key)
        return None

    async def _only_flickers(self, item: NoticeItem) -> bool:
        """Before a change of text is believed, the page is fetched once more."""
        known, first = self.known, self.visit.bodies[0]
        if not known or known.is_removed or item.is_reworded or not first.data:
            return False
        if not says_the_same(known.version, replace(item.version, text=known.version.text)):
            return False
        if says_the_same(known.version, item.version):
            return False
        try:
            again = self._pages.read([body_of(await self.fetcher.get(self.visit, first.url)), *self.visit.bodies[1:]])
        except UserError:
            return False
        item.is_reworded = again.is_recognised and only_flickers(
            known.version, item.version, replace(item.version, text=again.page.text)
        )
        return item.is_reworded

    async def _read_page(self, body: Body) -> Notice | None:
        """None if it is a file."""
        try:
            notice = await self._pages.first(body)
        except NotHtmlError:
            return None
        if notice.is_gate:
            raise TryLater(Cause.GATE)
        self._require_the_notice(notice, self.visit.bodies[0].url)
        # An empty shell is the same at every address too, and its row still tells of a notice.
        is_shell = not notice.page.text and b"<script" in body.data.lower()
        if not notice.shows_title and not is_shell and await self.is_seen_elsewhere(notice.look):
            raise TryLater(Cause.GATE)
        notice = await self._pages.whole(len(self._stored))
        if self.known and stands_in_for(notice.page, self.known.version.text) and not self._reads_as_stored(notice):
            raise VisitError(Cause.STAND_IN)
        return notice

    def _reads_as_stored(self, notice: Notice) -> bool:
        """A new template may take much less for the text."""
        return bool(self._stored and self._stored[0].data) and self._stored_notice().page.text == notice.page.text

    def _stored_notice(self) -> Notice:
        """The stored bytes as they read today."""
        assert self.known
        return read_notice(self._stored, replace(self.row, title=self.known.version.title), self.template, now())

    def _require_the_notice(self, notice: Notice, url: str) -> None:
        has_moved = url_key(url) != url_key(self.row.url or "")
        if notice.page.not_found or (has_moved and not notice.is_recognised and is_error_address(url)):
            raise Gone("soft 404")
        before = self.known.version if self.known else None
        if not notice.is_recognised and (has_moved or (before and before.text and self._was_recognised())):
            raise VisitError(Cause.ANOTHER_PAGE)
        if notice.misfit and before and self._stored and not self._stored_notice().misfit:
            raise MisfitError(notice.misfit)

    def _was_recognised(self) -> bool:
        return not self._stored or not self._stored[0].data or self._stored_notice().is_recognised

    async def _read_file(self, response: Response) -> tuple[Notice, list[Attachment]]:
        url = self.known.url if self.known else response.url
        with self.run.database.read() as connection:
            had = next(iter(attachments_at(connection, url_key(url)).values()), None)
        if response.status == 304 and had:
            file = had
        elif response.body and self._stored and self._stored[0].data:
            raise VisitError(Cause.ANOTHER_PAGE)
        else:
            file = await self.files.keep(response, url, self.row.title, had)
        with self.run.database.read() as connection:
            text = connection.scalar(sa.select(kept_files.c.text).where(kept_files.c.sha256 == file.sha256))
        self.visit.bodies = [body_of(response)._replace(data=b"")]  # the bytes are in the folder
        return file_notice(url, self.row, file.name, text or ""), [file]

    def _item(self, notice: Notice, files: list[Attachment], validators: dict[str, str]) -> NoticeItem:
        page, known = notice.page, self.known
        version, record = self._version(notice, files), None
        if self.template and not notice.misfit and (fields := self.row.fields | notice.fields):
            record = Record(page.url, self.template.name, page.url, fields, self.run.id)
        is_unchanged = is_reworded = False
        if known and not known.is_removed:
            is_same = says_the_same(known.version, version)
            is_moved = url_key(known.url) != url_key(page.url)
            is_unchanged = is_same and (is_moved or known.version.published_at == version.published_at)
            is_reworded = not is_same and self._is_reworded(known.version, version)
        return NoticeItem(
            self.visit,
            page,
            now(),
            is_watched=True,
            version=version,
            files=files,
            validators=validators,
            record=record,
            misfit=notice.misfit,
            is_unchanged=is_unchanged,
            is_reworded=is_reworded,
            look=notice.look,
        )

    def _version(self, notice: Notice, files: Sequence[Attachment]) -> Version:
        page, kinds = notice.page, {medium.url: medium.kind for medium in notice.page.media}
        kept = {file.url: File(file.url, file.name, file.sha256, kinds[file.url]) for file in files}
        listed = [kept.get(medium.url) or File(medium.url, medium.name, None, medium.kind) for medium in page.media]
        fields = {name: values for name, values in notice.fields.items() if name not in (*TITLE, *DATE, *TEXT)}
        return Version(page.title, page.published_at, page.text, listed, fields)

    def _is_reworded(self, before: Version, version: Version) -> bool:
        """After a new template or release, the stored bytes read as the new ones do."""
        if not self._stored or not self._stored[0].data:  # the notice is a file, whose text may complete its title
            title = version.title if uncut(before.title) != before.title else before.title
            is_same_file = [file.sha256 for file in before.files] == [file.sha256 for file in version.files]
            return (
                bool(self._stored)
                and is_same_file
                and says_the_same(replace(before, title=title, text=version.text), version)
            )
        then = self._stored_notice()
        if not then.is_recognised and not before.text:  # only its row was known
            return True
        had = {file.url: file for file in before.files}
        files = [had.get(medium.url) or File(medium.url, "", None) for medium in then.page.media]
        reread = replace(self._version(then, ()), files=files)
        return then.is_recognised and says_the_same(reread, version)


def save_notice(connection: sa.Connection, run_id: int, item: NoticeItem, document_id: int) -> None:
    if item.former_key:
        listed_rows.readdress(connection, item.former_key, item.page.url)
        listed_rows.forget_address(connection, item.former_key)
    tracking.track(
        *(connection, run_id, item.visit.lead.key, item.page.url, item.version),
        document_id=document_id,
        validators=item.validators,
        reworded=item.is_reworded,
    )
    save_records(connection, [item.record] if item.record else [])
