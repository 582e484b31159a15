"""The training texts, indexed for finding a text's nearest neighbours."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix

from webclassify.labelling.space import Array

PROFILE_SHARE = 0.2
MAX_POSTINGS = 2000
MAX_QUERY_TERMS = 150


@dataclass(frozen=True, eq=False)
class Neighbours:
    """``similarity = 0.8 × cosine of term vectors + 0.2 × cosine of profiles``.

    A text's profile is its SVM margins, one a label, less their mean. It brings together texts on one subject
    that share few words.
    """

    postings: csr_matrix  # terms × texts
    profiles: Array  # texts × labels, unit rows
    classes: Array  # each text's label, as an index
    guessed: int = 0  # so many of the last texts were labelled by the model, not by a person

    @classmethod
    def index(cls, vectors: csr_matrix, margins: Array, classes: Array, guessed: int = 0) -> Self:
        """Each term keeps the ``MAX_POSTINGS`` texts where it weighs most, which bounds the cost of a search."""
        postings = vectors.T.tocsr()
        for term in np.flatnonzero(np.diff(postings.indptr) > MAX_POSTINGS):
            values = postings.data[postings.indptr[term] : postings.indptr[term + 1]]
            values[np.argsort(values, kind="stable")[:-MAX_POSTINGS]] = 0
        postings.eliminate_zeros()
        return cls(postings, _profiles(margins), classes, guessed)

    def nearest(self, vectors: csr_matrix, margins: Array, k: int) -> tuple[Array, Array]:
        """Return, for each row, the ``k`` nearest training texts and their similarities, nearest first."""
        k = min(k, len(self.classes))
        found = np.empty((len(margins), k), np.intp)
        similarities = np.empty((len(margins), k), np.float32)
        for row, profile in enumerate(_profiles(margins)):
            span = slice(vectors.indptr[row], vectors.indptr[row + 1])
            # einsum, because BLAS would wake a pool of threads for one small product.
            similarity = np.einsum("l,lt->t", PROFILE_SHARE * profile, self._profile_columns)
            similarity += self._cosines(vectors.indices[span], (1 - PROFILE_SHARE) * vectors.data[span])
            best = np.argpartition(similarity, -k)[-k:]
            found[row] = best[np.lexsort((best, -similarity[best]))]
            similarities[row] = similarity[found[row]]
        return found, similarities

    def votes(self, vectors: csr_matrix, margins: Array, k: int) -> Array:
        """Return each label's summed similarity among the ``k`` nearest."""
        found, similarities = self.nearest(vectors, margins, k)
        votes = np.zeros_like(margins)
        np.add.at(votes, (np.arange(len(votes))[:, None], self.classes[found]), np.maximum(similarities, 0))
        if self.guessed:  # a label that the pool has nothing for must not be outvoted by those that it filled up
            votes /= self._sizes.clip(1, k)
        return votes

    def is_guessed(self, text: int) -> bool:
        return text >= len(self.classes) - self.guessed

    def _cosines(self, terms: Array, values: Array) -> Array:
        """Only the query's heaviest terms are looked up: the light ones are the common ones, and cost the most."""
        heaviest = np.argsort(values)[-MAX_QUERY_TERMS:]
        cosines: Array = self._term_columns[:, terms[heaviest]] @ values[heaviest]
        return cosines

    @cached_property
    def _sizes(self) -> Array:
        return np.bincount(self.classes, minlength=self.profiles.shape[1])

    @cached_property
    def _term_columns(self) -> csc_matrix:
        return self.postings.T

    @cached_property
    def _profile_columns(self) -> Array:
        return np.ascontiguousarray(self.profiles.T)


def _profiles(margins: Array) -> Array:
    centred = (margins - margins.mean(axis=1, keepdims=True)).astype(np.float32)
    profiles: Array = centred / np.maximum(np.sqrt((centred * centred).sum(axis=1, keepdims=True)), 1e-12)
    return profiles
