"""An inverted index of characters with their positions, and ranking by it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from webclassify.text.symbols import BREAK, Positions, Symbols, encode

K1, B = 1.2, 0.75
TITLE_WEIGHT = 5

_PIECE = re.compile(r"(?s:.{1,100000}).*")  # whole lines. Encoding takes 20 bytes a character while it lasts


@dataclass(frozen=True)
class Batch:
    """Pages laid end to end. ``bounds`` has where each one's title and body start, and then the end."""

    symbols: Symbols
    bounds: Positions

    @classmethod
    def of(cls, pages: Sequence[tuple[str, str]]) -> Self:
        fields = [field for page in pages for field in page]
        starts = np.cumsum([0, *(len(field) + 1 for field in fields)])
        pieces, bounds = [np.empty(0, np.int32)], np.zeros(len(starts), np.intp)
        for piece in _PIECE.finditer("".join(f"{field}\n" for field in fields)):
            symbols, offsets = encode(piece[0])
            pieces.append(symbols)
            bounds += np.searchsorted(offsets, starts - piece.start())
        return cls(np.concatenate(pieces), bounds)

    def postings(self) -> Iterator[tuple[int, bytes]]:
        """Each symbol with its positions: a byte that gives a width, then the gaps between them in that width."""
        pairs = np.empty((len(self.symbols), 2), "<i4")  # a crawl's peak of memory is here, so they are sorted in place
        positions, ordered = pairs.T
        positions[:], ordered[:] = np.arange(len(pairs), dtype=np.int32), self.symbols
        pairs.view("<i8").sort(axis=0)
        starts = np.flatnonzero(np.concatenate([ordered[:1] != BREAK, ordered[1:] != ordered[:-1]]))
        gaps = positions.copy()
        gaps[1:] -= positions[:-1]
        gaps[starts] = positions[starts]
        widths = np.where(np.maximum.reduceat(gaps, starts) < 2**16, 2, 4).tolist()
        ends = [*starts[1:].tolist(), len(gaps)]
        for start, end, width in zip(starts.tolist(), ends, widths, strict=False):
            yield int(ordered[start]), bytes([width]) + gaps[start:end].astype(f"<u{width}").tobytes()


def unpack(posting: bytes) -> Positions:
    return np.frombuffer(posting, f"<u{posting[0]}", offset=1).cumsum(dtype=np.intp)


def followed_by(starts: Positions, positions: Positions, step: int) -> Positions:
    """The ``starts`` that have one of ``positions`` that many steps on. Both are sorted, and not empty."""
    present = np.zeros(max(starts[-1] + step, positions[-1]) + 1, bool)
    present[positions] = True
    return starts.compress(present[step:].take(starts))


def bm25(counts: Sequence[Positions], lengths: Positions) -> NDArray[np.float64]:
    """Score each page.

        score = sum over words of ln(1 + (N - n + 0.5) / (n + 0.5)) * tf / (K1 + tf)
        tf    = TITLE_WEIGHT * in the title + in the body / (1 - B + B * length / mean length)

    ``counts`` has for each word a row a page: how often it is in the title, and in the body. n of the N pages have it.
    """
    dilution = 1 - B + B * lengths / lengths.mean()
    scores = np.zeros(len(lengths))
    for count in counts:
        frequency = TITLE_WEIGHT * count[:, 0] + count[:, 1] / dilution
        holders = np.count_nonzero(frequency)
        scores += np.log1p((len(lengths) - holders + 0.5) / (holders + 0.5)) * frequency / (K1 + frequency)
    return scores
