"""Which words among like elements' children are the template's labels."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from webclassify.page.dates import has_date
from webclassify.templates.outline import Node, Signature, heads
from webclassify.templates.wording import LABEL_TAGS, LONGEST_LABEL, TERM_TAGS, ends_as_label

Row = Sequence[Node]

_MANY_OPENINGS = 4


def find_labels(rows: Sequence[Row]) -> dict[Node, str]:
    """The children whose first words are the template's, not the page's."""
    holders: dict[tuple[str, str], set[int]] = defaultdict(set)
    for number, row in enumerate(rows):
        for node in row:
            holders[node.tag, node.lead].add(number)
    labels: dict[Node, str] = {}
    for row in rows:
        for before, node in zip([None, *row], row, strict=False):
            if before and before in labels and _is_value(before, node):
                continue
            if node.lead and not node.is_headline and _is_label(node, len(holders[node.tag, node.lead]), len(rows)):
                labels[node] = node.lead
    pairs = [node for row in rows for node in row if is_pair(node) and node.lead]
    if 2 * sum(node in labels for node in pairs) > len(pairs):  # a table of labels, some of them rare
        labels |= {node: node.lead for node in pairs}
    unsteady = _opening_variously(rows) | _holding_values(rows, labels)
    return {node: label for node, label in labels.items() if node.signature not in unsteady}


def labels_before(rows: Sequence[Row], labels: Mapping[Node, str]) -> dict[Node, str]:
    """The children that follow a label. It speaks for all the like values after it."""
    found: dict[Node, str] = {}
    for row in rows:
        for before, node in pairwise(row):
            if node in labels:
                continue
            if before in labels and heads(before, node):
                found[node] = labels[before]
            elif before in found and before.signature == node.signature:
                found[node] = found[before]
    # A named element that follows just one label is the same where that label is absent.
    named: dict[Signature, set[str]] = defaultdict(set)
    for node, label in found.items():
        if node.id or node.classes:
            named[node.signature].add(label)
    only = {signature: own.pop() for signature, own in named.items() if len(own) == 1}
    return found | {node: only[node.signature] for row in rows for node in row if node.signature in only}


def _opening_variously(rows: Sequence[Row]) -> set[Signature]:
    """Named boxes that open with an optional part, whose words are then not the box's label."""
    first, later = set[tuple[Signature, Signature, object]](), set[tuple[Signature, Signature, object]]()
    for box in (node for row in rows for node in row if node.id or node.classes):
        opening = box
        while opening.children:
            parts = [child.signature if child.id or child.classes else child.lead for child in opening.children]
            first.add((box.signature, opening.signature, parts[0]))
            later.update((box.signature, opening.signature, part) for part in parts[1:] if part != parts[0])
            opening = opening.children[0]
    return {signature for signature, _, _ in first & later}


def _holding_values(rows: Sequence[Row], labels: Mapping[Node, str]) -> set[Signature]:
    """Elements that a row has once, and that open in many ways. That a few rows agree does not make a label of it."""
    holders: dict[Signature, list[Node]] = defaultdict(list)
    twice = set[Signature]()
    for row in rows:
        twice.update(signature for signature, count in Counter(node.signature for node in row).items() if count > 1)
        for node in row:
            holders[node.signature].append(node)
    return {
        signature
        for signature, nodes in holders.items()
        if signature not in twice
        and len({node.lead for node in nodes}) >= _MANY_OPENINGS
        and 2 * sum(ends_as_label(labels.get(node, "")) for node in nodes) < len(nodes)
    }


def _is_label(node: Node, seen: int, rows: int) -> bool:
    first = node
    linked = first.tag == "a"
    while not first.text:
        first = next(child for child in first.children if child.texts)
        linked |= first.tag == "a"
    if ends_as_label(first.text) or (ends_as_label(node.lead) and seen > 1 and not linked):
        return True
    if seen < 2 or not any(map(str.isalpha, node.lead)) or has_date(node.lead):
        return False
    if seen == rows:
        return True
    if len(node.texts) == 1:
        return node.tag in LABEL_TAGS and not linked and len(first.text) < LONGEST_LABEL
    return is_pair(node) or (2 * seen >= rows and not linked)


def _is_value(label: Node, node: Node) -> bool:
    is_marked = ends_as_label(label.lead) or (label.tag in TERM_TAGS and node.tag != label.tag)
    return is_marked and heads(label, node) and len(node.texts) == 1 and not ends_as_label(node.lead)


def is_pair(node: Node) -> bool:
    return node.tag == "tr" and len(node.children) == 2 and len(node.children[0].texts) == 1
