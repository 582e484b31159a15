"""What a link is likely to be worth, learnt from what each fetch turned out to be."""

from collections.abc import Collection
from typing import Any
from zlib import crc32

import numpy as np

from webclassify.labelling.space import Array

# A factor is a measurement of a link. Each has the weight that a crawl starts with.
FACTORS = {
    "bias": -3.0,
    "anchor": 0.6,
    "widened anchor": 1.0,
    "anchor words": 0.5,
    "block": 2.0,
    "page": 0.3,
    "structure": 1.0,
    "relevant parents": 2.0,
    "other parents": -2.5,
    "own list": 0.3,
    "navigation": -0.5,
    "new site": 1.5,
    "directory": 2.0,
    "next page": 4.5,
    "tunnel": -0.2,
}
COLUMN = {name: column for column, name in enumerate(FACTORS)}
FACTOR_DOUBT = 0.1

# A mark is a trait that links share. Its weight starts at 0; the number is that weight's variance.
ANCHOR_TERMS = 6
MARKS = (
    ("site", 0.4),
    ("URL shape", 0.6),
    ("URL shape", 0.6),
    ("URL shape", 0.6),
    ("list", 1.0),
    ("block heading", 0.3),
    ("anchor form", 0.5),
    *[("anchor terms", 0.3)] * ANCHOR_TERMS,
)
LIST_MARK = [name for name, _ in MARKS].index("list")
SLOTS = 2**18
NO_MARK = 0
SAVED_MARKS = 5000
_DOUBTS = np.array([doubt for _, doubt in MARKS])


def mark(text: str) -> int:
    return crc32(text.encode(errors="replace")) % (SLOTS - 1) + 1


def marks_of(terms: Collection[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.int64, len(terms)) % (SLOTS - 1) + 1


class LinkModel:
    """Bayesian logistic regression with a variance for each weight, so that a new trait is learnt in a few fetches.

    ``score = σ(Σ weight × factor + Σ weight of mark)``. Marks are hashed into a fixed table.
    """

    def __init__(self) -> None:
        self._weights = np.array(list(FACTORS.values()))
        self._precisions = np.zeros(len(FACTORS))  # gained from the examples, beside the prior's
        self._mark_weights = np.zeros(SLOTS, np.float32)
        self._mark_precisions = np.zeros(SLOTS, np.float32)

    def score(self, factors: Array, marks: Array) -> Array:
        # einsum, because BLAS would wake a pool of threads for one small product.
        log_odds = np.einsum("lf,f->l", factors, self._weights) + self._mark_weights[marks].sum(axis=1)
        scores: Array = 1 / (1 + np.exp(-log_odds.clip(min=-100)))
        return scores

    def shares(self, factors: Array, marks: Array) -> Array:
        """What each factor, and then each mark, adds to each link's log-odds."""
        return np.hstack([factors * self._weights, self._mark_weights[marks]])

    def learn(self, factors: Array, marks: Array, worth: float) -> None:
        """One Newton step on one link, whose page proved to be worth from 0 to 1."""
        expected = float(self.score(factors[None], marks[None])[0])
        curvature = max(expected * (1 - expected), 0.1)
        present = marks != NO_MARK
        slots = marks[present]
        variances = 1 / (1 / FACTOR_DOUBT + self._precisions)
        mark_variances = 1 / (1 / _DOUBTS[present] + self._mark_precisions[slots])
        damping = 1 + curvature * ((variances * factors**2).sum() + mark_variances.sum())
        step = (worth - expected) / damping
        self._weights += step * variances * factors
        self._mark_weights[slots] += step * mark_variances
        # Capped, so that a long crawl still notices when a site runs dry.
        self._precisions = np.minimum(self._precisions + curvature * factors**2 / damping, 200)
        self._mark_precisions[slots] = np.minimum(self._mark_precisions[slots] + curvature / damping, 10)

    def state(self) -> dict[str, Any]:
        known = np.flatnonzero(self._mark_precisions)
        slots = known[np.argsort(-np.abs(self._mark_weights[known]))[:SAVED_MARKS]]
        learnt = np.array([self._mark_weights[slots], self._mark_precisions[slots]], float).round(3)
        return {
            "factors": [self._weights.tolist(), self._precisions.tolist()],
            "slots": slots.tolist(),
            "marks": learnt.tolist(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._weights, self._precisions = map(np.array, state["factors"])
        self._mark_weights[state["slots"]], self._mark_precisions[state["slots"]] = state["marks"]
