"""A page's keywords."""

import heapq
from collections.abc import Mapping

from webclassify.text.rarity import idf


def top_keywords(counts: Mapping[str, float], limit: int = 10) -> list[str]:
    """Return the terms with the highest count × IDF, best first. Single characters and numbers are left out."""
    words = [term for term in counts if len(term) > 1 and (term[0].isalpha() or term[-1].isalpha())]
    return heapq.nlargest(limit, words, key=lambda term: counts[term] * idf(term))
