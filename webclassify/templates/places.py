"""Selectors for a place in a page, those likeliest to hold on the site's other pages first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from webclassify.templates.document import Element
from webclassify.templates.shown_text import squeeze, text_of
from webclassify.templates.wording import (
    LABEL_TAGS,
    LONGEST_LABEL,
    TERM_TAGS,
    ends_as_label,
    is_separator,
    lasting_classes,
    lasting_id,
)

_ANCHORS = 6  # named ancestors to try
_LABEL_REACH = 4  # levels between a value and the element beside its label
_LABEL_NAME = re.compile(r"label|key|name|tit|term|head", re.IGNORECASE)
_XML_SPACE = re.compile(r"[ \t\r\n]+")
_SAID = "text()[normalize-space()]"


@dataclass(frozen=True, slots=True)
class Place:
    """An element or, with ``text``, that one of its own non-blank text nodes, counted from 1."""

    element: Element
    text: int = 0

    def read(self) -> str:
        return squeeze(own_texts(self.element)[self.text - 1]) if self.text else text_of(self.element)


def own_texts(element: Element) -> list[str]:
    return [text for text in _contents(element) if isinstance(text, str)]


def by_label(place: Place, *, every: bool = False) -> Iterator[str]:
    """From the label that stands just before the place. With ``every``, its like under that label are taken too."""
    parent = place.element if place.text else place.element.getparent()
    value: Element | None = None if place.text else place.element
    for _ in range(_LABEL_REACH):
        if parent is None:
            return
        contents = _contents(parent)
        if value is None:
            index = [at for at, part in enumerate(contents) if isinstance(part, str)][place.text - 1]
        else:
            index = contents.index(value)
        for before in reversed(contents[:index]):
            if not is_separator(squeeze(before) if isinstance(before, str) else text_of(before)):
                if label := _label_step(before, parent, value):
                    yield from _from_label(label, parent, value, place, every)
                return
        value, parent = parent, parent.getparent()


def by_name(place: Place, scope: Element | None = None) -> Iterator[str]:
    """From the ids and classes of the element and of those around it. These may match other elements too."""
    own = list(_names(place.element))
    selectors = [name for name in own if name != place.element.tag or scope is not None or name in ("h1", "title")]
    selectors += (name.removeprefix(place.element.tag) for name in own[:-1][:1])
    for anchor in islice(_named_ancestors(place.element, scope), _ANCHORS):
        steps = " > ".join(step.tag for step in _descent(anchor, place.element)[:-1])
        for above in list(_names(anchor))[:-1]:
            selectors += (f"{above} {name}" for name in own)
            selectors.append(" > ".join(filter(None, (above, steps, own[-1]))))
    for selector in selectors:
        if _is_css(selector):
            yield f"{selector}::text" if place.text else selector


def by_position(place: Place, scope: Element | None = None) -> Iterator[str]:
    """By counting from a named ancestor, and last from the top."""
    ending = f"/{_SAID}[{place.text}]" if place.text else ""
    named = _named_ancestors(place.element, scope)
    for anchor in (place.element, *islice(named, _ANCHORS)):
        if anchor is not scope and (test := _name_test(anchor)):
            yield f"{'' if scope is None else '.'}//{test}{_counted(anchor, place.element)}{ending}"
    top = place.element.getroottree().getroot() if scope is None else scope
    yield f"{'/html' if scope is None else '.'}{_counted(top, place.element)}{ending}"


def tag_test(element: Element) -> str:
    return str(element.tag) if element.tag.isalnum() else f"*[name()='{element.tag}']"


def literal(text: str) -> str:
    """``text`` as an XPath string, which has no escapes."""
    if "'" not in text:
        return f"'{text}'"
    return "concat('" + "', \"'\", '".join(text.split("'")) + "')"


def _contents(element: Element) -> list[Element | str]:
    parts = [element.text, *(part for child in element for part in (child, child.tail))]
    return [part for part in parts if part is not None and (not isinstance(part, str) or part.strip(" \t\r\n"))]


def _label_step(before: Element | str, parent: Element, value: Element | None) -> str | None:
    raw = before if isinstance(before, str) else "".join(before.itertext())
    text = squeeze(raw)
    if len(text) > LONGEST_LABEL or sum(map(str.isdigit, text)) > 2:
        return None
    equal = f"[normalize-space()={literal(_XML_SPACE.sub(' ', raw).strip(' '))}]"
    if isinstance(before, str):
        return f"//{tag_test(parent)}/text(){equal}" if ends_as_label(text) else None
    heads_a_pair = before.tag == "td" and before.getprevious() is None and len(parent) <= 3
    named = _LABEL_NAME.search(before.get("class", "")) and value is not None and value.tag != "h1"
    # A heading or a bold phrase may be this page's own words, so it needs a colon.
    marked = before.tag in LABEL_TAGS and (before.tag in TERM_TAGS or (value is None and len(parent) == 1))
    unsure = (heads_a_pair or marked or (named and len(parent) == 2 and len(text.encode()) < 20)) and (
        before.find(".//a") is None or before.tag == "th"
    )
    return f"//{tag_test(before)}{equal}" if ends_as_label(text) or unsure else None


def _from_label(label: str, parent: Element, value: Element | None, place: Place, every: bool) -> Iterator[str]:
    if value is None:
        yield f"{label}/following-sibling::{_SAID}[1]"
        return
    beside = f"{label}/following-sibling::{tag_test(value)}"
    if every and not place.text:
        if value is place.element:
            yield beside
        else:
            yield f"{beside}[1]//{tag_test(place.element)}"
    if text_of(value) == place.read():
        yield f"{beside}[1]"
    yield f"{beside}[1]{_counted(value, place.element)}{f'/{_SAID}[{place.text}]' if place.text else ''}"


def _names(element: Element) -> Iterator[str]:
    """CSS for the element alone. The last is its bare tag."""
    if name := lasting_id(element):
        yield f"{element.tag}#{name}"
    for attribute in ("itemprop", "property", "name") if element.tag == "meta" else ("itemprop",):
        if re.fullmatch(r"[\w:.-]+", name := element.get(attribute, "")):
            yield f"{element.tag}[{attribute}='{name}']"
    classes = lasting_classes(element)[:4]
    yield from (f"{element.tag}.{name}" for name in classes)
    if len(classes) > 1:
        yield ".".join([element.tag, *classes])
    yield element.tag


def _is_css(selector: str) -> bool:
    """A tag such as Word's <o:p> would be read as a pseudo-class."""
    return ":" not in selector.partition("[")[0]


def _name_test(element: Element) -> str | None:
    if name := lasting_id(element):
        return f"{tag_test(element)}[@id='{name}']"
    if classes := lasting_classes(element):
        return tag_test(element) + "".join(f"[has-class('{name}')]" for name in classes[:2])
    return None


def _named_ancestors(element: Element, scope: Element | None) -> Iterator[Element]:
    for above in () if element is scope else element.iterancestors():
        if above is scope or above.tag == "body":
            return
        if lasting_id(above) or lasting_classes(above):
            yield above


def _descent(top: Element, element: Element) -> list[Element]:
    steps = []
    while element is not top:
        steps.append(element)
        element = element.getparent()
    return steps[::-1]


def _counted(top: Element, element: Element) -> str:
    return "".join(
        f"/{tag_test(step)}[{1 + sum(1 for _ in step.itersiblings(step.tag, preceding=True))}]"
        for step in _descent(top, element)
    )
