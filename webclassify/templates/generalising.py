"""One pattern for several pages, built from the top down.

At each element, the first page's children are the wrapper. Each further page's are aligned with it: a child on one side
alone becomes optional, a run of like children an iterator, and a text that differs a field.
"""

from collections import defaultdict
from collections.abc import Sequence

from webclassify.page.dates import has_date
from webclassify.templates.boilerplate import is_boilerplate, is_shared_list
from webclassify.templates.columns import SMALL, Column, merge
from webclassify.templates.kinds import fold, sort_into_kinds
from webclassify.templates.labels import is_pair
from webclassify.templates.outline import ADDRESSES, GROUP, TEXT, Node, Signature, landmarks
from webclassify.templates.pattern import Slot
from webclassify.templates.prose import is_body, is_fixture, is_phrase
from webclassify.templates.texts import Hole, induce_pieces
from webclassify.templates.wording import LABEL_TAGS, ends_as_label

_LANDMARK = 0.7  # the share of pages that have it
_ONE_OFF = 60  # texts: a larger part that one page of many has is no part of the template
_ONE_OFF_LINKS = 4  # the same, for a part with links
_BRIEF = 60  # characters: more than this, the same on every page, is small print
_MANY = 4
_DEEPEST_GROUP = 40  # so that groups never take a pattern past its depth limit


class Generaliser:
    def __init__(self, roots: Sequence[Node]) -> None:
        self.members: dict[Slot, Sequence[Node]] = {}
        self._sizes = {root.page: len(root.texts) for root in roots}
        self._pages = len(roots)
        found: dict[Signature, list[Node]] = defaultdict(list)
        for root in roots:
            for signature, node in landmarks(root).items():
                found[signature].append(node)
        self._landmarks = {node: own for own in found.values() if len(own) >= _LANDMARK * len(roots) for node in own}
        self._singular: dict[Node, Signature] = {}
        for root in roots:
            self._mark_singular(root)
        self._placed: set[Node] = set()
        self.pattern = self._slot(roots, 0, in_list=False)

    def _mark_singular(self, node: Node) -> None:
        """Note the first landmark with an id in each node. A numbered id says nothing: each row may have one."""
        is_named = node.tag == "h1" or (node.id and not any(map(str.isdigit, node.id)))
        if is_named and node in self._landmarks:
            self._singular[node] = node.signature
        for child in node.children:
            self._mark_singular(child)
            if child in self._singular:
                self._singular.setdefault(node, self._singular[child])

    def _slot(self, nodes: Sequence[Node], depth: int, *, in_list: bool, label: str | None = None) -> Slot:
        """With a ``label``, the nodes' other texts are values even if they are all the same."""
        first = nodes[0]
        same_id = all(node.id == first.id for node in nodes)
        slot = Slot(first.tag, first.id * same_id, frozenset.intersection(*(node.classes for node in nodes)))
        self.members[slot] = nodes
        self._placed.update(nodes)
        if first.tag in ("html", GROUP):
            self._fill(slot, nodes, depth, in_list, label)
            return slot
        if is_boilerplate(nodes, self._sizes):
            slot.fixed = ""
            return slot
        if len({node.address for node in nodes}) > 1 and (in_list or first.tag == "img" or not _is_same(nodes)):
            slot.attribute = ADDRESSES[first.tag], Hole("")
        is_value = (
            label is not None
            and first.tag not in LABEL_TAGS
            and first.texts not in ((), (label,))
            and not ends_as_label(first.texts[-1])
        )
        if not is_value and _is_fixed(nodes, in_list):
            slot.fixed = first.lead
        elif first.tag == TEXT or is_phrase(nodes):
            texts = [text for node in nodes if (text := node.read())]
            is_headline = 2 * sum(node.is_headline for node in nodes) > len(nodes)
            slot.pieces = [Hole("")] if is_headline else induce_pieces(texts) if texts else []
        else:
            self._fill(slot, nodes, depth, in_list, label)
            if not slot.rest and not any(child.holes for child in slot.children):
                slot.fixed, slot.children = first.lead if all(node.lead == first.lead for node in nodes) else "", []
        return slot

    def _fill(self, slot: Slot, nodes: Sequence[Node], depth: int, in_list: bool, label: str | None) -> None:
        rows = [node.children for node in nodes]
        kinds = sort_into_kinds(rows, self._singular)
        if is_body(nodes, kinds, self._landmarks):
            slot.rest = Hole("")
            fixtures = {kind for kind in set(kinds.values()) if is_fixture(kind, len(rows))}
            rows = [[node for node in row if kinds[node] in fixtures] for row in rows]
        columns = merge(fold(rows, kinds, groups=depth < _DEEPEST_GROUP and slot.tag != GROUP))
        labels = _labels_of_values(columns)
        for column in columns:
            repeated = any(len(run.nodes) > 1 for run in column.runs)
            members = column.nodes if repeated else self._with_the_moved(column.nodes)
            if not members or self._is_one_off(members):
                continue
            if repeated and is_shared_list(members):
                child = Slot(members[0].tag, fixed="")
            else:
                child = self._slot(members, depth + 1, in_list=in_list or repeated, label=labels.get(column, label))
            child.optional, child.repeated = len(column.runs) < len(rows), repeated
            if child.tag != GROUP or child.children:
                slot.children.append(child)

    def _with_the_moved(self, nodes: list[Node]) -> list[Node]:
        """The nodes not yet placed, and the element of the same name from pages that have it somewhere else."""
        nodes = [node for node in nodes if node not in self._placed]
        pages = {node.page for node in nodes}
        peers = self._landmarks.get(nodes[0], ()) if nodes else ()
        return nodes + [peer for peer in peers if peer.page not in pages and peer not in self._placed]

    def _is_one_off(self, nodes: Sequence[Node]) -> bool:
        if self._pages < _MANY or any(node.page != nodes[0].page for node in nodes):
            return False
        inside = list(nodes[0].walk())
        is_large = len(nodes[0].texts) > (_ONE_OFF_LINKS if any(each.tag == "a" for each in inside) else _ONE_OFF)
        return is_large and not any(each in self._landmarks for each in inside)


def _is_same(nodes: Sequence[Node]) -> bool:
    return all(node.texts == nodes[0].texts for node in nodes)


def _is_fixed(nodes: Sequence[Node], in_list: bool) -> bool:
    """Whether the nodes say the same. A date is never fixed: the pages may all be of one day."""
    texts = nodes[0].texts
    if len(nodes) == 1:
        return len(texts) == 1 and ends_as_label(texts[0])
    if not _is_same(nodes) or any(len(text) < 40 and has_date(text) for text in texts[:SMALL]):
        return False
    tags = ADDRESSES if in_list else ("img",)
    return (
        len({tuple(each.address for each in node.walk() if each.tag in tags and each is not node) for node in nodes})
        == 1
    )


def _labels_of_values(columns: Sequence[Column]) -> dict[Column, str]:
    """Where some labelled values vary, the others are values too, even if these pages agree on them."""
    labels = {}
    for column in columns:
        kind, first = column.runs[0].kind, column.nodes[0]
        label = kind.label or kind.after
        is_marked = ends_as_label(label) or first.tag == "dd" or is_pair(first)
        if label and is_marked and first.texts != (label,) and len(first.texts) <= SMALL:
            labels[column] = label
    if all(_is_same(column.nodes) for column in labels):
        return {}
    return {column: label for column, label in labels.items() if len("".join(column.nodes[0].texts)) <= _BRIEF}
