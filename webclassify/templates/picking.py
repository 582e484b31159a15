"""From a picked element to a field that holds on the site's other pages, or on a list's other rows."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from webclassify.templates.document import Document, Element, ElementPath
from webclassify.templates.errors import TemplateError
from webclassify.templates.model import MAX_SELECTOR, Field, FieldType
from webclassify.templates.places import Place, by_label, by_name, by_position, tag_test
from webclassify.templates.selectors import SelectorFailedError, compile_selector, select
from webclassify.templates.shown_text import squeeze, text_of
from webclassify.templates.wording import lasting_classes, lasting_id

_FALLBACKS = 3
_ROWS_TRIED = 30
_CELLS = frozenset({"td", "th", "span", "b", "i", "em", "font", "html", "body"})

Hits = list[Element | str]


def pick(document: Document, path: ElementPath, *, rows: str | None = None, type: FieldType = "text") -> Field:
    """A field that reads the element at ``path`` here, and its like on the site's other pages.

    With ``rows``, a selector such as ``pick_rows`` gives, the field is one of a list's, and holds on the other rows.
    """
    element = document.element(path)
    if type == "url":
        element = next(element.iterancestors("a"), element)
    selectors = _in_rows(document, element, rows) if rows else selectors_for(Place(element), document)
    if not selectors:
        raise TemplateError("That element lies too deep to be selected. Pick one around it.")
    return Field(select=selectors, type=type, attribute="content" if element.tag == "meta" else None)


def pick_rows(document: Document, path: ElementPath) -> str:
    """A selector for all the rows of the list in which the element at ``path`` lies."""
    element = document.element(path)
    lists = [(above, _peers(above)) for above in (element, *element.iterancestors()) if above.tag not in _CELLS]
    # The nearest list, unless it is a few links inside one row of a longer list.
    row, peers = max(lists, key=lambda found: min(len(found[1]), 5), default=(element, []))
    if len(peers) < 2:
        row, peers = next(((above, own) for above, own in lists if above.tag in ("li", "tr")), (row, []))
    if not peers:
        raise TemplateError("That element is in no list. Pick a title in one of the list's rows.")
    shared = [name for name in lasting_classes(row) if all(name in lasting_classes(peer) for peer in peers)][:1]
    holder = row.getparent()
    steps = [(row, shared)]
    if holder.tag == "ul" and len(_peers(holder)) > 1:  # one list, cut into several for its spacing
        steps.insert(0, (holder, lasting_classes(holder)[:1]))
        holder = holder.getparent()
    above = next(iter(selectors_for(Place(holder), document, labels=False)), "//*")
    if above.startswith("/") or not row.tag.isalnum():
        above = above if above.startswith("/") else next(by_position(Place(holder)))
        return above + "".join(
            f"/{tag_test(step)}" + "".join(f"[has-class('{name}')]" for name in names) for step, names in steps
        )
    return " > ".join([above, *(".".join([step.tag, *names]) for step, names in steps)])


def selectors_for(place: Place, document: Document, *, labels: bool = True) -> list[str]:
    """A selector and its fallbacks. Counting is the last resort: where a value is absent, it finds another."""
    wanted = place.read()

    def is_it(hit: Element | str) -> bool:
        return squeeze(hit) == wanted if isinstance(hit, str) else hit is place.element

    def alone(hits: Hits) -> bool:
        return len(hits) == 1 and is_it(hits[0])

    def first(hits: Hits) -> bool:
        return bool(hits) and (is_it(hits[0]) or (not isinstance(hits[0], str) and text_of(hits[0]) == wanted))

    labelled = passing(by_label(place), document.root, first, 1) if labels and wanted else []
    named = _independent(passing(by_name(place), document.root, alone, 4 * _FALLBACKS))
    if labelled:
        return labelled + (named[:1] if lasting_id(place.element) or lasting_classes(place.element) else [])
    if named:
        return named
    return passing(by_position(place), document.root, alone, _FALLBACKS)


def _independent(selectors: Sequence[str]) -> list[str]:
    """Those that can still hold when the ones before them fail: "div h1.x" never does when "h1.x" has."""
    kept: list[set[str]] = []
    chosen = []
    for selector in selectors:
        words = set(re.findall(r"[#.]?[\w-]+", selector))
        if not any(earlier <= words for earlier in kept):
            kept.append(words)
            chosen.append(selector)
    return chosen[:_FALLBACKS]


def passing(selectors: Iterable[str], scope: Element, test: Callable[[Hits], bool], most: int) -> list[str]:
    """The first ``most`` selectors whose hits pass ``test``."""
    return list(islice((each for each in dict.fromkeys(selectors) if test(hits_of(scope, each))), most))


def hits_of(scope: Element, selector: str) -> Hits:
    """No hits, for a selector that a template could not hold or run."""
    try:
        return select(scope, selector) if len(selector) <= MAX_SELECTOR else []
    except (ValueError, SelectorFailedError):
        return []


def _in_rows(document: Document, element: Element, rows: str) -> list[str]:
    try:
        compile_selector(rows)
    except ValueError as error:
        raise TemplateError(f"The rows' selector is {error}.") from error
    found: Sequence[Element] = [hit for hit in hits_of(document.root, rows) if not isinstance(hit, str)]
    members = set(found)
    row = next((above for above in (element, *element.iterancestors()) if above in members), None)
    if row is None:
        raise TemplateError("That element is not in one of the list's rows. Pick one that is.")
    place = Place(element)
    candidates = ["."] if element is row else [*by_name(place, row), *by_position(place, row)]
    own = passing(candidates, row, lambda hits: hits == [element], len(candidates))
    return sorted(own, key=lambda each: -sum(len(hits_of(other, each)) == 1 for other in found[:_ROWS_TRIED]))[:1]


def _peers(element: Element) -> list[Element]:
    """The element and its siblings that are built like it."""
    parent, inside = element.getparent(), _build(element)
    return [
        peer
        for peer in (() if parent is None else parent.iterchildren(element.tag))
        if 2 * len(inside & (other := _build(peer))) > len(inside | other)
    ]


def _build(element: Element) -> set[str]:
    return {inner.tag for inner in islice(element.iter(), 50)}
