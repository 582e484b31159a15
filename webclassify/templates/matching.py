"""Matching a page against a pattern. What the pattern does not expect is passed over, so small changes cost little."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from webclassify.page import rules
from webclassify.page.layout import HEADINGS
from webclassify.templates.alignment import Look, align
from webclassify.templates.errors import Values
from webclassify.templates.outline import GROUP, Node, landmarks
from webclassify.templates.pattern import Slot
from webclassify.templates.shown_text import paragraphs
from webclassify.templates.texts import read_pieces
from webclassify.templates.wording import TERM_TAGS, ends_as_label

_IN_PROSE = HEADINGS | {"p", "table", "ul", "ol"}
_SMALL = 8  # slots in a labelled row


@dataclass(slots=True)
class _Row:
    """A slot's children with their groups opened out."""

    slots: list[Slot] = field(default_factory=list)
    looks: list[Look] = field(default_factory=list)
    loops: list[int | None] = field(default_factory=list)
    groups: list[tuple[Slot, ...]] = field(default_factory=list)  # around each, outermost first


class Match:
    """The ``values`` of a page. ``surprises`` counts its texts for which the pattern has no place, or other words."""

    def __init__(self, pattern: Slot, root: Node, address: Callable[[str], str | None] = str) -> None:
        self._address = address
        self._values: Values = defaultdict(list)
        self._slots: set[Slot] = set()
        self._nodes: set[Node] = set()
        self._passed_over: list[Node] = []
        self.surprises = 0
        places = landmarks(root)
        # A named element is kept for the one slot of its name, wherever the page has it.
        self._reserved = {places[slot.signature]: slot for slot in _movable(pattern) if slot.signature in places}
        self._take(pattern, root)
        for node, slot in self._reserved.items():
            if slot not in self._slots and node not in self._nodes:
                self._take(slot, node)
        self.surprises += sum(len(node.texts) for node in self._passed_over if node not in self._nodes)
        self.values = {name: own if any(own := self._values[name]) else [] for name in pattern.names}

    def _take(self, slot: Slot, node: Node) -> None:
        self._slots.add(slot)
        self._nodes.add(node)
        if slot.attribute and node.element is not None:
            name, hole = slot.attribute
            value = dict(node.element.items()).get(name, "").strip()
            self._values[hole.name].append((self._address(value) or "") if name in ("href", "src") else value)
        if slot.pieces:
            for name, value in read_pieces(slot.pieces, node.read()).items():
                self._values[name].append(value)
        elif slot.fixed:
            self.surprises += node.lead != slot.lead
        elif slot.children or slot.rest:
            taken = self._take_children(slot, node)
            if slot.rest:
                self._values[slot.rest.name].append(_rest(node, taken))
            else:
                self._passed_over += (child for child in node.children if child not in taken)

    def _take_children(self, slot: Slot, node: Node) -> set[Node]:
        row = _opened(slot)
        children = [
            child
            for child in node.children
            if child not in self._nodes and (child not in self._reserved or self._reserved[child] in row.slots)
        ]
        taken: set[Node] = set()
        rounds: list[tuple[Slot, dict[str, int]]] = []
        last = -1
        for index, at in align(row.looks, children, row.loops):
            child, own = children[at], row.slots[index]
            if last not in (index - 1, index) and index and not own.lead and _is_label(row.slots[index - 1]):
                continue  # its label is absent, so this is another label's value
            self._turn(rounds, (*row.groups[index], *[own] * own.repeated), row, last, index)
            self._take(own, child)
            taken.add(child)
            last = index
        while rounds:
            self._pad(*rounds.pop())
        return taken

    def _turn(
        self, rounds: list[tuple[Slot, dict[str, int]]], around: Sequence[Slot], row: _Row, last: int, index: int
    ) -> None:
        """Close the rounds that end before the slot ``index``, and open those that begin with it."""
        kept = 0
        while kept < min(len(rounds), len(around)) and rounds[kept][0] is around[kept]:
            kept += 1
        while len(rounds) > max(0, kept - (index <= last)):
            self._pad(*rounds.pop())
        for slot in around[len(rounds) :]:
            rounds.append((slot, {name: len(self._values[name]) for name in _once_a_round(slot)}))

    def _pad(self, slot: Slot, counts: dict[str, int]) -> None:
        """Keep an iterator's fields in step where a round lacks one."""
        for name, count in counts.items():
            if len(self._values[name]) == count:
                self._values[name].append("")


def _is_label(slot: Slot) -> bool:
    return bool(slot.fixed) and (ends_as_label(slot.lead) or slot.tag in TERM_TAGS)


def _rest(node: Node, taken: set[Node]) -> str:
    """The text without the children that have lines of their own, unless they are also part of what it says."""
    free = [at for at, child in enumerate(node.children) if child not in taken and child.texts] or [0]
    omitted = set()
    for at, child in enumerate(node.children):
        is_inside = free[0] < at < free[-1] and child.tag in _IN_PROSE
        is_plain = child.signature == ("p", "", frozenset()) and not rules.BYLINE.search(" ".join(child.texts[:4]))
        if child in taken and not (is_inside or is_plain):
            omitted.add(child.element)
    return "" if node.element is None else "\n".join(paragraphs(node.element, omitted))


@lru_cache(maxsize=8192)
def _opened(slot: Slot) -> _Row:
    row = _Row()

    def add(parent: Slot, groups: tuple[Slot, ...], start: int | None) -> None:
        rivals = Counter(child.signature for child in parent.children)
        after = ""
        for child in parent.children:
            own_start = len(row.slots) if start is None and child.repeated else start
            if child.tag == GROUP:
                add(child, (*groups, *[child] * child.repeated), own_start)
            else:
                unique = rivals[child.signature] == 1 and not slot.rest and not ends_as_label(child.lead)
                row.slots.append(child)
                row.looks.append(_look(child, after, strict=not unique or (child.optional and not child.classes)))
                row.loops.append(own_start)
                row.groups.append(groups)
            after = child.lead if child.fixed else ""

    add(slot, (), None)
    return row


def _look(slot: Slot, after: str, *, strict: bool) -> Look:
    strict = strict and bool(slot.lead) and sum(1 for _ in slot.walk()) <= _SMALL
    is_date = any(hole.is_date for hole in slot.holes[:2])
    bonus = 0.0 if slot.optional else 0.1
    return Look(slot.tag, slot.id, slot.classes, slot.marks, slot.lead, after, strict, is_date, bonus)


@lru_cache(maxsize=8192)
def _once_a_round(slot: Slot) -> list[str]:
    inner = (name for child in slot.children if not child.repeated for name in _once_a_round(child))
    return [*(hole.name for hole in slot.own_holes), *inner]


@lru_cache(maxsize=64)
def _movable(pattern: Slot) -> list[Slot]:
    counts = Counter(slot.signature for slot in pattern.walk())
    in_lists = {inner for slot in pattern.walk() if slot.repeated for inner in slot.walk()}
    return [slot for slot in pattern.walk() if slot.holes and counts[slot.signature] == 1 and slot not in in_lists]
