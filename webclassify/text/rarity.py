"""How rare a term is in the language at large, with no model needed."""

from collections.abc import Collection, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from webclassify.text.lexicon import jieba_table, packaged_words, stop_words

_UNKNOWN = 12.0  # the median of jieba's table
_COMMON = 4.0  # about that of 问题 or 发展
_STOP_WORD = 1.0


def idfs(terms: Collection[str]) -> NDArray[np.float64]:
    """Return each folded term's inverse document frequency, from 1 (everywhere) to about 14 (rare)."""
    hashes, values = _table()
    listed, wanted = list(terms), np.fromiter(map(hash, terms), np.int64, len(terms))
    places = hashes.searchsorted(wanted).clip(max=len(hashes) - 1)
    found: NDArray[np.float64] = values[places]
    unknown = np.flatnonzero(hashes[places] != wanted)
    found[unknown] = [_guess(listed[place]) for place in unknown.tolist()]
    return found


def _guess(term: str) -> float:
    """jieba's table has no single characters, and neither they nor numbers name a subject."""
    return _COMMON if len(term) < 2 or term.rstrip("%").replace(".", "").isdigit() else _UNKNOWN


@cache
def _table() -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """Sorted hashes and their values. A dict of these 270,000 terms would take ten times the memory."""
    entries = np.fromiter(_entries(), [("hash", np.int64), ("idf", np.float64)])[::-1]  # the last entry counts
    hashes, places = np.unique(entries["hash"], return_index=True)
    return hashes, entries["idf"][places]


def _entries() -> Iterator[tuple[int, float]]:
    yield from ((hash(term.lower()), float(value)) for term, value in jieba_table("analyse/idf.txt"))
    yield from ((hash(word), _COMMON) for word in packaged_words("common_english.txt"))
    yield from ((hash(word), _STOP_WORD) for word in stop_words())
