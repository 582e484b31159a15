"""Ranking texts by how sure their labels are."""

import numpy as np
from scipy.sparse import csr_matrix

from webclassify.labelling.model import Model
from webclassify.labelling.space import Array

_UNSURE_SHARE = 0.2
_ALIKE = 10


def worth_labelling(model: Model, vectors: csr_matrix, number: int) -> list[int]:
    """Return the rows whose labels would teach the model most, the best first.

    They come from the fifth that it is least sure of: torn between two labels, and not likely to be of neither.
    The very least sure are often oddities, so each row chosen is the one most like those that no earlier one is like.
    """
    margins = model.margins(vectors)
    foreign = (model.neither_margins(vectors).max(axis=1, initial=-np.inf) - margins.max(axis=1)).clip(min=0)
    order = np.argsort(best_and_lead(margins)[1] + 2 * foreign, kind="stable")
    rows = order[vectors.getnnz(axis=1)[order] > 0][: max(number, int(_UNSURE_SHARE * len(order)))]
    cosines = (vectors[rows] @ vectors[rows].T).toarray()
    np.fill_diagonal(cosines, 0)
    cosines *= cosines >= np.sort(cosines, axis=1)[:, -_ALIKE:][:, :1]
    np.fill_diagonal(cosines, cosines.max(axis=1, initial=0))
    doubts, covered = np.linspace(1, 0.3, len(rows)), np.zeros((len(rows), 1))
    chosen: list[int] = []
    for _ in range(min(number, len(rows))):
        gains = doubts @ (cosines - covered).clip(min=0)
        gains[chosen] = -1
        chosen.append(int(gains.argmax()))
        covered = np.maximum(covered, cosines[:, chosen[-1:]])
    return [int(rows[place]) for place in chosen]


def best_and_lead(scores: Array) -> tuple[Array, Array]:
    """Return each row's best column, and its lead over the second."""
    ranked = np.sort(scores, axis=1)
    return scores.argmax(axis=1), ranked[:, -1] - ranked[:, -2]


def ranks(classes: Array) -> Array:
    """Return, for each item, how many of its class come before it."""
    order = np.argsort(classes, kind="stable")
    places = np.empty(len(classes), np.intp)
    places[order] = np.arange(len(classes)) - classes[order].searchsorted(classes[order])
    return places
