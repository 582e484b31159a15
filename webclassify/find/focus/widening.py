"""Widen a topic of terms with the words of its sure hits."""

import math
from collections import Counter
from collections.abc import Iterable
from typing import Any

from webclassify.find.focus.topic import Terms, heaviest, unit

MIN_HITS = 3
LEARNT_TERMS = 100
REMEMBERED_TERMS = 20_000


class Widening:
    """``weight = p × ln(p / q)``, where a term is among the main terms of a share p of the hits and q of the misses.

    Hits and misses are told by the user's own terms alone. What is learnt never picks its own examples, so the topic
    cannot drift. A site's name and stock phrases are in the misses too, and so weigh nothing.
    """

    def __init__(self) -> None:
        self.terms: Terms = {}
        self._pages = [0, 0]  # misses, hits
        self._pages_with = [Counter[str](), Counter[str]()]
        self._hits_used = 0

    def add(self, main_terms: Iterable[str], *, hit: bool) -> None:
        """Count an article. The terms are weighed again as the hits grow."""
        self._pages[hit] += 1
        self._pages_with[hit].update(main_terms)
        if len(self._pages_with[hit]) > REMEMBERED_TERMS:
            self._pages_with[hit] = Counter(dict(self._pages_with[hit].most_common(REMEMBERED_TERMS // 2)))
        if self._pages[True] >= max(MIN_HITS, 1.15 * self._hits_used):
            self._weigh()

    def _weigh(self) -> None:
        misses, hits = self._pages
        self._hits_used = hits
        weights = {}
        for term, count in self._pages_with[True].items():
            if count > 1 and len(term) > 1 and not term[0].isdigit():
                p, q = (count - 1) / hits, (self._pages_with[False][term] + 0.5) / (misses + 10)
                if p > q:
                    weights[term] = p * math.log(p / q)
        self.terms = unit(heaviest(weights, LEARNT_TERMS))

    def state(self) -> dict[str, Any]:
        common = [dict(counts.most_common(1000)) for counts in self._pages_with]
        return {"pages": self._pages, "pages_with": common, "terms": self.terms}

    def restore(self, state: dict[str, Any]) -> None:
        self._pages, self.terms = list(state["pages"]), state["terms"]
        self._pages_with = [Counter(counts) for counts in state["pages_with"]]
