"""A template from one example: a page, and the values wanted from it or selectors for them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from parsel import css2xpath

from webclassify.page import rules
from webclassify.page.dates import date_spans
from webclassify.page.layout import noise_named
from webclassify.templates.bodies import body_field
from webclassify.templates.document import Document, Element, Source, as_document
from webclassify.templates.errors import TemplateError
from webclassify.templates.extraction import read_field
from webclassify.templates.files import from_data
from webclassify.templates.model import MAX_SELECTOR, Field, Template
from webclassify.templates.picking import hits_of, passing, selectors_for
from webclassify.templates.places import Place, by_label, by_name, by_position, literal, own_texts, tag_test
from webclassify.templates.shown_text import paragraphs, shown_elements, squeeze, text_of
from webclassify.templates.substrings import expression_for, label_before, list_in
from webclassify.templates.wording import lasting_classes, lasting_id

_LONG = 200  # bytes: a value this long may be a body
_MOST_PLACES = 30
_SURROUNDINGS = 300  # characters around a value that is part of an element's text
_ATTRIBUTES = ("href", "src", "content", "datetime", "title", "alt", "value", "data-src")
_UNDER_HEADLINE = "//h1/following::text()[normalize-space()][not(parent::script)][position() < 12]"
_COUNTS = re.compile(r"\[\d+\]|:nth-")
_PROMINENCE = {"h1": 4.0, "h2": 2.5, "h3": 2.0, "h4": 1.5, "h5": 1.5, "title": -1.0}


def learn(
    page: Source, values: Mapping[str, Sequence[str]], *, selectors: Mapping[str, str] | None = None, name: str = ""
) -> Template:
    """A template that finds each field's ``values`` on this page, and their like on the site's others.

    ``selectors`` gives further fields by CSS or XPath. Raise ``TemplateError`` for what the page does not show.
    """
    example = _Example(as_document(page))
    fields = {field: example.by_values(field, wanted) for field, wanted in values.items()}
    fields |= {field: example.by_selector(field, selector) for field, selector in (selectors or {}).items()}
    return from_data({"name": name, "fields": fields})


class _Example:
    def __init__(self, document: Document) -> None:
        self._document = document

    def by_values(self, name: str, given: Sequence[str]) -> Field:
        values = list(dict.fromkeys(filter(None, map(squeeze, [given] if isinstance(given, str) else given))))
        if not values:
            raise TemplateError(f"The field {name!r} has no value. Copy one from the page.")
        found = self._list(values) if len(values) > 1 else self._single(values[0], is_long="\n" in given[0].strip())
        if found is None:
            absent = [value for value in values if self._single(value) is None]
            if absent:
                raise TemplateError(
                    f"The page does not show {absent[0][:60]!r}, given for {name!r}. Copy the value as it is shown. "
                    "If a script writes it, save the page from a browser."
                )
            raise TemplateError(f"The values of {name!r} are not read in the same way. Give each a field of its own.")
        return found

    def by_selector(self, name: str, selector: str) -> Field:
        """The selector with fallbacks. One that counts elements, as a browser's "Copy selector" does, goes last."""
        field = from_data({"fields": {name: {"select": selector, "many": True}}}, "The selector").fields[name]
        values = read_field(field, self._document, name=name)
        if not values:
            raise TemplateError(f"The selector {selector!r}, given for {name!r}, finds nothing on the page.")
        hit = hits_of(self._document.root, selector)[0]
        if len(values) > 1 or isinstance(hit, str):
            return Field(select=[selector], many=len(values) > 1)
        found = selectors_for(Place(hit), self._document)
        ordered = [*found, selector] if _COUNTS.search(selector) else [selector, *found]
        return Field(select=list(dict.fromkeys(ordered)), type="body" if len(paragraphs(hit)) > 1 else "text")

    def _single(self, value: str, *, is_long: bool = False) -> Field | None:
        if (is_long or len(value.encode()) > _LONG) and (body := body_field(self._document, value)):
            return body
        for place in self._places(value):
            if (0, len(value)) in date_spans(value) and (field := self._date(place, value)):
                return field
            if field := self._whole(place, value) if place.read() == value else self._part(place, value):
                return field
        return self._attribute([value])

    def _whole(self, place: Place, value: str) -> Field | None:
        selectors = selectors_for(place, self._document)
        if place.element.tag == "a":  # one link beside a label may be several on the next page
            every = passing(by_label(place, every=True), self._document.root, lambda hits: hits == [place.element], 1)
            if every and (field := self._checked([value], every + selectors, many=True)):
                return field
        return self._checked([value], selectors)

    def _date(self, place: Place, value: str) -> Field | None:
        """A date is known by its look, so it can be sought in a whole byline, whose other parts come and go."""
        if next(by_label(place), None) or label_before(place.read(), value):
            return None
        near = [*islice(by_name(Place(place.element)), 1), *selectors_for(place, self._document)[:1], _UNDER_HEADLINE]
        return self._checked([value], near, match=expression_for(value, value))

    def _part(self, place: Place, value: str, wanted: Sequence[str] = (), **options: Any) -> Field | None:
        text = place.read()
        expression = expression_for(text, value) if text != value else None
        whole = Place(place.element)
        # The element's text outlasts a count of its text nodes, if the expression can tell the value there too.
        for each in (whole, place) if place.text else (place,):
            selectors = selectors_for(each, self._document, labels=not label_before(text, value))
            if label := label_before(text, value):
                labelled = f"//{tag_test(place.element)}[text()[contains(., {literal(label)})]]"
                selectors = [*selectors[:1], labelled + ("/text()" if each.text else "")]
            if field := self._checked(wanted or [value], selectors, match=expression, **options):
                return field
        return None

    def _list(self, values: list[str]) -> Field | None:
        choices = [[place for place in self._places(value) if place.read() == value] for value in values]
        if not all(choices):
            return self._list_in_one_text(values) or self._attribute(values)
        for first in choices[0]:
            candidates = [*by_label(first, every=True), *by_name(first), *map(_uncounted, by_position(first))]
            fitting = [each for each in dict.fromkeys(candidates) if self._checked(values, [each], many=True)]
            if fitting:
                return self._checked(values, fitting[:2], many=True)
        anchor = min(choices, key=len)[0]
        places = [min(own, key=lambda place: _distance(anchor.element, place.element) > 4) for own in choices]
        chosen = [selector for place in places for selector in selectors_for(place, self._document)[:1]]
        if any(selector.startswith("/") for selector in chosen):
            union = " | ".join(f"({each if each.startswith('/') else css2xpath(each)})[1]" for each in chosen)
        else:
            union = ", ".join(chosen)
        return self._checked(values, [union], many=True)

    def _list_in_one_text(self, values: list[str]) -> Field | None:
        for place in self._places(values[0]):
            if row := list_in(place.read(), values):
                return self._part(place, row[0], values, split=row[1], many=True)
        return None

    def _attribute(self, values: list[str]) -> Field | None:
        many = len(values) > 1
        for element in self._document.root.iter():
            for attribute in _ATTRIBUTES:
                if squeeze(element.get(attribute, "")) == values[0]:
                    place = Place(element)
                    loose = [*by_name(place), *map(_uncounted, by_position(place))]
                    for selectors in [[each] for each in loose] if many else [selectors_for(place, self._document)]:
                        if field := self._checked(values, selectors, attribute=attribute, many=many):
                            is_address = attribute in ("href", "src", "data-src")
                            return field.model_copy(update={"type": "url"}) if is_address else field
        return None

    def _checked(self, values: Sequence[str], selectors: Sequence[str], **options: Any) -> Field | None:
        """The field with those of ``selectors`` that give just ``values`` here."""
        good = [
            selector
            for selector in dict.fromkeys(selectors)
            if len(selector) <= MAX_SELECTOR
            and hits_of(self._document.root, selector)
            and set(read_field(Field(select=[selector], **options), self._document)) == set(values)
        ]
        return Field(select=good, **options) if good else None

    def _places(self, value: str) -> list[Place]:
        """Where the page shows ``value``, whole or in a longer text, likeliest first."""
        holding = {place: text for place, text in self._texts if value in text}
        outer = {place.element if place.text else place.element.getparent() for place in holding}
        innermost = [place for place in holding if place.text or place.element not in outer]
        innermost.sort(key=lambda place: holding[place] != value)
        return sorted(innermost[:_MOST_PLACES], key=lambda place: -_promise(place, value))

    @cached_property
    def _texts(self) -> list[tuple[Place, str]]:
        return list(self._each_text())

    def _each_text(self) -> Iterator[tuple[Place, str]]:
        title = self._document.root.findall("head/title")
        elements = [*shown_elements(self._document.root), *title]
        sizes: dict[Element, int] = {}
        for element in reversed(elements):
            sizes[element] = 1 + sum(map(len, map(squeeze, own_texts(element))))
            sizes[element] += sum(sizes.get(child, 0) for child in element)
        for element in elements:
            if not len(element) or sizes[element] < _SURROUNDINGS:
                yield Place(element), text_of(element)
            if len(element) and any(text_of(child) or child.tag == "br" for child in element):
                for number, text in enumerate(own_texts(element), 1):
                    yield Place(element, number), squeeze(text)


def _promise(place: Place, value: str) -> float:
    """How likely a place is the value's own, and not a mention of it in a menu or a sentence."""
    element, text = place.element, place.read()
    around = [element, *element.iterancestors()]
    score = 5.0 if text == value else 2.0 * len(value) / len(text) - len(text) / 100
    score += 3.5 * bool(label_before(text, value) or next(by_label(place), None))
    score += max((_PROMINENCE[above.tag] for above in around[:3] if above.tag in _PROMINENCE), default=0.0)
    score += bool(lasting_id(element) or lasting_classes(element)) - any(above.tag == "a" for above in around[:3])
    names = (f"{above.get('id', '')} {above.get('class', '')}" for above in around[:4])
    return score - 2.0 * any(noise_named(name) in rules.ASIDES for name in names)


def _uncounted(selector: str) -> str:
    """The selector without its last count that is not surely 1, so that it takes the siblings too."""
    steps = re.sub(r"\[1\]", "", selector)
    return steps if steps != selector else re.sub(r"\[\d+\](?!.*\[\d+\])", "", selector)


def _distance(one: Element, other: Element) -> int:
    return len({one, *one.iterancestors()} ^ {other, *other.iterancestors()})
