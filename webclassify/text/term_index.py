"""Finding many terms at once in a large list."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_BEYOND = np.uint64(2**64 - 1)


def hashes_of(terms: Collection[str]) -> Hashes:
    """They hold only in this process. Python hashes a string's bytes, which "ag" shares with 条, so lengths count."""
    hashes, lengths = (np.fromiter(map(measure, terms), np.int64, len(terms)) for measure in (hash, len))
    return (hashes ^ lengths).view(np.uint64)


class TermIndex:
    """The sorted hashes of a list's terms. A dict would take four times the memory, and miss the processor's cache.

    Hashes are spread evenly, so their first bits lead to within a step or two of their place.
    """

    def __init__(self, hashes: Hashes) -> None:
        """Of a term that is listed twice, the first place counts."""
        distinct, places = np.unique(hashes, return_index=True)
        self._hashes, self._places = np.append(distinct, _BEYOND), np.append(places, -1).astype(np.int32)
        bits = max(1, len(distinct).bit_length())
        self._shift = 64 - bits
        sizes = np.bincount((distinct >> self._shift).astype(np.intp), minlength=2**bits)
        self._starts = (sizes.cumsum() - sizes).astype(np.int32)

    def places(self, terms: Collection[str]) -> NDArray[np.int32]:
        """Each term's place in the list, or -1."""
        wanted = hashes_of(terms)
        nearest = self._starts.take((wanted >> self._shift).astype(np.intp)).astype(np.intp)
        while (is_short := self._hashes.take(nearest) < wanted).any():
            nearest += is_short
        return np.where(self._hashes.take(nearest) == wanted, self._places.take(nearest), -1)
