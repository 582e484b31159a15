"""Names for induced fields."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from webclassify.page.layout import name_words
from webclassify.templates.outline import Node, heads
from webclassify.templates.pattern import Slot
from webclassify.templates.shown_text import text_of
from webclassify.templates.wording import LONGEST_LABEL, ends_as_label

Members = Mapping[Slot, Sequence[Node]]

_BY_TAG = {"h1": "title", "title": "page_title", "time": "date"}
_BY_ATTRIBUTE = {"href": "link", "src": "image"}
_SPACED = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_SMALL = 6  # texts
_REACH = 3  # levels from a label down to its value


def name_fields(pattern: Slot, members: Members) -> None:
    """Name each field by its label, its column's heading, its role or its class, in that order of choice."""
    _name(pattern, members, [], [])
    for hole, name in zip(pattern.holes, number_names([hole.stem for hole in pattern.holes]), strict=True):
        hole.name = name


def number_names(stems: Sequence[str]) -> list[str]:
    """The second of a name becomes ``name_2``."""
    counts: Counter[str] = Counter()
    names: dict[str, None] = {}
    for stem in stems:
        name = stem
        while name in names:
            counts[stem] += 1
            name = f"{stem}_{counts[stem] + 1}"
        names[name] = None
    return list(names)


def _name(slot: Slot, members: Members, labels: Sequence[str], markup: Sequence[str]) -> None:
    example = members[slot][0] if slot in members else None
    labels = [*labels, ""][-_REACH - 1 :]
    markup = [*markup, from_markup(slot, example)][-_REACH:]
    label = next(filter(None, map(label_name, reversed(labels))), "")
    named = next(filter(None, reversed(markup)), "")
    for hole in slot.own_holes:
        if slot.attribute and hole is slot.attribute[1]:
            hole.stem = "_".join(filter(None, (label or named, _BY_ATTRIBUTE[slot.attribute[0]])))
        else:
            role = "date" if hole.is_date else "text" if hole is slot.rest else ""
            own = _BY_TAG.get(slot.tag) or (role if hole is slot.rest and not ends_as_label(labels[-2]) else "")
            hole.stem = label_name(hole.name) or own or label or role or named or "field"
            hole.is_labelled = bool(label_name(hole.name)) or hole.stem == label
    for before, child in zip([None, *slot.children], slot.children, strict=False):
        label = _label(members[before][0], members[child][0]) if before and before.fixed and child in members else ""
        if slot.tag == "tr" and child in members and (heading := _heading(members[child][0])):
            label = f"{slot.children[0].fixed or ''} {heading}"
        _name(child, members, [*labels[:-1], label or labels[-1]], markup)


def _label(before: Node, node: Node) -> str:
    """The fixed words of ``before``, if they name what follows. Without a colon, they must be short and no link."""
    if not heads(before, node):
        return ""
    is_plain = len(before.lead.encode()) <= LONGEST_LABEL and all(inner.tag != "a" for inner in before.walk())
    is_near = len(node.texts) <= _SMALL or node.tag in ("ul", "ol")
    return before.lead if ends_as_label(before.lead) or (is_plain and is_near and not before.is_date) else ""


def _heading(node: Node) -> str:
    """The text at the top of a cell's column."""
    if node.tag != "td" or node.element is None:
        return ""
    row, table = node.element.getparent(), next(node.element.iterancestors("table"), None)
    top = None if table is None else next(table.iter("tr"))
    if top is None or top is row or len(top) != len(row) or (len(row) < 3 and top[-1].tag != "th"):
        return ""
    heading = text_of(top[row.index(node.element)])
    return heading if len(heading) <= LONGEST_LABEL else ""


def from_markup(slot: Slot, node: Node | None) -> str:
    declared = node.element.get("itemprop", "") if node and node.element is not None else ""
    name = declared or min(slot.classes, default="") or slot.id
    return _BY_TAG.get(slot.tag) or "_".join(name_words(name)[-3:])[:40]


def label_name(label: str) -> str:
    return "_".join(re.findall(r"[^\W_]+", _SPACED.sub("", label).lower()))[:40]
