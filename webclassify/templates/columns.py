"""Merging the children of like elements into one wrapper: what only some of them have becomes optional."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

from webclassify.templates.alignment import Look, align
from webclassify.templates.kinds import Kind, Run
from webclassify.templates.outline import Node

SMALL = 6  # texts in a labelled row
_MOST_COLUMNS = 300  # under one element


@dataclass(eq=False, slots=True)
class Column:
    """The runs, one for a row at most, that stand at one place of the wrapper."""

    look: Look
    runs: list[Run]

    @property
    def nodes(self) -> list[Node]:
        return [node for run in self.runs for node in run.nodes]


def merge(rows: Sequence[list[Run]]) -> list[Column]:
    wrapper: list[Column] = []
    for row in rows:
        pairs = align([column.look for column in wrapper], [run.nodes[0] for run in row])
        merged: list[Column] = []
        index_done = at_done = 0
        for index, at in [*pairs, (len(wrapper), len(row))]:
            if index < len(wrapper) and not _agree(wrapper[index].runs[0].kind, row[at].kind):
                continue
            merged += wrapper[index_done:index]
            room = max(0, _MOST_COLUMNS - len(merged) - len(wrapper) + index)
            merged += (Column(_look(run), [run]) for run in row[at_done:at][:room])
            if index < len(wrapper):
                column = wrapper[index]
                column.runs.append(row[at])
                if len(column.runs) == 2:  # what two pages share is likely the template's
                    column.look = replace(column.look, marks=column.look.marks & row[at].nodes[0].marks)
                merged.append(column)
            index_done, at_done = index + 1, at + 1
        wrapper = merged
    return _reunited(wrapper, rows)


def _reunited(wrapper: list[Column], rows: Sequence[list[Run]]) -> list[Column]:
    """Join the columns of one kind where no row's order forbids it.

    Two optional parts that were first seen apart may have been put in the wrong order, and one then got two columns.
    """
    firsts: dict[Kind, Column] = {}
    for column in list(wrapper):
        first = firsts.setdefault(column.runs[0].kind, column)
        if first is column or (not column.runs[0].iterates and max(column.runs[0].kind.counts.values()) > 1):
            continue
        home = {id(run): first if each is column else each for each in wrapper for run in each.runs}
        order = TopologicalSorter[Column]({each: [] for each in wrapper if each is not column})
        for row in rows:
            for before, after in pairwise(home[id(run)] for run in row if id(run) in home):
                order.add(after, before)
        with suppress(CycleError):
            wrapper = list(order.static_order())
            first.runs += column.runs
    return wrapper


def _agree(one: Kind, other: Kind) -> bool:
    """A short part with a label of its own, or beside one, is not the same as one with another."""
    if (one.label, one.after) == (other.label, other.after) or len(other.members[0].texts) > SMALL:
        return True
    named_alike = bool(one.names) and one.names == other.names
    return named_alike and not (one.label and other.label) and not one.after


def _look(run: Run) -> Look:
    node, kind = run.nodes[0], run.kind
    strict = bool(kind.label) and len(node.texts) <= SMALL
    return Look(node.tag, node.id, node.classes, node.marks, kind.label, kind.after, strict, kind.is_date)
