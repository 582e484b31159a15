"""Learning where a long text is, from a copy of it that need not be exact."""

from collections import Counter
from itertools import islice

from webclassify.page.sentences import letters
from webclassify.templates.document import Document, Element
from webclassify.templates.model import MAX_CHOICES, Field
from webclassify.templates.picking import selectors_for
from webclassify.templates.places import Place, own_texts
from webclassify.templates.shown_text import shown_elements
from webclassify.templates.wording import lasting_classes, lasting_id

_RUN = 4  # characters that must agree in a row
_ENOUGH = 0.5
_AS_GOOD = 0.995


def body_field(document: Document, text: str) -> Field | None:
    """The field for the element whose text is most like ``text``, by F1 over characters, without its other parts."""
    wanted = letters(text)
    runs = {wanted[at : at + _RUN] for at in range(len(wanted))}
    shared: Counter[Element] = Counter()
    size: Counter[Element] = Counter()
    elements = list(shown_elements(document.root))
    for element in reversed(elements):
        for own in map(letters, own_texts(element)):
            size[element] += len(own)
            shared[element] += len(own) * _is_from(own, wanted, runs)
        size[element.getparent()] += size[element]
        shared[element.getparent()] += shared[element]
    scores = {each: 2 * min(shared[each], len(wanted)) / (size[each] + len(wanted) or 1) for each in elements}
    best = max(scores.values())
    if best < _ENOUGH:
        return None
    holders = [element for element in reversed(elements) if scores[element] >= _AS_GOOD * best]
    # Authors bring their own <p> and <font>; the box around them is the site's.
    holder = next(each for each in (holders[0], *holders[0].iterancestors()) if _is_the_sites(each))
    kept = {name for inner in holder.iter() if shared[inner] for name in _names(inner)}
    omit = [
        name
        for inner in holder.iterdescendants()
        if size[inner] and not shared[inner] and shared[inner.getparent()]
        for name in _names(inner)[:1]
        if name not in kept
    ]
    selectors = selectors_for(Place(holder), document, labels=False)
    for outer in islice((each for each in holder.iterancestors() if each in holders and _names(each)), 2):
        selectors += selectors_for(Place(outer), document, labels=False)[:1]
    return (
        Field(select=list(dict.fromkeys(selectors)), type="body", omit=list(dict.fromkeys(omit))[:MAX_CHOICES])
        if selectors
        else None
    )


def _is_the_sites(element: Element) -> bool:
    return bool(lasting_id(element)) or element.tag not in ("p", "font", "span", "b", "strong")


def _is_from(own: str, wanted: str, runs: set[str]) -> bool:
    if len(own) < 2 * _RUN:
        return own in wanted
    return 2 * sum(own[at : at + _RUN] in runs for at in range(len(own))) > len(own)


def _names(element: Element) -> list[str]:
    names = [f"#{name}" for name in [lasting_id(element)] if name] + [f".{name}" for name in lasting_classes(element)]
    return ["h1"] if element.tag == "h1" else names
