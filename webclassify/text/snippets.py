"""The passage of a text that shows the words searched for."""

from bisect import bisect
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from webclassify.text.symbols import encode, find

WIDTH = 100
_LEAD = 20
_MAX_PLACES = 50  # of each word, that are tried as the start

Span = tuple[int, int]


class Marked(NamedTuple):
    """Plain text, and the spans of it that match."""

    text: str
    spans: list[Span]

    def pieces(self) -> list[tuple[str, bool]]:
        """The text in order, each piece with whether it matches."""
        cuts = [0, *(cut for span in self.spans for cut in span), len(self.text)]
        return [(self.text[cuts[n] : cuts[n + 1]], n % 2 == 1) for n in range(len(cuts) - 1) if cuts[n] < cuts[n + 1]]


def mark(text: str, words: Sequence[str]) -> Marked:
    return Marked(text, _merged([span for spans in _spans(text, words) for span in spans]))


def snippet(text: str, words: Sequence[str]) -> tuple[Marked, int]:
    """The first passage with the most different words, on one line, and how many it has."""
    spans = _spans(text, words, _MAX_PLACES)

    def words_from(start: int) -> int:
        return sum(bisect(own, (start, 0)) < bisect(own, (start + WIDTH - _LEAD, 0)) for own in spans)

    best = max(sorted(first for own in spans for first, _ in own), key=words_from, default=0)
    start = max(0, min(best - _LEAD, len(text) - WIDTH))
    end = max([start + WIDTH, *(last for own in spans for first, last in own if best <= first < start + WIDTH)])
    passage = ("…" if start else "") + " ".join(text[start:end].split()) + ("…" if end < len(text) else "")
    return mark(passage, words), words_from(best)


def _spans(text: str, words: Sequence[str], most: int | None = None) -> list[list[Span]]:
    if not words:
        return []
    symbols, offsets = encode(text)
    found = []
    for word in words:
        wanted = encode(word)[0]
        starts = find(wanted, symbols)[:most]
        pairs = np.column_stack([offsets[starts], offsets[starts + len(wanted) - 1] + 1])
        found.append([(first, last) for first, last in pairs.tolist()])
    return found


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(last, merged[-1][1]))
        else:
            merged.append((first, last))
    return merged
