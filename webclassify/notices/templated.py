"""Rows by a template, and a template from what was detected."""

from dataclasses import replace

from webclassify.notices.cells import date_of, title_of
from webclassify.notices.model import Reply, Row
from webclassify.notices.rows import FoundList, links_under, read_entries
from webclassify.page.dates import find_date
from webclassify.templates import Field, ListSection, Template, TemplateError, apply_list, pick, pick_rows
from webclassify.templates.document import Element
from webclassify.templates.picking import hits_of
from webclassify.templates.reading import text_of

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


def list_section(found: FoundList, reply: Reply) -> ListSection:
    """Selectors for a detected list. A title or date that no selector reads as well is left to detection."""
    document = reply.document
    entry = found.entries[len(found.entries) // 2]
    rows = pick_rows(document, document.path_of(entry.element))

    def field(element: Element) -> Field:
        return pick(document, document.path_of(element), rows=rows)

    fields = {"link": field(entry.link)}
    if all(other.link.get("title") == other.row.title for other in found.entries):
        fields["title"] = fields["link"].model_copy(update={"attribute": "title"})
    elif all(text_of(other.link) == title_of(other.link) == other.row.title for other in found.entries):
        fields["title"] = fields["link"]
    for element in reversed(list(entry.element.iterdescendants())):
        if (date := find_date(text_of(element))) and date == date_of([element], entry.row.title, "", reply.now):
            fields["date"] = field(element).model_copy(update={"type": "date", "required": False})
            break
    section = ListSection(rows=[rows], fields=fields)
    if {row.url for row in found.rows} - {row.url for row in rows_by_template(Template(list=section), reply)[0]}:
        raise TemplateError("No one selector finds all of this list's rows. Go on without a template, or write one.")
    return section
