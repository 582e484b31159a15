"""A page's keywords."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from webclassify.text.rarity import idfs


def top_keywords(counts: Mapping[str, float], limit: int = 10) -> list[str]:
    """Return the terms with the highest count × IDF, best first. Single characters and numbers are left out."""
    terms = [term for term in counts if len(term) > 1]
    weights = np.fromiter(map(counts.__getitem__, terms), float, len(terms)) * idfs(terms)
    ranked = map(terms.__getitem__, np.argsort(-weights, kind="stable").tolist())
    return list(islice((term for term in ranked if term[0].isalpha() or term[-1].isalpha()), limit))
