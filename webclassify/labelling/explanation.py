"""Why a text got its label."""

from typing import Any

import numpy as np
from scipy.sparse import csr_matrix

from webclassify.labelling.model import Model
from webclassify.labelling.space import Array, is_character

_TERMS = 8
_NEIGHBOURS = 5
_SHARED_TERMS = 5


def deciding_terms(model: Model, vector: csr_matrix, label: str) -> list[str]:
    """Return the words of a one-row ``vector`` that add most to the label's SVM margin, else the characters."""
    shares = vector.data * model.coefficients[vector.indices, model.labels.index(label)]
    return _weightiest(model, vector, shares)[:_TERMS]


def nearest_texts(model: Model, vector: csr_matrix) -> list[dict[str, Any]]:
    """Return the training texts nearest to a one-row ``vector``. A ``vsm`` model keeps none.

    ``terms`` are the words that each has in common with the text. ``title`` is empty if the model holds no excerpts.
    """
    if model.neighbours is None or not vector.nnz:
        return []
    [found], [similarities] = model.neighbours.nearest(vector, model.margins(vector), min(_NEIGHBOURS, model.recipe.k))
    shares = model.neighbours.postings[vector.indices][:, found].toarray().T * vector.data
    return [
        {
            "id": model.captions[text][0],
            "label": model.labels[model.neighbours.classes[text]],
            "labelled_by": "model" if model.neighbours.is_guessed(text) else "corpus",
            "title": model.captions[text][1],
            "terms": _weightiest(model, vector, shared)[:_SHARED_TERMS],
            "similarity": round(float(similarity), 3),
        }
        for text, similarity, shared in zip(found, similarities, shares, strict=True)
    ]


def _weightiest(model: Model, vector: csr_matrix, shares: Array) -> list[str]:
    terms = [model.vocabulary.terms[vector.indices[i]] for i in np.argsort(-shares, kind="stable") if shares[i] > 0]
    return [term for term in terms if not is_character(term)] or terms
