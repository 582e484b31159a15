"""Trying a column before it is watched: detect its list, test a template on it, and keep what was detected."""

from dataclasses import dataclass, field, replace
from pathlib import Path

from webclassify import templates
from webclassify.crawling.fetching import fetch
from webclassify.crawling.seeds import checked_url
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.page.filetypes import is_file
from webclassify.page.urls import host_of
from webclassify.store.database import Database
from webclassify.store.documents import Body
from webclassify.store.tables.base import now
from webclassify.store.templates import load_template
from webclassify.templates import Document, Template
from webclassify.watch.notices.detail import Notice, read_notice
from webclassify.watch.notices.lists import ListPage, read_list
from webclassify.watch.notices.model import Reply, Row, Step
from webclassify.watch.notices.templated import detail_fields, list_section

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


def preview_column(source: Source, template: Template | None = None) -> Preview:
    """Fetch the first list page and a notice, with the source's options. The source need not be saved."""
    source = replace(source, url=checked_url(source.url.strip()))
    _require_secrets(source)
    body = _fetch(source, Step(source.url))
    first = Reply(Step(source.url), body.url, body.data, now())
    preview = Preview(body, " ".join((first.document.root.findtext(".//title") or "").split()), template=template)
    reply, page = first, read_list(first, template)
    step = None if page.rows else page.next
    while step:
        try:
            reply = _follow(source, step)
            page = read_list(reply, template)
        except UserError as error:
            page = ListPage([], step.otherwise, problem=str(error))
        step = None if page.rows else page.next
    preview.rows, preview.problem = page.rows, page.problem
    if page.next:
        preview.pagination, preview.next_url = page.next.family, page.next.url
    _add_notice(preview, source, template)
    if page.rows and not template:
        preview.template = _detected(preview, page, reply)
    return preview


def preview_notice(source: Source, url: str, template: Template | None = None) -> tuple[Notice, Body]:
    """Read one detail page. ``misfit`` says if the template's fields are not in it."""
    _require_secrets(source)
    return _read(source, Row(checked_url(url.strip()), ""), template)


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


def _require_secrets(source: Source) -> None:
    if source.locked:
        raise UserError(f"The column has secrets {source.locked}.")


def _follow(source: Source, step: Step) -> Reply:
    body = _fetch(source, step)
    return Reply(step, body.url, body.data, now())


def _fetch(source: Source, step: Step) -> Body:
    sent, render = step.headers(source.url), source.render and not step.is_data
    if host_of(step.url) == host_of(source.url):
        cookies = "; ".join(f"{name}={value}" for name, value in source.cookies.items())
        sent |= source.headers | ({"Cookie": cookies} if cookies else {})
    return fetch(step.url, body=step.body, headers=sent, proxy=source.proxy, render=render, seed=source.url)


def _read(source: Source, row: Row, template: Template | None) -> tuple[Notice, Body]:
    body = _fetch(source, Step(row.url or ""))
    return read_notice([body], row, template, now()), body


def _add_notice(preview: Preview, source: Source, template: Template | None) -> None:
    for row in [row for row in preview.rows if row.url and not is_file(row.url)][:_NOTICES_TRIED]:
        try:
            preview.notice, preview.notice_page = _read(source, row, template)
        except UserError as error:
            preview.problem = f"{row.url}: {error}"
        else:
            preview.problem = preview.notice.misfit
            return


def _detected(preview: Preview, page: ListPage, reply: Reply) -> Template | None:
    """Rows that come as data have no place in the tree, so such a template has only the notice's fields."""
    section = list_section(page.found, reply) if page.found else None
    body, notice = preview.notice_page, preview.notice
    fields = detail_fields(Document(body.data, body.url), notice.page) if body and notice else {}
    return Template(list=section, fields=fields) if section or fields else None
