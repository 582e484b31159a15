"""Ranking texts by how sure their labels are."""

import numpy as np

from webclassify.labelling.space import Array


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
