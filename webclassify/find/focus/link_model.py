"""What a link is likely to be worth, learnt from what each fetch turned out to be."""

from collections.abc import Collection
from typing import Any
from zlib import crc32

import numpy as np

from webclassify.labelling.space import Array

# Three questions are asked of a link: is it a hub? If not, is it on the topic? If so, what harvest does it lead to?
IS_HUB, AS_ARTICLE, AS_HUB = QUESTIONS = range(3)

# A factor is a measurement of a link. It has the weights that a crawl starts with, one for each question.
FACTORS = {
    "bias": (0.0, -3.5, -3.0),
    "anchor": (0.0, 0.8, 0.8),
    "name": (0.5, 0.0, 1.5),
    "subject": (0.0, 1.0, 3.0),
    "character": (0.0, 0.7, 2.2),
    "address": (0.0, 1.0, 1.0),
    "widened anchor": (0.0, 1.0, 1.0),
    "anchor words": (0.0, 0.5, 0.5),
    "nearby text": (0.0, 2.0, 1.0),
    "list": (0.0, 0.9, 0.3),
    "page": (0.0, 0.3, 0.3),
    "structure": (0.0, 1.0, 0.5),
    "relevant parents": (0.0, 1.0, 2.0),
    "other parents": (0.0, -1.5, -1.5),
    "headline": (-2.5, 0.0, 0.0),
    "in text": (-2.0, 0.0, 0.0),
    "navigation": (1.5, -0.5, -0.3),
    "new site": (4.0, 0.0, 1.5),
    "directory": (4.0, 0.0, 3.0),
    "in a directory": (3.5, 0.0, 1.2),
    "pager": (5.0, 0.0, 0.0),
    "next page": (0.0, 0.0, 1.0),
    "tunnel": (0.0, -0.2, -0.2),
}
COLUMN = {name: column for column, name in enumerate(FACTORS)}
FACTOR_DOUBT = 0.05
BEST_HUB = 0.88  # a hub costs a fetch, so a sure article goes before it
OPTIMISM, DOUBT_BONUS = 0.5, 0.3  # added to a hub's log-odds: always, and for each standard deviation

# A mark is a trait that links share. Its weights start at 0; the numbers are their variances.
ANCHOR_TERMS = 6
MARKS = {
    "site": (0.2, 0.4, 0.4),
    "URL shape": (1.0, 0.3, 0.3),
    "URL shape on the site": (3.0, 0.6, 0.6),
    "section": (3.0, 0.4, 0.6),
    "folder": (1.0, 0.6, 0.4),
    "markup": (4.0, 0.3, 0.5),
    "anchor form": (0.5, 0.3, 0.2),
    "list": (1.0, 0.3, 0.5),
    "other list": (0.0, 0.0, 0.0),
    "block": (0.5, 0.3, 0.3),
    **{f"anchor term {number}": (0.1, 0.3, 0.3) for number in range(ANCHOR_TERMS)},
}
LIST_MARK, OTHER_LIST_MARK, BLOCK_MARK = map(list(MARKS).index, ("list", "other list", "block"))
LIST_MARKS = slice(LIST_MARK, BLOCK_MARK + 1)
SLOTS = 2**18
NO_MARK = 0
SAVED_MARKS = 5000


def mark(text: str) -> int:
    return crc32(text.encode(errors="replace")) % (SLOTS - 1) + 1


def marks_of(terms: Collection[str]) -> Array:
    return np.fromiter(map(crc32, map(str.encode, terms)), np.int64, len(terms)) % (SLOTS - 1) + 1


def chance(log_odds: Array) -> Array:
    chances: Array = 1 / (1 + np.exp(-np.maximum(log_odds, -60)))
    return chances


