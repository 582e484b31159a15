"""General text, which shows a model what its labels are not.

It is the starter corpus. The starter model holds each of its texts' terms, so the package needs no second copy.
"""

from functools import cache

import numpy as np
from scipy.sparse import csr_matrix

from webclassify.labelling.model import starter_model
from webclassify.labelling.space import GrowingVocabulary
from webclassify.text import Segmenter, fold


def background_counts(vocabulary: GrowingVocabulary, segmenter: Segmenter) -> csr_matrix:
    """Add the background's words to ``vocabulary``, but for noise words, and return a row of damped counts a text."""
    terms, noise = starter_model().vocabulary.terms, set(map(fold, segmenter.noise_words))
    counts = starter_counts()
    kept = [column for column in np.unique(counts.indices).tolist() if terms[column] not in noise]
    columns = np.array([vocabulary.add(terms[column]) for column in kept], np.int32)
    counts = counts[:, kept]
    shape = (counts.shape[0], len(vocabulary.terms))
    return csr_matrix((counts.data, columns[counts.indices], counts.indptr), shape=shape)


@cache
def starter_counts() -> csr_matrix:
    """Undo the weighting. Every text has a term that occurs once, which gives its scale."""
    starter = starter_model()
    assert starter.neighbours is not None
    counts = starter.neighbours.postings.T.tocsr()
    values = counts.data / starter.term_weights[counts.indices]
    counts.data = values / np.minimum.reduceat(values, counts.indptr[:-1]).repeat(np.diff(counts.indptr))
    return counts
