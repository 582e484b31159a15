"""Which words the pages on the topic use, and which the others use."""

from collections.abc import Collection
from typing import Any

import numpy as np

from webclassify.find.focus.link_model import NO_MARK, SLOTS, marks_of
from webclassify.labelling.space import Array

SAVED_WORDS = 5000


class WordUse:
    """An anchor whose words are all over the pages off the topic, as 北京 or "history" may be, promises little.

    ``leaning(word) = ln((hits with it + 0.5) / (misses with it × hits / misses + 0.5))``
    """

    def __init__(self) -> None:
        self._pages = np.zeros(2)  # misses, hits
        self._pages_with = np.zeros((2, SLOTS), np.float32)

    def add(self, terms: Collection[str], *, hit: bool) -> None:
        self._pages[int(hit)] += 1
        self._pages_with[int(hit)][marks_of(terms)] += 1

    def leanings(self, marks: Array) -> Array:
        """For each row of marks, the mean leaning of its words."""
        misses, hits = self._pages + 1
        scale = min(hits, misses)
        words = np.ascontiguousarray(marks.T)  # NumPy sums long rows much faster than short ones
        in_misses, in_hits = self._pages_with.take(words, 1)
        leanings = np.log((in_hits * float(scale / hits) + 0.5) / (in_misses * float(scale / misses) + 0.5))
        present = words != NO_MARK
        means: Array = (leanings * present).sum(axis=0) / np.maximum(present.sum(axis=0), 1)
        return means

    def state(self) -> dict[str, Any]:
        pages = self._pages_with.sum(axis=0)
        known = np.flatnonzero(pages > 0)
        slots = known[np.argsort(-pages[known])[:SAVED_WORDS]]
        counts = self._pages_with[:, slots].astype(int).tolist()
        return {"pages": self._pages.tolist(), "slots": slots.tolist(), "pages_with": counts}

    def restore(self, state: dict[str, Any]) -> None:
        self._pages[:] = state["pages"]
        self._pages_with[:, state["slots"]] = state["pages_with"]
