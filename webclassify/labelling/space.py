"""The vector space: term counts to weighted unit vectors.

Beside a dimension for each word there is one for each Chinese character, spelt like ``*球*``. Characters let a
word that training never saw (壁球) count for something.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import chain, pairwise, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

from webclassify.text.term_index import TermIndex, hashes_of

Counts = Mapping[str, float]
Array = NDArray[Any]

_HAN = range(0x4E00, 0xA000)


def character_terms() -> list[str]:
    return [f"*{chr(code)}*" for code in _HAN]


def is_character(term: str) -> bool:
    return term.startswith("*")  # a word starts with a letter or a digit


class Vocabulary:
    """The terms that have a dimension, in the order of their columns."""

    def __init__(self, terms: Sequence[str]) -> None:
        self.terms = list(terms)
        self._character_columns = np.full(_HAN.stop + 1, -1, np.int32)
        for column, term in enumerate(terms):
            if is_character(term):
                self._character_columns[ord(term[1])] = column

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has other hashes, and so needs an index of its own."""
        return type(self), (self.terms,)

    @cached_property
    def _index(self) -> TermIndex:
        return TermIndex(hashes_of(self.terms))

    def _columns_of(self, words: Sequence[str]) -> Array:
        return self._index.places(words)

    def count(self, documents: Sequence[Counts]) -> csr_matrix:
        """Return a row of damped counts for each document: ``1 + ln(count)``, or the count itself up to 1."""
        words = list(chain.from_iterable(documents))
        counts = np.fromiter(chain.from_iterable(document.values() for document in documents), np.float32, len(words))
        # All words are laid end to end, with a slot for each character and one more for the word itself.
        slots = np.fromiter(map(len, words), np.intp, len(words)) + 1
        word_ends = np.concatenate([[0], slots.cumsum()])
        codes = np.frombuffer(" ".join([*words, ""]).encode("utf-32-le", "replace"), np.uint32)
        columns = self._character_columns.take(codes, mode="clip")
        columns[word_ends[1:] - 1] = self._columns_of(words)
        values = counts.repeat(slots)
        known = np.flatnonzero((columns >= 0) & (values > 0))
        row_ends = known.searchsorted(word_ends[np.cumsum([0, *map(len, documents)])]).astype(np.int32)
        entries = _sorted_in_rows(values[known], columns[known], row_ends)
        matrix = csr_matrix((*entries, row_ends), shape=(len(documents), len(self.terms)))
        matrix.sum_duplicates()
        matrix.data = np.minimum(matrix.data, 1) + np.log(np.maximum(matrix.data, 1))
        return matrix


class GrowingVocabulary(Vocabulary):
    """For training, which meets new words all the time."""

    def __init__(self, terms: Sequence[str]) -> None:
        super().__init__(terms)
        self._columns = {term: column for column, term in enumerate(terms)}

    def add(self, word: str) -> int:
        """Return the word's column, which is a new one unless it has one."""
        if word not in self._columns:
            self._columns[word] = len(self.terms)
            self.terms.append(word)
        return self._columns[word]

    def _columns_of(self, words: Sequence[str]) -> Array:
        return np.fromiter(map(self._columns.get, words, repeat(-1)), np.int32, len(words))


def _sorted_in_rows(values: Array, columns: Array, row_ends: Array) -> tuple[Array, Array]:
    """Each entry is sorted as one number, with its column in the upper half: several times quicker than SciPy does."""
    entries = columns.astype(np.int64) << 32 | values.view(np.int32)
    for start, end in pairwise(row_ends.tolist()):
        entries[start:end].sort()
    return entries.astype(np.int32).view(np.float32), (entries >> 32).astype(np.int32)


def weighted_unit_rows(counts: csr_matrix, weights: Array) -> csr_matrix:
    """Weight the columns of ``counts`` and scale its rows to length 1, in place."""
    values = counts.data * weights[counts.indices]
    sizes = np.diff(counts.indptr)
    filled = sizes > 0
    lengths = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][filled]))
    counts.data = values / np.maximum(lengths, 1e-12).repeat(sizes[filled])
    return counts
