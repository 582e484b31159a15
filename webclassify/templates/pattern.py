"""A union-free regular expression over a page's tree, and its written form: one line for each node."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

from webclassify.templates.outline import GROUP, TEXT, Signature, lead_of
from webclassify.templates.texts import Hole, Pieces

MAX_LINES = 5000
MAX_DEPTH = 150
ROLES = ("title", "date", "text")  # these fields come first

_LINE = re.compile(
    r"(?P<tag>[a-zA-Z_][\w:-]*+)(?:#(?P<id>[\w-]++))?(?P<classes>(?:\.[\w-]++)*+)(?P<count>[?*+]?)"
    r"(?: ++(?P<attribute>[\w-]++)=(?P<address>\{[^{}]*+\}))?(?: ++(?P<mark>\||=|\.\.\.) *+(?P<rest>.*+))?"
)
_PIECE = re.compile(r"\{\{|\}\}|\{[^{}]*+\}|[^{}]++|.")
_HOLE = re.compile(r"\{([^{}:!]{0,100})(:date)?(!)?\}")
_COUNTS = {(False, False): "", (True, False): "?", (False, True): "+", (True, True): "*"}


@dataclass(eq=False)
class Slot:
    """A node of the expression: an element, a text, or a group of siblings that repeats as one."""

    tag: str
    id: str = ""
    classes: frozenset[str] = frozenset()
    optional: bool = False
    repeated: bool = False
    children: list["Slot"] = field(default_factory=list)
    fixed: str | None = None  # how it begins, if it is the same on every page
    pieces: Pieces = field(default_factory=list)  # the template of its whole text
    rest: Hole | None = None  # takes the paragraphs that no child takes
    attribute: tuple[str, Hole] | None = None

    @property
    def signature(self) -> Signature:
        return self.tag, self.id, self.classes

    @property
    def own_holes(self) -> list[Hole]:
        holes = [self.attribute[1] if self.attribute else None, *self.pieces, self.rest]
        return [hole for hole in holes if isinstance(hole, Hole)]

    @cached_property
    def holes(self) -> list[Hole]:
        return self.own_holes + [hole for child in self.children for hole in child.holes]

    @cached_property
    def names(self) -> list[str]:
        named = dict.fromkeys(hole.name for hole in self.holes if hole.name)
        return list(dict.fromkeys([*(role for role in ROLES if role in named), *named]))

    @cached_property
    def lead(self) -> str:
        """The fixed words that it begins with, if any."""
        if self.fixed is not None:
            return lead_of(self.fixed)
        if self.pieces:
            return lead_of(self.pieces[0].strip()) if isinstance(self.pieces[0], str) else ""
        first = next((child for child in self.children if child.tag != "img" and child.fixed != ""), None)
        return first.lead if first and not first.optional and not self.rest else ""

    @cached_property
    def marks(self) -> frozenset[str]:
        own = {f"#{self.id}" if self.id else "", self.lead, *(f".{name}" for name in self.classes)} - {""}
        return frozenset(own.union(*(child.marks for child in self.children)))

    def forget(self) -> None:
        """Drop what was worked out from its parts, once these have changed."""
        for cached in ("holes", "names", "lead", "marks"):
            vars(self).pop(cached, None)

    def walk(self) -> Iterator["Slot"]:
        yield self
        for child in self.children:
            yield from child.walk()


def write_pattern(slot: Slot, depth: int = 0) -> list[str]:
    line = "  " * depth + slot.tag + (f"#{slot.id}" if slot.id else "")
    line += "".join(f".{name}" for name in sorted(slot.classes)) + _COUNTS[slot.optional, slot.repeated]
    if slot.attribute:
        line += f" {slot.attribute[0]}={_write_piece(slot.attribute[1])}"
    if slot.fixed:
        line += f" = {slot.fixed}"
    elif slot.pieces:
        line += f" | {''.join(map(_write_piece, slot.pieces))}"
    elif slot.rest:
        line += f" ... {_write_piece(slot.rest)}"
    return [line, *(inner for child in slot.children for inner in write_pattern(child, depth + 1))]


@lru_cache(maxsize=64)
def shared_pattern(lines: tuple[str, ...]) -> Slot:
    """The pattern, read once for all the pages that it is applied to. It must not be changed."""
    return read_pattern(lines)


def read_pattern(lines: Sequence[str]) -> Slot:
    """Raise ``ValueError``, naming the line, if ``lines`` are no pattern."""
    if len(lines) > MAX_LINES:
        raise ValueError(f"more than {MAX_LINES:,} lines")
    top = Slot("")
    stack = [(-1, top)]
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        indent = len(line) - len(line.lstrip())
        while stack[-1][0] >= indent:
            stack.pop()
        try:
            slot = _read_line(line.strip())
            _check_place(slot, stack[-1][1], len(stack))
        except ValueError as error:
            raise ValueError(f"line {number} ({line.strip()[:60]!r}): {error}") from error
        stack[-1][1].children.append(slot)
        stack.append((indent, slot))
    if not top.children:
        raise ValueError("it has only empty lines")
    return top.children[0]


def _check_place(slot: Slot, parent: Slot, depth: int) -> None:
    if depth == 1 and (parent.children or slot.tag != "html"):
        raise ValueError("a pattern begins with html, and all other lines are indented under it")
    if depth > MAX_DEPTH:
        raise ValueError(f"nested deeper than {MAX_DEPTH}")
    if parent.tag == TEXT or parent.pieces or parent.fixed:
        raise ValueError("a line that gives a text can have no lines under it")


def _read_line(line: str) -> Slot:
    found = _LINE.fullmatch(line)
    if not found:
        raise ValueError("expected tag#id.class, perhaps ?, * or +, and then perhaps | {field}, = words or ... {field}")
    slot = Slot(found["tag"].lower(), found["id"] or "", frozenset(found["classes"].split(".")[1:]))
    slot.optional, slot.repeated = found["count"] in ("?", "*"), found["count"] in ("+", "*")
    if found["attribute"]:
        slot.attribute = found["attribute"], _read_hole(found["address"])
    if found["mark"] == "=":
        slot.fixed = found["rest"]
    elif found["mark"] == "...":
        slot.rest = _read_hole(found["rest"])
    elif found["mark"]:
        slot.pieces = _read_pieces(found["rest"])
    if (slot.tag == GROUP and (found["mark"] or slot.attribute)) or (
        slot.tag == TEXT and (slot.rest or slot.attribute)
    ):
        raise ValueError(f"a {slot.tag} is no element, and cannot give that")
    return slot


def _read_pieces(text: str) -> Pieces:
    pieces: Pieces = []
    for token in _PIECE.findall(text):
        if token[0] in "{}" and token not in ("{{", "}}"):
            pieces.append(_read_hole(token))
        else:
            words = token[0] if token[0] in "{}" else token
            pieces.append(f"{pieces.pop()}{words}" if pieces and isinstance(pieces[-1], str) else words)
    return pieces


def _read_hole(text: str) -> Hole:
    found = _HOLE.fullmatch(text)
    if not found:
        raise ValueError("a field is written {name}, {name:date} or, if required, {name!}. Double any other brace")
    return Hole(found[1], is_date=bool(found[2]), required=bool(found[3]))


def _write_piece(piece: str | Hole) -> str:
    if isinstance(piece, str):
        return piece.replace("{", "{{").replace("}", "}}")
    return f"{{{piece.name}{':date' * piece.is_date}{'!' * piece.required}}}"
