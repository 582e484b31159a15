"""Undoing the structure that was found in an author's own markup, such as Word leaves."""

from collections.abc import Iterator

from webclassify.templates.naming import Members
from webclassify.templates.outline import GROUP
from webclassify.templates.pattern import Slot
from webclassify.templates.texts import Hole
from webclassify.templates.wording import ends_as_label

_ENOUGH_PAGES = 8
_RARE = 4  # a part is rare if fewer than one in so many have it
_RAGGED = 6  # rare parts in one element
_AUTHORS = frozenset({GROUP, "p", "span", "font", "b", "strong", "em", "i", "u", "a", "table", "tbody", "tr", "td"})


def free_ragged_parts(slot: Slot, members: Members, pages: int) -> bool:
    """Make free text of each element whose parts few pages agree on. Return whether that falls to its parent."""
    if pages < _ENOUGH_PAGES:
        return False
    ragged = [child for child in slot.children if free_ragged_parts(child, members, pages)]
    rare = [child for child in _parts(slot) if _is_rare(child, slot, members) and _is_unnamed_value(child)]
    # Tabs or sections of free text that were not told apart would each fill another column on another page.
    texts = [child for child in slot.children if child.tag == "li" and any(inner.rest for inner in child.walk())]
    is_mixed = len(texts) > 1 and any(child.repeated for child in texts)
    if slot.tag in ("html", "body") or not (ragged or is_mixed or len(rare) >= _RAGGED):
        return False
    steady = [child for child in slot.children if _is_the_sites(child, slot, members)]
    if slot.tag == GROUP or (slot.tag in _AUTHORS and not (slot.id or steady) and (slot.optional or slot.repeated)):
        return True
    if slot.tag in ("tbody", "tr") and not steady:
        return True
    slot.children, slot.rest = steady, Hole("")
    return False


def _parts(slot: Slot) -> Iterator[Slot]:
    for child in slot.children:
        yield from _parts(child) if child.tag == GROUP else [child]


def _is_rare(child: Slot, parent: Slot, members: Members) -> bool:
    own, parents = ({node.page for node in members.get(slot, ())} for slot in (child, parent))
    return _RARE * len(own) < len(parents)


def _is_unnamed_value(slot: Slot) -> bool:
    """A rare row with a label is a rare fact."""
    return not slot.id and not ends_as_label(_opening(slot)) and slot.tag not in ("tr", "dt", "dd", "li")


def _opening(slot: Slot) -> str:
    """As ``Slot.lead``, which is cached and so cannot be asked before the pattern is finished."""
    if slot.children:
        return _opening(slot.children[0])
    return slot.fixed or next((piece.strip() for piece in slot.pieces[:1] if isinstance(piece, str)), "")


def _is_the_sites(child: Slot, parent: Slot, members: Members) -> bool:
    if child.repeated or child.tag == GROUP or child not in members or 2 * len(members[child]) < len(members[parent]):
        return False
    return bool(child.id or child.classes or ends_as_label(_opening(child))) or child.tag in ("h1", "h2")
