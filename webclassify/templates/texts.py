"""Templates inside one text, such as ``作者：{作者} 时间：{时间:date}``."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from webclassify.page.dates import date_spans
from webclassify.page.sentences import ends_as_sentence
from webclassify.templates.wording import LABEL

_LONGEST_LINE = 300  # a longer text is prose, whatever colons and dates it has
_LONGEST_DATELINE = 100
_EDGES = " |｜,，;；"


@dataclass(eq=False, slots=True)
class Hole:
    """Holes of one name fill one field. One with no name takes what varies and is not wanted."""

    name: str
    is_date: bool = False
    required: bool = False
    # Known only while it is induced:
    stem: str = ""  # its name, before that is told apart by a number
    is_labelled: bool = False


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
            start, end = next((span for span in date_spans(text) if span[0] >= at and not skipping), (-1, -1))
            values |= {piece.name: text[start:end]} if start >= 0 else {}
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
    dated = {value: list(date_spans(value)) for value in values if len(value) <= _LONGEST_DATELINE}
    if any(len(dated.get(value, ())) != 1 for value in values):
        return [Hole(label)]
    if not label and 2 * sum(map(ends_as_sentence, values)) > len(values):
        return [Hole(label)]
    before = {value[:start].strip() for value, [(start, _)] in dated.items()}
    after = {value[end:].strip() for value, [(_, end)] in dated.items()}
    return [*_beside(before), Hole(label, is_date=True), *_beside(after)]


def _beside(words: set[str]) -> Pieces:
    return [Hole("")] if len(words) > 1 else []
