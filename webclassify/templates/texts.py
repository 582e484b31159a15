"""Templates inside one text, such as ``作者：{作者} 时间：{时间:date}``."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from webclassify.templates.wording import DATE, LABEL, is_sentence

_LONGEST_LINE = 300  # a longer text is prose, whatever colons and dates it has
_LONGEST_DATELINE = 100
_EDGES = " |｜,，;；"


@dataclass(eq=False, slots=True)
class Hole:
    name: str
    is_date: bool = False
    required: bool = False


Pieces = list[str | Hole]


def read_pieces(pieces: Pieces, text: str) -> dict[str, str]:
    """Each hole's value. Fixed words and dates are found from left to right; one that is absent is passed over."""
    values: dict[str, str] = {}
    at, waiting, skipping = 0, None, False
    for piece in pieces:
        if isinstance(piece, Hole) and not piece.is_date:
            waiting = waiting if skipping else piece
            continue
        if isinstance(piece, Hole):
            found = None if skipping else DATE.search(text, at)
            start, end = found.span() if found else (-1, -1)
            values |= {piece.name: found[0]} if found else {}
        elif piece.strip():
            start = text.find(piece.strip(), at)
            end, skipping = start + len(piece.strip()), start < 0
        else:
            continue
        if start >= 0:
            values |= {waiting.name: text[at:start].strip(_EDGES)} if waiting else {}
            at, waiting = end, None
        elif waiting and isinstance(piece, Hole):
            skipping = True
    return values | ({waiting.name: text[at:].strip()} if waiting else {})


def induce_pieces(texts: Sequence[str]) -> Pieces:
    """Cut at the labels that half of the texts share, and around dates. Holes are named by their labels, if any."""
    labels = _shared_labels(texts)
    stretches: list[list[str]] = [[] for _ in range(len(labels) + 1)]
    cut: Pieces = [Hole("0")]
    for number, label in enumerate(labels, 1):
        cut += (label, Hole(str(number)))
    for text in texts:
        for name, value in read_pieces(cut, text).items():
            stretches[int(name)] += [value] if value else []
    pieces: Pieces = []
    for label, values in zip(["", *labels], stretches, strict=True):
        pieces += [f" {label}" if pieces else label] if label else []
        pieces += _around_a_date(values, label) if values else []
    return pieces or [Hole("")]


def _shared_labels(texts: Sequence[str]) -> list[str]:
    found = [list(dict.fromkeys(LABEL.findall(text))) for text in texts if len(text) <= _LONGEST_LINE]
    counts = Counter(label for own in found for label in own)
    order: list[str] = []
    for own in sorted(found, key=len, reverse=True):
        at = 0
        for label in own:
            if 2 * counts[label] >= len(texts) and counts[label] >= min(2, len(texts)):
                if label not in order:
                    order.insert(at, label)
                at = order.index(label) + 1
    return order


def _around_a_date(values: Sequence[str], label: str) -> Pieces:
    dated = [found for value in values if len(value) <= _LONGEST_DATELINE and (found := DATE.search(value))]
    if len(dated) < len(values) or any(len(DATE.findall(value)) > 1 for value in values):
        return [Hole(label)]
    if not label and 2 * sum(map(is_sentence, values)) > len(values):
        return [Hole(label)]
    before = {found.string[: found.start()].strip() for found in dated}
    after = {found.string[found.end() :].strip() for found in dated}
    return [*_beside(before), Hole(label, is_date=True), *_beside(after)]


def _beside(words: set[str]) -> Pieces:
    return [Hole("")] if len(words) > 1 else []
