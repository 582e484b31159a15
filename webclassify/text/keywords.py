"""A page's keywords."""

from collections.abc import Mapping
from itertools import islice

import numpy as np

from webclassify.text.rarity import idfs


def top_keywords(counts: Mapping[str, float], limit: int = 10) -> list[str]:
    """Return the terms with the highest count × IDF, best first. Single characters and numbers are left out."""
    terms, weights = list(counts), np.fromiter(counts.values(), float, len(counts)) * idfs(counts)
    ranked = map(terms.__getitem__, np.argsort(-weights, kind="stable").tolist())
    return list(islice((term for term in ranked if len(term) > 1 and (term[0].isalpha() or term[-1].isalpha())), limit))