class LinkModel:
    """For each question, a Bayesian logistic regression with a variance for each weight.

    ``answer = σ(Σ weight × factor + Σ weight of mark)``. A new trait is learnt in a few fetches. Marks are hashed into
    a fixed table.
    """

    def __init__(self) -> None:
        self._weights = np.array(list(FACTORS.values())).T.copy()
        self._doubts = np.array(list(MARKS.values())).T.clip(min=1e-6)
        self._precisions = np.zeros_like(self._weights)  # gained from the examples, beside the prior's
        self._mark_weights = np.zeros((len(QUESTIONS), SLOTS), np.float32)
        self._mark_precisions = np.zeros_like(self._mark_weights)

    def log_odds(self, factors: Array, marks: Array) -> Array:
        """Questions × links."""
        # einsum, because BLAS would wake a pool of threads for one small product.
        answers: Array = np.einsum("lf,qf->ql", factors.astype(float, copy=False), self._weights)
        answers += self._mark_weights.take(marks.T, 1).sum(axis=1)  # NumPy sums long rows much faster than short ones
        return answers

    def score(self, factors: Array, marks: Array, *, hopeful: bool = True) -> Array:
        """A hub is taken at more than its expected worth, the more so the less is known of its kind.

        It costs one fetch to find out, and a good list pays for many.
        """
        answers = self.log_odds(factors, marks)
        if hopeful:
            known = self._mark_precisions[AS_HUB].take(marks.T[:LIST_MARK])
            doubt = (1 / (1 / self._doubts[AS_HUB, :LIST_MARK, None] + known)).sum(axis=0)
            answers[AS_HUB] += (OPTIMISM + DOUBT_BONUS * np.sqrt(doubt)) * (1 - factors[:, COLUMN["pager"]])
        is_hub, as_article, as_hub = chance(answers)
        scores: Array = is_hub * BEST_HUB * as_hub + (1 - is_hub) * as_article
        return scores

    def shares(self, factors: Array, marks: Array) -> Array:
        """What each factor, and then each mark, adds to each link's log-odds, as the likelier kind of page."""
        question = np.where(self.log_odds(factors, marks)[IS_HUB] > 0, AS_HUB, AS_ARTICLE)
        return np.hstack([factors * self._weights[question], self._mark_weights[question[:, None], marks]])

    def learn(self, question: int, factors: Array, marks: Array, answer: float) -> None:
        """One Newton step on one link, whose page gave an answer from 0 to 1."""
        weights, precisions = self._weights[question], self._precisions[question]
        mark_weights, mark_precisions = self._mark_weights[question], self._mark_precisions[question]
        present = marks != NO_MARK
        slots = marks[present]
        known, squares = mark_precisions[slots], factors**2
        expected = float(chance(factors.dot(weights) + mark_weights[slots].sum()))
        curvature = max(expected * (1 - expected), 0.1)
        variances = 1 / (1 / FACTOR_DOUBT + precisions)
        mark_variances = 1 / (1 / self._doubts[question][present] + known)
        damping = 1 + curvature * float(variances.dot(squares) + mark_variances.sum())
        step = (answer - expected) / damping
        weights += step * variances * factors
        mark_weights[slots] += step * mark_variances
        # Capped, so that a long crawl still notices when a site runs dry.
        np.minimum(precisions + curvature / damping * squares, 200, out=precisions)
        mark_precisions[slots] = np.minimum(known + curvature / damping, 10)

    def state(self) -> dict[str, Any]:
        known = np.flatnonzero(self._mark_precisions[IS_HUB] + self._mark_precisions[AS_ARTICLE])
        slots = known[np.argsort(-np.abs(self._mark_weights[:, known]).sum(axis=0))[:SAVED_MARKS]]
        learnt = np.array([self._mark_weights[:, slots], self._mark_precisions[:, slots]], float).round(2)
        return {
            "factors": [self._weights.tolist(), self._precisions.tolist()],
            "slots": slots.tolist(),
            "marks": learnt.tolist(),
        }

    def restore(self, state: dict[str, Any]) -> None:
        self._weights, self._precisions = map(np.array, state["factors"])
        self._mark_weights[:, state["slots"]], self._mark_precisions[:, state["slots"]] = state["marks"]
