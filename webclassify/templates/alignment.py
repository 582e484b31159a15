"""Lining up an element's children with what is expected of them."""

from collections.abc import Sequence
from dataclasses import dataclass

from webclassify.page.layout import HEADINGS
from webclassify.templates.outline import TEXT, Node

_AGAIN = 0.01  # the cost of going back to the start of a group, so that one round is preferred to two


@dataclass(frozen=True, slots=True)
class Look:
    """What is expected of a node."""

    tag: str
    id: str
    classes: frozenset[str]
    marks: frozenset[str]
    lead: str = ""  # its fixed first words
    after: str = ""  # the label before it
    strict: bool = False  # nothing but ``lead`` tells it from its siblings
    is_date: bool = False
    bonus: float = 0.0


def similarity(look: Look, node: Node) -> float:
    """0 if ``node`` cannot be what is expected, else 1 and more for each thing that agrees."""
    if look.tag != node.tag and not _is_other_heading(look, node):
        return 0.0
    same_id = bool(look.id) and look.id == node.id
    same_lead = bool(look.lead) and (node.lead == look.lead or (node.tag == TEXT and node.text.startswith(look.lead)))
    if look.strict and not (same_lead or same_id):
        return 0.0
    shared = len(look.marks & node.marks) / len(look.marks) if look.marks else 0.0
    classes = len(look.classes & node.classes) / len(look.classes | node.classes) if look.classes else 0.0
    clash = (look.id and node.id and not same_id) or (look.classes and node.classes and not classes and not same_id)
    if clash and not (same_lead or shared >= 0.5):
        return 0.0
    named_alike = bool(look.id or look.classes) == bool(node.id or node.classes)
    base = 1.0 if named_alike and not clash else 0.3
    labelled = bool(look.after) and look.after == node.after
    base += look.is_date and node.is_date
    return base + 3 * same_id + 2 * classes + 3 * same_lead + 3 * labelled + 3 * shared + look.bonus


def _is_other_heading(look: Look, node: Node) -> bool:
    alike = bool(look.id or look.classes) and (look.id, look.classes) == (node.id, node.classes)
    return alike and look.tag in HEADINGS and node.tag in HEADINGS


def align(looks: Sequence[Look], nodes: Sequence[Node], loops: Sequence[int | None] = ()) -> list[tuple[int, int]]:
    """The pairs (look, node), both in order, whose similarityes add up to most. Of equal choices, the earliest.

    ``loops[i]`` is the look to which the match may go back after look ``i``. Time is len(looks) * len(nodes).
    """
    size = len(looks)
    best = [0.0] * size  # of the matches that end in each look
    trails: list[_Trail | None] = [None] * size
    for at, node in enumerate(nodes):
        entries: list[tuple[float, _Trail | None]] = []
        entry: tuple[float, _Trail | None] = (0.0, None)
        for index in range(size):
            entries.append(entry)
            if best[index] > entry[0] + 1e-9:
                entry = best[index], trails[index]
        entry, reach = (0.0, None), size
        for index in reversed(range(len(loops))):
            if index < reach:
                entry = (0.0, None)
            if (start := loops[index]) is not None:
                reach = min(reach, start)
                if best[index] - _AGAIN > entry[0]:
                    entry = best[index] - _AGAIN, trails[index]
            if entry[0] > entries[index][0]:
                entries[index] = entry
        for index, (before, trail) in enumerate(entries):
            if (gain := similarity(looks[index], node)) and before + gain > best[index] + 1e-9:
                best[index], trails[index] = before + gain, _Trail((index, at), trail)
    last = trails[max(range(size), key=lambda index: round(best[index], 6))] if size else None
    pairs = []
    while last:
        pairs.append(last.pair)
        last = last.before
    return pairs[::-1]


@dataclass(slots=True)
class _Trail:
    pair: tuple[int, int]
    before: "_Trail | None"
