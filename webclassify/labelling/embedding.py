"""A few dimensions in which texts on one subject lie together, found without labels."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, diags
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from webclassify.labelling.linear import term_weights
from webclassify.labelling.space import Array, weighted_unit_rows

_DIMENSIONS = 150
_MAX_TERMS = 50_000
_MIN_TEXTS_A_TERM = 3
_NEIGHBOURS = 8
_ROWS_AT_ONCE = 1000
_FINE = (3, 0.5)
_COARSE = (8, 0.85)


@dataclass(frozen=True, eq=False)
class Embedding:
    """Latent semantic analysis, smoothed over the graph of nearest neighbours. Each text is a unit row.

    ``fine`` tells subjects apart. ``coarse`` is smoothed more, and tells whether a text is on a subject at all.
    """

    fine: Array
    coarse: Array
    graph: csr_matrix

    @classmethod
    def of(cls, counts: csr_matrix, rarities: Array) -> Self | None:
        """Return None if the texts have too little in common."""
        frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
        columns = np.argsort(-frequencies, kind="stable")[:_MAX_TERMS]
        columns = np.sort(columns[frequencies[columns] >= _MIN_TEXTS_A_TERM])
        if min(len(columns), counts.shape[0]) <= _NEIGHBOURS:
            return None
        kept = counts[:, columns]
        vectors = weighted_unit_rows(kept, term_weights(kept, rarities[columns] ** 2))
        left, strengths, _ = randomized_svd(vectors, min(_DIMENSIONS, *vectors.shape), n_iter=3, random_state=0)
        latent = normalize(left * strengths)
        axes, strengths, _ = np.linalg.svd(latent - latent.mean(axis=0), full_matrices=False)
        graph = _nearest_neighbours(normalize(axes * strengths))

        def view(level: int, share: float) -> Array:
            # Squared strengths favour broad subjects. The first few are levelled, since one site or one language
            # against the rest would otherwise hide every other difference.
            rows: Array = normalize(smooth(graph, normalize(axes * strengths.clip(max=strengths[level]) ** 2), share))
            return rows

        return cls(view(*_FINE), view(*_COARSE), graph)


def smooth(graph: csr_matrix, rows: Array, share: float) -> Array:
    """Mix each row with its neighbours', and theirs: ten steps of ``share × neighbours + (1 − share) × its own``."""
    smoothed = rows
    for _ in range(10):
        smoothed = share * (graph @ smoothed) + (1 - share) * rows
    return smoothed


def _nearest_neighbours(rows: Array) -> csr_matrix:
    """Return the symmetric graph of cosines, each divided by the geometric mean of its two ends' degrees."""
    found, cosines = [], []
    for start in range(0, len(rows), _ROWS_AT_ONCE):
        block = rows[start : start + _ROWS_AT_ONCE] @ rows.T
        np.fill_diagonal(block[:, start:], -1)
        found.append(np.argpartition(block, -_NEIGHBOURS, axis=1)[:, -_NEIGHBOURS:].copy())
        cosines.append(np.take_along_axis(block, found[-1], axis=1).clip(min=0))
    ends = np.arange(len(rows) + 1) * _NEIGHBOURS
    links = csr_matrix((np.concatenate(cosines, None), np.concatenate(found, None), ends), shape=(len(rows),) * 2)
    links += links.T
    scale = diags(1 / np.sqrt(np.asarray(links.sum(axis=1)).ravel() + 1e-9))
    return (scale @ links @ scale).tocsr()
