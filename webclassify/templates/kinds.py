"""Sorting the children of like elements into kinds, and folding the kinds that repeat into iterators."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from webclassify.templates.labels import Row, find_labels, labels_before
from webclassify.templates.outline import GROUP, TEXT, Node, Signature

_SHAPE_DEPTH = 3
_MOST_KINDS = 30  # of one tag and label; further shapes join the last
_ENOUGH_ROWS = 4  # fewer lists may be of one length by chance
_DIGITS = re.compile(r"\d+")


@dataclass(eq=False, slots=True)
class Kind:
    tag: str
    label: str  # that it begins with
    after: str  # the label before it
    is_date: bool
    names: frozenset[str]
    shape: frozenset[str]
    members: list[Node] = field(default_factory=list)
    counts: Counter[int] = field(default_factory=Counter)  # by row


@dataclass(slots=True)
class Run:
    """One child, or the rounds of an iterator."""

    nodes: list[Node]
    kind: Kind
    iterates: bool = False


def sort_into_kinds(rows: Sequence[Row], singular: Mapping[Node, Signature]) -> dict[Node, Kind]:
    """Children are of a kind when their tags, labels, classes and inner shapes agree.

    The ``singular`` ones hold something that a page has once, so they are no rounds of their siblings' iterator.
    """
    labels = find_labels(rows)
    before = labels_before(rows, labels)
    known: dict[object, list[Kind]] = defaultdict(list)
    kinds: dict[Node, Kind] = {}
    for number, row in enumerate(rows):
        for node in row:
            key = node.tag, labels.get(node, ""), before.get(node, ""), node.is_date and node.tag not in ("a", "p")
            names = frozenset(_DIGITS.sub("", name) for name in (*node.classes, *[f"#{node.id}"] * bool(node.id)))
            shape = _shape(node, _SHAPE_DEPTH)
            peers = known[key, singular.get(node)]
            kind = next((each for each in peers if _is_of(each, names, shape)), None)
            if kind is None:
                if len(peers) < _MOST_KINDS:
                    peers.append(Kind(*key, names, shape))
                kind = peers[-1]
            kind.members.append(node)
            kind.counts[number] += 1
            kinds[node] = kind
    return kinds


def fold(rows: Sequence[Row], kinds: dict[Node, Kind], *, groups: bool = True) -> list[list[Run]]:
    """Each row with its iterators folded. Kinds that take turns, as <dt> and <dd> do, make a group."""
    cycles = _cycles(rows, kinds, groups)
    folded = []
    for row in rows:
        runs: list[Run] = []
        for cycle, stretch in groupby(row, key=lambda node: cycles.get(kinds[node])):
            nodes = list(stretch)
            if cycle is None:
                runs += (Run([node], kinds[node]) for node in nodes)
            elif len(cycle) == 1:
                runs.append(Run(nodes, cycle[0], iterates=True))
            else:
                runs.append(Run(_rounds(nodes, cycle[0], kinds), cycle[0], iterates=True))
        folded.append(runs)
    return folded


def _shape(node: Node, depth: int) -> frozenset[str]:
    paths = set()
    for child in node.children if depth else ():
        step = f"{child.tag}.{_DIGITS.sub('', min(child.classes, default=''))}"
        paths.add(step)
        paths.update(f"{step}/{path}" for path in _shape(child, depth - 1))
    return frozenset(paths)


def _is_of(kind: Kind, names: frozenset[str], shape: frozenset[str]) -> bool:
    is_row = kind.tag in ("li", "tr")
    if not (names == kind.names or names & kind.names or (is_row and not (names and kind.names))):
        return False
    if kind.label or kind.after or kind.tag == "li" or (names and names == kind.names):
        return True
    return 2 * len(shape & kind.shape) >= len(shape | kind.shape)


def _cycles(rows: Sequence[Row], kinds: dict[Node, Kind], groups: bool) -> dict[Kind, tuple[Kind, ...]]:
    """For each kind that iterates, the kinds that it takes turns with; the one that opens a round comes first."""
    again = [kind for kind in dict.fromkeys(kinds.values()) if max(kind.counts.values()) > 1]
    follows: dict[Kind, set[Kind]] = {kind: set() for kind in again}
    for row in rows:
        for one, other in pairwise(map(kinds.__getitem__, row)):
            if one in follows and other in follows and (groups or one is other):
                follows[one].add(other)
    reached = {kind: _reached(kind, follows) for kind in again}
    cycles = {}
    for kind in again:
        cycle = tuple(other for other in again if other in reached[kind] and kind in reached[other])
        if cycle and _iterates(cycle):
            cycles[kind] = cycle
    return cycles


def _reached(start: Kind, follows: dict[Kind, set[Kind]]) -> set[Kind]:
    reached, stack = set[Kind](), [start]
    while stack:
        new = follows[stack.pop()] - reached
        reached |= new
        stack += new
    return reached


def _iterates(cycle: Sequence[Kind]) -> bool:
    """Whether the rounds vary in number, or are so many and so rich that they must be a list.

    A fixed number of plain texts, such as a row's cells, are different facts that are told apart by position.
    """
    head = cycle[0]
    counts = set(head.counts.values())
    if len(counts) > 1 or head.tag == "dt" or (len(cycle) == 1 and head.tag == "a"):
        return True
    if head.tag == "li" and len(head.counts) < _ENOUGH_ROWS:
        return True
    rich = len(cycle) > 1 or any(len(node.texts) > 1 or "a." in head.shape for node in head.members)
    return max(counts) > 12 or (max(counts) > 2 and rich and head.tag not in ("td", "th", TEXT))


def _rounds(nodes: Sequence[Node], head: Kind, kinds: dict[Node, Kind]) -> list[Node]:
    rounds: list[Node] = []
    for before, node in zip([None, *nodes], nodes, strict=False):
        if before is None or (kinds[node] is head and kinds[before] is not head):
            rounds.append(Node(GROUP, page=node.page))
        rounds[-1].children.append(node)
    return rounds
