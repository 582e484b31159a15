"""A column on its way to being watched: what was detected, what was picked instead, and how that does elsewhere.

Only what was picked goes into the template. The rest stays with detection, which outlasts a redesign.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any, Literal

from webclassify.crawling.seeds import checked_url
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.store.database import Database
from webclassify.store.sealing import seal, unseal
from webclassify.store.sources import get_source
from webclassify.store.tables.base import now
from webclassify.store.templates import save_template
from webclassify.templates import Document, Field, ListSection, Template, pick, pick_rows
from webclassify.templates.document import Element
from webclassify.templates.model import FieldType
from webclassify.templates.picking import hits_of
from webclassify.templates.shown_text import paragraphs
from webclassify.watch import sources
from webclassify.watch.notices.addresses import is_home
from webclassify.watch.notices.model import Reply, Step
from webclassify.watch.notices.rows import links_under, read_entries
from webclassify.watch.notices.templated import DATE, TEXT, TITLE
from webclassify.watch.preview import Preview, Trial, open_template, preview_column, try_pages

Part = Literal["list", "notice"]
Fields = dict[str, Field]


@dataclass(frozen=True)
class Draft:
    source: Source
    template: Template
    preview: Preview
    detected: ListSection | None  # selectors for the list that detection finds, if any can say it
    trials: list[Trial] = field(default_factory=list)

    def document(self, part: Part) -> Document:
        """The page in which elements are picked. An element's number is its place in ``root.iter()``."""
        if not (body := self.preview.page if part == "list" else self.preview.notice_page):
            raise UserError("No row leads to a page, so there is no notice to pick in.")
        return Document(body.data, body.url)

    def fields(self, part: Part) -> Fields:
        if part == "notice":
            return self.template.fields
        return self.template.list.fields if self.template.list else {}

    @property
    def is_at_home(self) -> bool:
        return is_home(self.preview.page.url) and not self.preview.next_url

    @property
    def list_section(self) -> ListSection | None:
        return self.template.list or self.detected


def begin(database: Database, url: str, *, render: bool, cookies: dict[str, str]) -> Draft:
    """A column that is watched already begins with its own options and template."""
    url, template = checked_url(url.strip()), Template()
    with database.read() as connection:
        source = get_source(connection, url) or Source(url)
    if source.template:
        with suppress(UserError):  # a template that is lost is made anew
            template = open_template(database, source.template)
    source = replace(source, render=render or source.render, cookies=cookies or source.cookies)
    return _read(source, template)


def sealed(draft: Draft) -> str:
    """What was typed and picked, without the pages."""
    source = {name: getattr(draft.source, name) for name in ("url", "render", "headers", "cookies")}
    picks = draft.template.model_dump(mode="json", by_alias=True, exclude_defaults=True)
    return seal(json.dumps([source, picks], ensure_ascii=False))


def resume(database: Database, text: str) -> Draft:
    """The draft that was ``sealed``, with its pages fetched again."""
    typed, picks = json.loads(unseal(text))
    with database.read() as connection:
        source = get_source(connection, typed["url"]) or Source(typed["url"])
    return _read(replace(source, **typed), Template.model_validate(picks))


def with_browser(draft: Draft) -> Draft:
    return _read(replace(draft.source, render=True), draft.template)


def without_picks(draft: Draft) -> Draft:
    return _read(draft.source, Template())


def pick_list(draft: Draft, number: int) -> Draft:
    """The list is the one that has this element as a row's title."""
    reply = _first_reply(draft)
    document = reply.document
    element = _element(document, number)
    rows = pick_rows(document, document.path_of(element))
    fields = {"title": pick(document, document.path_of(element), rows=rows)}
    if (link := _link_of(element, rows, reply)) is not None:
        fields["link"] = pick(document, document.path_of(link), rows=rows)
        if link.get("title"):  # the text may be cut short, and detection knows when to prefer this
            del fields["title"]
    section = ListSection(rows=[rows], fields=fields, key=[] if "link" in fields else ["title"])
    if not (changed := _changed(draft, list=section)).preview.rows:
        raise UserError("That element is in no list whose rows can be read. Pick a title in one of the list's rows.")
    return changed


def pick_next(draft: Draft, number: int) -> Draft:
    document = draft.document("list")
    link = pick(document, document.path_of(_element(document, number)), type="url")
    changed = _changed(draft, list=_section(draft).model_copy(update={"next": link}))
    if not changed.preview.next_url:
        raise UserError("That element is no link to another page.")
    return changed


