"""How rare a term is in the language at large, with no model needed."""

from collections.abc import Collection, Iterator
from functools import cache, lru_cache

import numpy as np
from numpy.typing import NDArray

from webclassify.text.lexicon import jieba_file, packaged_words, stop_words
from webclassify.text.term_index import TermIndex, hashes_of

_UNKNOWN = 12.0  # the median of jieba's table
_COMMON = 4.0  # about that of 问题 or 发展
_STOP_WORD = 1.0
_MOST_REMEMBERED = 2000  # terms
_PIECE = 2**16  # characters of the table that are read at a time


def idfs(terms: Collection[str]) -> NDArray[np.float64]:
    """Return each folded term's inverse document frequency, from 1 (everywhere) to about 14 (rare)."""
    return (_remembered if len(terms) <= _MOST_REMEMBERED else _look_up)(tuple(terms)).copy()


def _look_up(terms: tuple[str, ...]) -> NDArray[np.float64]:
    index, values = _table()
    places = index.places(terms)
    found: NDArray[np.float64] = values[places]
    unknown = np.flatnonzero(places < 0)
    found[unknown] = [_guess(terms[place]) for place in unknown.tolist()]
    return found


_remembered = lru_cache(maxsize=48)(_look_up)  # a crawl asks about a page to judge it, and soon after for its keywords


def _guess(term: str) -> float:
    """jieba's table has no single characters, and neither they nor numbers name a subject."""
    return _COMMON if len(term) < 2 or term.rstrip("%").replace(".", "").isdigit() else _UNKNOWN


@cache
def _table() -> tuple[TermIndex, NDArray[np.float64]]:
    hashes, values = zip(*((hashes_of(terms), values) for terms, values in _entries()), strict=True)
    return TermIndex(np.concatenate(hashes)[::-1]), np.concatenate(values)[::-1]  # a term's last entry counts


def _entries() -> Iterator[tuple[Collection[str], NDArray[np.float64]]]:
    """Some terms at a time, with their values."""
    with jieba_file("analyse/idf.txt").open(encoding="utf-8") as file:
        while words := (file.read(_PIECE) + file.readline()).lower().split():
            yield words[::2], np.array(words[1::2], float)
    for terms, value in ((packaged_words("common_english.txt"), _COMMON), (stop_words(), _STOP_WORD)):
        yield terms, np.full(len(terms), value)
