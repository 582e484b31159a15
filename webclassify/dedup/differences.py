"""Where two similar texts differ, clause by clause."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import NamedTuple

from webclassify.dedup.sketch import Sketch
from webclassify.page import rules, sentences
from webclassify.page.sentences import letters
from webclassify.text import fold

_CREDITED = (
    rf"{rules.CREDITS}|{rules.DATE_LABELS}|{'|'.join(rules.VIEWS)}|{rules.NEIGHBOUR}|原标题|标签|关键词"
    r"|\b(?:source|author|editor|reporter|tags)"
)
# What a site adds about itself and its staff.
_CREDIT = re.compile(
    rf"\([^()]{{0,12}}(?:记者|通讯员)[^()]*\)|(?:{_CREDITED})[^\s:]{{0,2}}\s*[:|/].*"
    r"|(?:本文)?(?:转自|转载|摘自).*|^\W*\w{2,8}[报网社](?:\w{0,12}电|讯|消息)(?!\w)|^\W*(?:文|图|图文)\s*[:|/].*|.*供[稿图]\W*$"
)
_LONGEST_COMPARED = 600  # letters; difflib's time grows with the square
_MANY_CLAUSES = 500  # past this, difflib skips the commonest, such as a long table's empty cells


class Stretch(NamedTuple):
    """The letters that one side has at a place, and those around them in their clause."""

    before: str
    own: str
    after: str
    label: str = ""  # of a clause such as 采购人: ...


class Difference(NamedTuple):
    ours: Stretch
    theirs: Stretch
    at_an_end: bool  # no common clause precedes it, or none follows


def text_differences(one: Sketch, other: Sketch) -> Iterator[Difference]:
    """Credits, and a line that only repeats the headline, are passed over."""
    ours, theirs = _clauses(one), _clauses(other)
    keys = [list(map(letters, clauses)) for clauses in (ours, theirs)]
    matcher = SequenceMatcher(None, keys[0], keys[1], autojunk=len(theirs) > _MANY_CLAUSES)
    for kind, start, end, other_start, other_end in matcher.get_opcodes():
        if kind != "equal":
            at_an_end = not (start or other_start) or (end, other_end) == (len(ours), len(theirs))
            for pair in stretches(ours[start:end], theirs[other_start:other_end]):
                yield Difference(*pair, at_an_end)


def stretches(ours: Sequence[str], theirs: Sequence[str]) -> Iterator[tuple[Stretch, Stretch]]:
    """The places where two runs of clauses differ. One side of a pair is empty where the other only adds."""
    one, other = letters("".join(ours)), letters("".join(theirs))
    head = _same_at_start(one, other)
    tail = _same_at_start(one[head:][::-1], other[head:][::-1])
    rest, other_rest = one[head : len(one) - tail], other[head : len(other) - tail]
    blocks = [(len(rest), len(other_rest), 0)]
    if max(len(rest), len(other_rest)) <= _LONGEST_COMPARED:
        found = SequenceMatcher(None, rest, other_rest, autojunk=False).get_matching_blocks()
        blocks[:0] = [block for block in found if block.size >= (4 if rest[block.a :][:1].isascii() else 2)]
    done = other_done = 0
    for start, other_start, size in blocks:
        if start > done or other_start > other_done:
            yield _stretch(ours, head + done, head + start), _stretch(theirs, head + other_done, head + other_start)
        done, other_done = start + size, other_start + size


def _same_at_start(one: str, other: str) -> int:
    pairs = enumerate(zip(one, other, strict=False))
    return next((place for place, (ours, theirs) in pairs if ours != theirs), min(len(one), len(other)))


def _clauses(sketch: Sketch) -> list[str]:
    headline = letters(fold(sketch.title))
    lines = (line for line in sketch.folded.split("\n") if letters(line) != headline)
    clauses = (_CREDIT.sub("", clause) for line in lines for clause in sentences.clauses(line))
    return [clause for clause in clauses if letters(clause)]


def _stretch(clauses: Sequence[str], start: int, end: int) -> Stretch:
    whole, first, last, label = letters("".join(clauses)), 0, 0, ""
    for clause in clauses:
        size = len(letters(clause))
        if last <= start:
            first, label = last, _label(clause)
        last += size
        if last >= end and last > start:
            break
    return Stretch(whole[first:start], whole[start:end], whole[end:last], label)


def _label(clause: str) -> str:
    """What stands before the colon of a short label, or in a table row's first cell."""
    found = re.match(r"([^:\t]{2,24})[:\t]\s*\S", clause.strip())
    return letters(found[1]) if found else ""