def pick_field(draft: Draft, part: Part, number: int, name: str) -> Draft:
    """Only a notice's title and text are required: a page without a field of the user's own is still a notice."""
    name, document = _field_name(name), draft.document(part)
    element = _element(document, number)
    kind: FieldType = "date" if name in DATE else "body" if name in TEXT or len(paragraphs(element)) > 1 else "text"
    rows = _section(draft).rows[0] if part == "list" else None
    picked = pick(document, document.path_of(element), rows=rows, type=kind)
    picked = picked.model_copy(update={"required": part == "notice" and name in TITLE + TEXT})
    return _with_fields(draft, part, lambda fields: fields | {name: picked})


def rename_field(draft: Draft, part: Part, old: str, new: str) -> Draft:
    if (new := _field_name(new)) != old and new in draft.fields(part):
        raise NameTakenError("field", new)
    return _with_fields(draft, part, lambda fields: {new if name == old else name: f for name, f in fields.items()})


def remove_field(draft: Draft, part: Part, name: str) -> Draft:
    return _with_fields(draft, part, lambda fields: {other: f for other, f in fields.items() if other != name})


def try_other_pages(draft: Draft, url: str = "") -> Draft:
    """The notice at ``url``; or else the next list page, and a few notices from all over the list."""
    trials = try_pages(draft.source, _picks(draft.template), checked_url(url.strip()) if url.strip() else None)
    return replace(draft, trials=[*trials, *draft.trials][:10] if url.strip() else trials)


def save(database: Database, draft: Draft, name: str) -> Source:
    """Add the source, or bring it up to date. Its next run looks for the list afresh."""
    url, name = draft.source.url, checked_name(name, "column")
    source, template = sources.add_sources(database, [Source(url)])[0], None
    if _picks(draft.template):
        # Not the typed name, which could be taken for that of a file.
        template = f"watched-column-{source.id}"
        with database.write() as connection:
            save_template(connection, template, draft.template)
    sources.reset_source(database, url)
    options: dict[str, Any] = {"render": draft.source.render, "cookies": draft.source.cookies}
    return sources.edit_source(database, url, lambda old: replace(old, name=name, template=template, **options))


def _picks(template: Template) -> Template | None:
    return template if template != Template(name=template.name) else None


def _read(source: Source, template: Template) -> Draft:
    preview = preview_column(source, _picks(template))
    unaided = preview_column(source) if _picks(template) and not template.list else preview
    return Draft(source, template, preview, unaided.template.list if unaided.template else None)


def _changed(draft: Draft, **parts: object) -> Draft:
    template = draft.template.model_copy(update=parts)
    return Draft(draft.source, template, preview_column(draft.source, _picks(template)), draft.detected)


def _with_fields(draft: Draft, part: Part, edit: Callable[[Fields], Fields]) -> Draft:
    if part == "notice":
        return _changed(draft, fields=edit(draft.template.fields))
    section = _section(draft)
    fields = edit(section.fields)
    if not set(section.key or ["link"]) <= set(fields):
        raise UserError("That field tells the rows apart, so it must stay as it is.")
    return _changed(draft, list=section.model_copy(update={"fields": fields}))


def _section(draft: Draft) -> ListSection:
    if not (section := draft.list_section):
        raise UserError("Pick a title in the list first.")
    return section


def _field_name(name: str) -> str:
    if (name := checked_name(name, "field")) == "link":
        raise NameTakenError("field", name)
    return name


def _first_reply(draft: Draft) -> Reply:
    return Reply(Step(draft.source.url), draft.preview.page.url, draft.preview.page.data, now())


def _element(document: Document, number: int) -> Element:
    element = next(islice(document.root.iter(), number, None), None) if 0 <= number < 2**31 else None
    if element is None:
        raise UserError("Nothing is picked. Click an element first.")
    return element


def _link_of(element: Element, rows: str, reply: Reply) -> Element | None:
    """The link that was clicked, or else the one that detection would follow from its row."""
    around, links = [element, *element.iterancestors()], links_under(reply)
    if (anchor := next((above for above in around if above.tag == "a"), None)) is not None:
        return anchor
    entries = read_entries([row for row in hits_of(reply.document.root, rows) if row in links], links, reply)
    return next((entry.link for entry in entries if entry.element in around), None)
