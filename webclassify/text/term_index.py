"""Finding many terms at once in a large list."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.int64]


def hashes_of(terms: Collection[str]) -> Hashes:
    """They hold only in this process. Python hashes a string's bytes, which "ag" shares with 条, so lengths count."""
    hashes, lengths = (np.fromiter(map(measure, terms), np.int64, len(terms)) for measure in (hash, len))
    return hashes ^ lengths


class TermIndex:
    """The sorted hashes of a list's terms. A dict would take ten times the memory, and miss the processor's cache."""

    def __init__(self, hashes: Hashes) -> None:
        """Of a term that is listed twice, the first place counts."""
        self._hashes, places = np.unique(hashes, return_index=True)
        self._places = places.astype(np.int32)

    def places(self, terms: Collection[str]) -> NDArray[np.int32]:
        """Each term's place in the list, or -1."""
        wanted, found = hashes_of(terms), np.full(len(terms), -1, np.int32)
        if len(self._hashes):
            order = wanted.argsort()  # a search in rising order is twice as quick
            nearest = self._hashes[:-1].searchsorted(wanted := wanted[order])
            found[order] = np.where(self._hashes[nearest] == wanted, self._places[nearest], -1)
        return found
