"""Which terms to keep, and how much each tells the labels apart.

Every function takes ``present``, terms × labels: how many texts of the label hold the term; and ``sizes``: how many
texts each label has.
"""

import numpy as np
from scipy.special import entr

from webclassify.labelling.space import Array


def select_terms(present: Array, sizes: Array, method: str, limit: int) -> Array:
    """Return the indices, in order, of the ``limit`` best terms that occur at all. Ties go to the commoner term."""
    frequency = present.sum(axis=1)
    occurring = np.flatnonzero(frequency)
    if len(occurring) <= limit:
        return occurring
    merit = _MERITS[method](present[occurring], sizes)
    return np.sort(occurring[np.lexsort((-frequency[occurring], -merit))[:limit]])


def concentration(present: Array, sizes: Array) -> Array:
    """Return ``1 − the term's normalised entropy over labels``: 0 if evenly spread, towards 1 if in one label.

    Labels count as equal in size. One more text, spread evenly, keeps a term seen once from looking decisive.
    """
    balanced = present / sizes * sizes.mean() + 1 / len(sizes)
    result: Array = np.maximum(1 - _entropy(balanced) / np.log(len(sizes)), 1e-4)
    return result


def document_frequency(present: Array, sizes: Array) -> Array:
    frequency: Array = present.sum(axis=1)
    return frequency


def chi_square(present: Array, sizes: Array) -> Array:
    """The largest χ² of the term's 2 × 2 table with any one label."""
    total, frequency = sizes.sum(), present.sum(axis=1, keepdims=True)
    spread = frequency * (total - frequency) * sizes * (total - sizes)
    merit: Array = (total * (present * total - frequency * sizes) ** 2 / np.maximum(spread, 1)).max(axis=1)
    return merit


def information_gain(present: Array, sizes: Array) -> Array:
    """The label's entropy, less what is left of it once the term's presence or absence is known."""
    share = present.sum(axis=1) / sizes.sum()
    gain: Array = _entropy(sizes[None]) - share * _entropy(present) - (1 - share) * _entropy(sizes - present)
    return gain


def mutual_information(present: Array, sizes: Array) -> Array:
    """The largest ``ln P(label | term) / P(label)``. Ten texts' worth of prior tame its liking for rare terms."""
    prior = sizes / sizes.sum()
    merit: Array = np.log((present + 10 * prior) / (present.sum(axis=1, keepdims=True) + 10) / prior).max(axis=1)
    return merit


def _entropy(counts: Array) -> Array:
    entropy: Array = entr(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)).sum(axis=1)
    return entropy


_MERITS = {"df": document_frequency, "chi2": chi_square, "ig": information_gain, "mi": mutual_information}
