"""Rows by a template, and a template from what was detected."""

from dataclasses import replace
from itertools import islice

from webclassify.page import Page
from webclassify.page.dates import find_date
from webclassify.page.sentences import letters
from webclassify.templates import (
    Document,
    Field,
    ListSection,
    Template,
    TemplateError,
    TemplateMismatchError,
    apply_list,
    pick,
    pick_rows,
)
from webclassify.templates.document import Element
from webclassify.templates.model import FieldType
from webclassify.templates.picking import hits_of
from webclassify.templates.shown_text import text_of
from webclassify.watch.notices.detection import FoundList
from webclassify.watch.notices.model import Reply, Row
from webclassify.watch.notices.rows import links_under, read_entries

_ELEMENTS_TRIED = 5000

# The fields that fill a notice's own columns. Any other is kept in `records` alone.
TITLE, DATE, TEXT = ("title", "标题"), ("date", "published_at", "日期", "发布时间"), ("text", "body", "正文")


def named(values: dict[str, list[str]], names: tuple[str, ...]) -> str:
    return next(("\n".join(values[name]) for name in names if values.get(name)), "")


def rows_by_template(template: Template, reply: Reply) -> tuple[list[Row], str | None]:
    """The rows, and the next page's URL. What the template leaves out of a row, or cannot read, is detected."""
    section = template.list
    assert section
    if "link" not in section.fields:
        listing = apply_list(template, reply.document)
        keys = [" ".join(value for name in section.key for value in row[name]) for row in listing.rows]
        keyed = zip(keys, listing.rows, strict=True)
        return [Row(None, key, find_date(named(row, DATE)), row, key) for key, row in keyed if key], listing.next_url
    links = links_under(reply)
    hits = next(filter(None, (hits_of(reply.document.root, selector) for selector in section.rows)), [])
    entries = read_entries([hit for hit in hits if hit in links], links, reply)
    # A template reads attributes and runs no script, so it is given the addresses of scripted links.
    for entry in entries:
        entry.link.set("href", entry.row.url)
    detected = {entry.row.url: entry.row for entry in entries}
    listing, rows = apply_list(template, reply.document), []
    for values in (values for values in listing.rows if values["link"]):
        row = detected.get(values["link"][0]) or Row(values["link"][0], "")
        date = find_date(named(values, DATE), reply.now) or row.published_at
        rows.append(replace(row, title=named(values, TITLE) or row.title, published_at=date, fields=values))
    return rows, listing.next_url


def list_section(found: FoundList, reply: Reply) -> ListSection | None:
    """Selectors for a detected list, if any find all its rows. What none reads as well is left to detection."""
    document, entry = reply.document, found.entries[len(found.entries) // 2]
    try:
        rows = pick_rows(document, document.path_of(entry.element))
        link = pick(document, document.path_of(entry.link), rows=rows)
        dates = [
            element for element in entry.element.iterdescendants() if find_date(text_of(element), order="day first")
        ]
        picked = [pick(document, document.path_of(element), rows=rows, type="date") for element in dates[::-1][:3]]
    except TemplateError:
        return None

    def reads_alike(fields: dict[str, Field]) -> bool:
        try:
            read = rows_by_template(Template(list=ListSection(rows=[rows], fields=fields)), reply)[0]
        except TemplateMismatchError:
            return False
        return [replace(row, fields={}) for row in read] == found.rows

    fields = {"link": link}
    if not reads_alike(fields):
        return None
    choices = [("title", link), ("title", link.model_copy(update={"attribute": "title"}))]
    for name, field in choices + [("date", field) for field in picked]:
        if name not in fields and reads_alike(fields | {name: field}):
            fields[name] = field.model_copy(update={"required": False})
    return ListSection(rows=[rows], fields=fields)


def detail_fields(document: Document, page: Page) -> dict[str, Field]:
    """Selectors for the title and the text that were read from a page, where one element holds each."""
    wanted = {"title": letters(page.title), "text": letters(page.text)}
    holders: dict[str, Element] = {}
    for element in islice(document.root.iterfind("body//*"), _ELEMENTS_TRIED):
        own = letters(text_of(element))
        if own and own == wanted["title"] and not element.xpath("ancestor-or-self::a"):
            holders.setdefault("title", element)
        if own and own == wanted["text"] and element.tag not in ("p", "span"):
            holders.setdefault("text", element)
    types: dict[str, FieldType] = {"title": "text", "text": "body"}
    try:
        return {name: pick(document, document.path_of(holder), type=types[name]) for name, holder in holders.items()}
    except TemplateError:
        return {}
