"""Trying a column before it is watched: detect its list, test a template on it, and keep what was detected."""

from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from webclassify import templates
from webclassify.crawling.embedded import with_fetcher
from webclassify.crawling.fetching import Fetcher, body_of
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import VisitError
from webclassify.crawling.seeds import checked_url
from webclassify.crawling.visit import Visit
from webclassify.entities import Source
from webclassify.errors import Cause, UserError
from webclassify.page.filetypes import is_file
from webclassify.store.database import Database
from webclassify.store.documents import Body
from webclassify.store.tables.base import now
from webclassify.store.templates import load_template
from webclassify.templates import Document, Template
from webclassify.watch.list_walk import request_options
from webclassify.watch.notice_visit import NoticePages
from webclassify.watch.notices.addresses import checked_page
from webclassify.watch.notices.detail import Notice
from webclassify.watch.notices.lists import Layout, ListPage, read_list
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.notices.templated import detail_fields, list_section
from webclassify.watch.script_files import ScriptFiles

_NOTICES_TRIED = 3


@dataclass
class Preview:
    """What a run would make of a column. With no ``rows``, ``problem`` says why."""

    page: Body  # the list page, for picking elements in
    title: str = ""  # a name for the source
    rows: list[Row] = field(default_factory=list)
    pagination: str | None = None  # the family, if there is a next page
    next_url: str | None = None
    problem: str | None = None
    notice: Notice | None = None  # the first row that leads to a page
    notice_page: Body | None = None
    template: Template | None = None  # the one that was given, or else what was detected, if selectors can say it


@dataclass(frozen=True)
class Trial:
    """Another page, as a run would read it: a list page's ``rows``, a ``notice``, or a ``problem``."""

    url: str
    rows: list[Row] = field(default_factory=list)
    notice: Notice | None = None
    problem: str | None = None


def preview_column(source: Source, template: Template | None = None) -> Preview:
    """Fetch the first list page and a notice, as a run would. The source need not be saved."""
    source = replace(source, url=checked_url(source.url.strip()))
    return with_fetcher(source, lambda fetcher: _Column(fetcher, source, template).preview())


def try_pages(source: Source, template: Template | None, url: str | None = None) -> list[Trial]:
    """The notice at ``url``; or else the next list page, and a few notices from all over the list."""
    return with_fetcher(source, lambda fetcher: _Column(fetcher, source, template).trials(url))


def open_template(database: Database, reference: str) -> Template:
    """A file, or else the name of a template in the database."""
    if is_template_file(reference):
        return load_template_file(Path(reference))
    with database.read() as connection:
        return load_template(connection, reference)


def is_template_file(reference: str) -> bool:
    return len(reference.encode(errors="replace")) < 255 and (Path(reference).is_file() or reference.endswith(".json"))


def load_template_file(path: Path) -> Template:
    template = templates.load(path)
    return template if template.name else template.model_copy(update={"name": path.stem})


@dataclass
class _Column:
    fetcher: Fetcher
    source: Source
    template: Template | None
    script_files: ScriptFiles = field(default_factory=ScriptFiles)

    async def preview(self) -> Preview:
        body, reply, page = await self._first_rows()
        title = Document(body.data, body.url).root.findtext(".//title") or ""
        preview = Preview(body, " ".join(title.split()), page.rows, problem=page.problem, template=self.template)
        if page.next:
            preview.pagination, preview.next_url = page.next.family, page.next.url
        for row in _with_pages(page.rows)[:_NOTICES_TRIED]:
            trial, preview.notice_page = await self._try_notice(row)
            preview.notice = trial.notice
            preview.problem = (trial.problem or page.problem) if trial.notice else f"{row.url}: {trial.problem}"
            if trial.notice:
                break
        if page.rows and not self.template:
            preview.template = _detected(preview, page, reply)
        return preview

    async def trials(self, url: str | None) -> list[Trial]:
        *_, first = await self._first_rows()  # the others may need a cookie that it sets
        if url:
            return [(await self._try_notice(Row(url, "")))[0]]
        trials = []
        if first.rows and (step := first.next):
            try:
                page = await self._read(await self._reply(step), first.layout)
                trials.append(Trial(step.url, page.rows, problem=page.problem))
            except UserError as error:
                trials.append(Trial(step.url, problem=str(error)))
        rows = _with_pages([*first.rows[1:], *(row for trial in trials for row in trial.rows)])
        spread = rows[:: max(1, len(rows) // _NOTICES_TRIED)][:_NOTICES_TRIED]
        return trials + [(await self._try_notice(row))[0] for row in spread]

    async def _first_rows(self) -> tuple[Body, Reply, ListPage]:
        """The source's own page, and the reply that has the rows, which a frame or a script may fetch."""
        if self.source.locked:
            raise UserError(f"The column has secrets {self.source.locked}.")
        try:
            body = await self._fetch(Step(self.source.url))
        except VisitError as error:
            raise UserError(f"Cannot fetch {self.source.url}: {error}.") from None
        reply = Reply(Step(self.source.url), body.url, body.data, now(), is_rendered=self.source.render)
        is_chosen = bool(self.template and self.template.list)
        page = checked_page(self.source.url, reply, await self._read(reply), is_first=True, is_chosen=is_chosen)
        while not page.rows and (step := page.next):
            try:
                page = await self._read(reply := await self._reply(step))
            except UserError as error:
                page = ListPage([], step.otherwise, problem=str(error))
        return body, reply, page

    async def _reply(self, step: Step) -> Reply:
        body = await self._fetch(step)
        return Reply(step, body.url, body.data, now(), is_rendered=step.is_rendered(self.source.render))

    async def _read(self, reply: Reply, layout: Layout | None = None) -> ListPage:
        read = partial(read_list, template=self.template, layout=layout)
        return await self.script_files.read(reply, read, self.fetcher, self._visit(reply.url))

    async def _fetch(self, step: Step) -> Body:
        return body_of(await self.fetcher.get(self._visit(step.url), step.url, **request_options(self.source, step)))

    async def _try_notice(self, row: Row) -> tuple[Trial, Body | None]:
        visit = self._visit(url := row.url or "", row.title)
        pages = NoticePages(self.fetcher, visit, row, self.template)
        try:
            await pages.first(body_of(await self.fetcher.get(visit, url, headers={"Referer": self.source.url})))
            notice = await pages.whole()
        except UserError as error:
            return Trial(url, problem=str(error)), None
        if notice.is_gate:
            return Trial(url, problem=Cause.GATE), None
        return Trial(url, notice=notice, problem=notice.misfit), visit.bodies[0]

    def _visit(self, url: str, anchor: str = "") -> Visit:
        options = {"cookiejar": self.source.id, "render": self.source.render}
        return Visit(Lead(url, 0, 0, anchor=anchor), 0, options=options)


def _with_pages(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row.url and not is_file(row.url)]


def _detected(preview: Preview, page: ListPage, reply: Reply) -> Template | None:
    """Rows that come as data have no place in the tree, so such a template has only the notice's fields."""
    section = list_section(page.found, reply) if page.found else None
    body, notice = preview.notice_page, preview.notice
    fields = detail_fields(Document(body.data, body.url), notice.page) if body and notice else {}
    return Template(list=section, fields=fields) if section or fields else None
