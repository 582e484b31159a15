"""A template from pages of one family, with no examples."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from webclassify.templates.document import Document, Source, as_document
from webclassify.templates.errors import TemplateError
from webclassify.templates.files import from_data
from webclassify.templates.free_text import free_ragged_parts
from webclassify.templates.generalising import Generaliser
from webclassify.templates.matching import Match
from webclassify.templates.model import Template
from webclassify.templates.naming import Members, name_fields
from webclassify.templates.outline import GROUP, Node, outline
from webclassify.templates.pattern import Slot, write_pattern
from webclassify.templates.roles import Reading, find_roles, mark_headline
from webclassify.templates.tidying import tidy

FIRST_PAGES = 16
MOST_SLOTS = 1000
MOST_PAGES = 128  # that are kept to generalise from


def induce(pages: Iterable[Source], *, name: str = "") -> Template:
    """A template whose fields are what varies among ``pages``. They are read one at a time, and all will fit it."""
    documents = enumerate(map(as_document, pages))
    kept = [_Example.of(document, outline(document, number)) for number, document in islice(documents, FIRST_PAGES)]
    if not kept:
        raise TemplateError("There are no pages to induce a template from.")
    draft, others = _Draft(kept), list[Node]()
    for number, document in documents:
        match = Match(draft.pattern, root := outline(document, number))
        lacking = [hole for hole in draft.pattern.holes if hole.required and not match.values[hole.name]]
        if len(kept) < MOST_PAGES and (lacking or match.surprises):
            kept.append(_Example.of(document, root))
            if len(kept) == 2 * len(draft.records):
                draft = _Draft(kept)
        elif lacking or number < MOST_PAGES:
            others.append(root)
            for hole in lacking:
                hole.required = False
    if len(kept) > len(draft.records):
        draft = _Draft(kept)
    return from_data({"name": name, "pattern": write_pattern(draft.finished(others))}, "The induced template")


class _Example(NamedTuple):
    root: Node
    reading: Reading

    @classmethod
    def of(cls, document: Document, root: Node) -> "_Example":
        mark_headline(root, reading := Reading.of(document))
        return cls(root, reading)


class _Draft:
    """A pattern with a field for everything that varies."""

    def __init__(self, examples: Sequence[_Example]) -> None:
        generaliser = Generaliser([example.root for example in examples])
        self._readings, self._members = [example.reading for example in examples], generaliser.members
        free_ragged_parts(generaliser.pattern, self._members, len(examples))
        _prune(generaliser.pattern, self._members)
        self.pattern = generaliser.pattern
        for slot in self.pattern.walk():
            slot.forget()
        name_fields(self.pattern, self._members)
        self.records = [Match(self.pattern, example.root).values for example in examples]
        _require_the_core(self.pattern, self.records)

    def finished(self, others: Sequence[Node]) -> Slot:
        """``others`` are further pages. Without them, a field would be judged mostly by the odd ones."""
        roles = find_roles(self.pattern, list(zip(self._readings, self.records, strict=True)))
        records = self.records + [Match(self.pattern, root).values for root in others]
        before = {hole: hole.name for hole in self.pattern.holes}
        tidy(self.pattern, self._members, records, roles)
        joined = [defaultdict[str, list[str]](list) for _ in records]
        for hole, name in before.items():
            hole.required = False
            for record, own in zip(records, joined, strict=True):
                own[hole.name] += record[name] if hole.name else []
        _require_the_core(self.pattern, joined)
        return _without_unused(self.pattern)


def _without_unused(slot: Slot) -> Slot:
    """A part that gives no field needs only its first line, which keeps its place."""
    if slot.holes and not any(hole.name for hole in slot.holes) and slot.children and slot.tag not in ("html", GROUP):
        return replace(slot, children=[], rest=None, attribute=None, fixed=slot.lead)
    return replace(slot, children=list(map(_without_unused, slot.children)))


def _prune(pattern: Slot, members: Members) -> None:
    """Past ``MOST_SLOTS``, drop the parts that fewest pages have, and of those the last."""
    slots = sorted(pattern.walk(), key=lambda slot: -len({node.page for node in members.get(slot, ())}))
    kept = set(slots[:MOST_SLOTS])
    for slot in kept:
        slot.children = [child for child in slot.children if child in kept]


def _require_the_core(pattern: Slot, records: Sequence[dict[str, list[str]]]) -> None:
    """Require the headline, and the field that says most outside links and lists.

    To require every field that these pages have would refuse the next page over a change in its sidebar.
    """
    linked = {hole for slot in pattern.walk() if slot.tag in ("a", "img", "title") for hole in slot.holes}
    listed = {hole for slot in pattern.walk() if slot.repeated for hole in slot.holes}
    always = [hole for hole in pattern.holes if all(record[hole.name] for record in records)]

    def worth(name: str) -> int:
        return sum(map(len, {record[name][0] for record in records}))

    ranked = sorted(always, key=lambda hole: (hole in linked or hole in listed, -worth(hole.name)))
    for hole in ranked[:1] + [hole for hole in always if hole.name == "title"]:
        hole.required = True
