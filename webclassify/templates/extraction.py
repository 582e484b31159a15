"""Running a template on a page."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from webclassify.errors import Cause
from webclassify.page.dates import find_date, has_ambiguous_date
from webclassify.templates.document import Document, Element, Source, as_document
from webclassify.templates.errors import TemplateError, TemplateMismatchError, Values
from webclassify.templates.expressions import compile_expression, part_of
from webclassify.templates.matching import Match
from webclassify.templates.model import Field, Template
from webclassify.templates.outline import outline
from webclassify.templates.pattern import shared_pattern
from webclassify.templates.selectors import SelectorFailedError, select
from webclassify.templates.shown_text import paragraphs, squeeze, text_of


@dataclass(frozen=True, slots=True)
class Listing:
    rows: list[Values]
    next_url: str | None


def apply(template: Template, page: Source, url: str = "") -> Values:
    """Each field's values on a detail page. Raise ``TemplateMismatchError`` if a required one has none."""
    document = as_document(page, url)
    values = _read_fields(template.fields, document.root, document)
    failed = _lacking(template.fields, values)
    if template.pattern:
        pattern = shared_pattern(tuple(template.pattern))
        matched = Match(pattern, outline(document), document.address).values
        matched = {name: own for name, own in matched.items() if name not in values}  # a field overrides the pattern's
        required = {hole.name for hole in pattern.holes if hole.required}
        failed += [name for name, own in matched.items() if name in required and not own]
        values |= matched
    if failed:
        raise TemplateMismatchError(
            f"The page does not fit the template: {Cause.FIELDS_MISSING} {', '.join(map(repr, failed))}.",
            failed,
            {name: found for name, found in values.items() if name not in failed},
        )
    return values


def apply_list(template: Template, page: Source, url: str = "") -> Listing:
    """The rows of a list page, and its next page. Raise ``TemplateMismatchError`` if no row fits.

    A row that lacks a required field, such as a header, is skipped, as is one whose link ``urls`` refuses.
    """
    section, document = template.list, as_document(page, url)
    if section is None:
        raise TemplateError("The template has no list section.")
    fields = {name: _as_url(field) if name == "link" else field for name, field in section.fields.items()}
    failed = ["rows"]
    for selector in section.rows:
        elements = [hit for hit in _select(document.root, selector, "rows") if not isinstance(hit, str)]
        rows = [_read_fields(fields, element, document) for element in elements]
        if fitting := [row for row in rows if not _lacking(fields, row)]:
            following = read_field(_as_url(section.next), document, name="next") if section.next else []
            allowed = [row for row in fitting if all(map(template.urls.allows, row.get("link", ())))]
            return Listing(allowed, following[0] if following else None)
        failed = min((_lacking(fields, row) for row in rows), key=len, default=failed)
    raise TemplateMismatchError(
        f"The page does not fit the template's list: {Cause.FIELDS_MISSING} {', '.join(map(repr, failed))}.", failed
    )


def read_field(field: Field, document: Document, scope: Element | None = None, name: str = "field") -> list[str]:
    """One field's values, in the whole page or in the row ``scope``."""
    for selector in field.select:
        values: list[str] = []
        for hit in _select(document.root if scope is None else scope, selector, name):
            values += _values(field, hit, document, name)
            if values and not field.many and field.type != "body":
                return values[:1]
        if values:
            return values if field.many else ["\n".join(values)]
    return []


def _read_fields(fields: Mapping[str, Field], scope: Element, document: Document) -> Values:
    return {name: read_field(field, document, scope, name) for name, field in fields.items()}


def _lacking(fields: Mapping[str, Field], values: Values) -> list[str]:
    return [name for name, field in fields.items() if field.required and not values[name]]


def _as_url(field: Field) -> Field:
    return field.model_copy(update={"type": "url"})


def _select(scope: Element, selector: str, name: str) -> Sequence[Element | str]:
    try:
        return select(scope, selector)
    except SelectorFailedError as error:
        raise TemplateMismatchError(f"The selector {selector!r} of {name!r} {error} on this page.", [name]) from error


def _values(field: Field, hit: Element | str, document: Document, name: str) -> list[str]:
    text = squeeze(hit) if isinstance(hit, str) else _text(field, hit, name)
    if field.match:
        text = part_of(text, field.match)
    pieces = compile_expression(field.split).split(text) if field.split else [text]
    return [value for piece in pieces if piece and (value := _typed(field, piece.strip(), document))]


def _typed(field: Field, text: str, document: Document) -> str | None:
    if field.type == "url":
        return document.address(text)
    if field.type == "date" and has_ambiguous_date(text):  # what the page does not decide stays as it is written
        return find_date(text, order=document.date_order) or text
    return find_date(text) if field.type == "date" else text


def _text(field: Field, element: Element, name: str) -> str:
    if field.attribute:
        return squeeze(dict(element.items()).get(field.attribute.lower(), ""))
    if field.type == "url":
        addresses = (inner.get("href") or inner.get("src") for inner in element.iter())
        return next(filter(None, addresses), "").strip()
    omitted = {hit for selector in field.omit for hit in _select(element, selector, name) if not isinstance(hit, str)}
    return "\n".join(paragraphs(element, omitted)) if field.type == "body" else text_of(element, omitted)
