"""The vector space: term counts to weighted unit vectors."""

from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_matrix

Counts = Mapping[str, float]
Array = NDArray[Any]


class TermSpace:
    """One dimension a term, with ``value = damped(count) × weight``."""

    def __init__(self, terms: Sequence[str], weights: Array) -> None:
        self.terms = terms
        self.weights = weights
        self._columns = {term: column for column, term in enumerate(terms)}

    def vectorise(self, documents: Sequence[Counts]) -> csr_matrix:
        return weighted_unit_rows(count_matrix(documents, self._columns), self.weights)


def count_matrix(documents: Sequence[Counts], columns: Mapping[str, int]) -> csr_matrix:
    """Return a row of damped counts for each document: ``1 + ln(count)``, or the count itself up to 1."""
    ends = np.cumsum([0, *map(len, documents)])
    indices = np.fromiter(map(columns.get, chain.from_iterable(documents), repeat(-1)), np.int32, ends[-1])
    counts = np.fromiter(chain.from_iterable(document.values() for document in documents), np.float32, ends[-1])
    known = np.flatnonzero((indices >= 0) & (counts > 0))
    counts = counts[known]
    damped = np.minimum(counts, 1) + np.log(np.maximum(counts, 1))
    starts = np.searchsorted(known, ends).astype(np.int32)
    return csr_matrix((damped, indices[known], starts), shape=(len(documents), len(columns)))


def weighted_unit_rows(counts: csr_matrix, weights: Array) -> csr_matrix:
    """Weight the columns of ``counts`` and scale its rows to length 1, in place."""
    values = counts.data * weights[counts.indices]
    sizes = np.diff(counts.indptr)
    filled = sizes > 0
    lengths = np.sqrt(np.add.reduceat(values * values, counts.indptr[:-1][filled]))
    counts.data = values / np.repeat(lengths, sizes[filled])
    return counts


def unit_rows(rows: Array) -> Array:
    scaled: Array = rows / np.maximum(np.sqrt((rows * rows).sum(axis=1, keepdims=True)), 1e-12)
    return scaled
