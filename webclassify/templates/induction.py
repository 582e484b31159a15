"""A template from pages of one family, with no examples."""

from collections.abc import Iterable, Sequence
from itertools import islice

from webclassify.templates.document import Source, as_document
from webclassify.templates.errors import TemplateError
from webclassify.templates.files import from_data
from webclassify.templates.generalising import Generaliser
from webclassify.templates.matching import Match
from webclassify.templates.model import Template
from webclassify.templates.naming import Members, name_fields
from webclassify.templates.outline import Node, outline
from webclassify.templates.pattern import Slot, read_pattern, write_pattern

FIRST_PAGES = 16
MOST_SLOTS = 1000
MOST_PAGES = 128  # that are kept to generalise from


def induce(pages: Iterable[Source], *, name: str = "") -> Template:
    """A template whose fields are what varies among ``pages``. They are read one at a time, and all will fit it."""
    roots = (outline(as_document(page), number) for number, page in enumerate(pages))
    kept = list(islice(roots, FIRST_PAGES))
    if not kept:
        raise TemplateError("There are no pages to induce a template from.")
    pattern, used = _generalise(kept), len(kept)
    for root in roots:
        match = Match(pattern, root)
        lacking = [hole for hole in pattern.holes if hole.required and not match.values[hole.name]]
        if len(kept) == MOST_PAGES:
            for hole in lacking:
                hole.required = False
        elif lacking or match.surprises:
            kept.append(root)
            if len(kept) == 2 * used:
                pattern, used = _generalise(kept), len(kept)
    if len(kept) > used:
        pattern = _generalise(kept)
    return from_data({"name": name, "pattern": write_pattern(pattern)}, "The induced template")


def _generalise(roots: Sequence[Node]) -> Slot:
    generaliser = Generaliser(roots)
    name_fields(generaliser.pattern, generaliser.members)
    _prune(generaliser.pattern, generaliser.members)
    pattern = read_pattern(write_pattern(generaliser.pattern))
    _require_the_core(pattern, [Match(pattern, root).values for root in roots])
    return pattern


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
