"""What the crawl knows of each list: its name, how many of its headlines fit, and how its other members turned out."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from webclassify.find.focus.link_model import NO_MARK, SLOTS
from webclassify.find.focus.relevance import Judge
from webclassify.labelling.space import Array

BASE_RATE = 0.02  # the yield of a list of which nothing is known
BASE_PAGE_WORTH = 0.04
BY_NAME = 0.75  # the yield that is expected of a list named for the topic
BY_SHARE, SHARE_POWER = 2.5, 1.3  # and of one where a share s of the headlines fit: 2.5 × s^1.3
BY_SHARE_OF_LABEL = 0.4  # a model knows most of a topic's headlines, so the rest promise less
NAMED = 0.5
DOUBT = 3.0  # a list counts as having so many more headlines, which do not fit
PRIOR_FETCHES = 5.0  # what the name and the headlines weigh against the record
DISCREDITING = 0.4  # of the hits that a prior promises: with fewer, it is doubted
RECENT_ROWS, RECENT_FETCHES = 200, 30
HEADLINE_PRECISION = 0.75
SAVED_LISTS = 3000
_NAME, _ROWS, _FITTING, _FETCHES, _HITS, _PAGE_SIZE = range(6)


class Lists:
    """A list is known by its mark. A category's pages are one list, and so is a sidebar on all the pages that have it.

    A list's *yield* is the chance that a member is on the topic although its headline does not say so. The crawl picks
    the fitting headlines first, so to count their hits would make any archive look like a list on the topic.
    """

    def __init__(self, judge: Judge) -> None:
        self._judge = judge
        self._table = np.zeros((SLOTS, 6), np.float32)
        self.yields = np.full(SLOTS, BASE_RATE, np.float32)

    def add(self, mark: int, name: float, fits: Sequence[float], outcomes: Sequence[tuple[float, float]]) -> None:
        """Add a page of a list: how well each headline fits, and for members fetched before, that and the outcome."""
        row = self._table[mark].tolist()
        row[_NAME], row[_PAGE_SIZE] = max(row[_NAME], name), len(fits)
        kept = min(1.0, RECENT_ROWS / (row[_ROWS] + 1))
        row[_ROWS], row[_FITTING] = kept * row[_ROWS] + len(fits), kept * row[_FITTING] + sum(fits)
        # They were fetched for other reasons, so they tell of this list only as far as they make it up.
        part = len(outcomes) / len(fits)
        for fit, outcome in outcomes:
            _count(row, fit, outcome, part)
        self._put(mark, row)

    def clear(self, mark: int) -> None:
        """Make room for a new list. In a long crawl it would else inherit from one that had the same slot."""
        self._table[mark] = 0

    def note(self, marks: Sequence[int], fit: float, outcome: float) -> None:
        """Count a fetched member in each of its lists."""
        for mark in set(marks) - {NO_MARK}:
            row = self._table[mark].tolist()
            _count(row, fit, outcome, 1.0)
            row[_FITTING] = max(0.0, row[_FITTING] + fit * (outcome - fit))  # a headline may have misled
            self._put(mark, row)

    def named_yield(self, marks: Array) -> float:
        """The best yield among those of a link's lists that are named for the topic."""
        return float((self.yields[marks] * (self._table[marks, _NAME] >= NAMED)).max())

    def evidence(self, marks: Array) -> Array:
        """For each row of marks, what the best of these lists adds to a member's log-odds."""
        return _gain(self.yields.take(marks).max(axis=1), BASE_RATE)

    def evidence_for_more(self, marks: Array, novelty: Array) -> Array:
        """The same for each list's next page, by its harvest: of all its members, or only of the fitting ones."""
        rows = self._table[marks]
        size = rows[:, _PAGE_SIZE]
        fitting = size * rows[:, _FITTING] / (rows[:, _ROWS] + DOUBT)
        picked = HEADLINE_PRECISION * fitting
        worth = np.maximum(picked / (fitting + 1), (picked + (size - fitting) * self.yields[marks]) / (size + 1))
        return _gain(worth * novelty, BASE_PAGE_WORTH)

    def _put(self, mark: int, row: list[float]) -> None:
        scale = BY_SHARE_OF_LABEL if self._judge.topic.labels else BY_SHARE
        by_share = min(0.85, scale * (row[_FITTING] / (row[_ROWS] + DOUBT)) ** SHARE_POWER)
        prior = 1 - (1 - BASE_RATE) * (1 - BY_NAME * row[_NAME]) * (1 - by_share)
        # A name or a share may be wholly misleading, so a record far below them discredits them.
        prior *= min(1.0, (1 + row[_HITS]) / (1 + DISCREDITING * prior * row[_FETCHES])) ** 2
        self._table[mark] = row
        self.yields[mark] = (PRIOR_FETCHES * prior + row[_HITS]) / (PRIOR_FETCHES + row[_FETCHES])

    def state(self) -> dict[str, Any]:
        known = np.flatnonzero(self._table[:, _ROWS])
        best = known[np.argsort(-self.yields[known] - self._table[known, _FETCHES])[:SAVED_LISTS]]
        return {"marks": best.tolist(), "rows": self._table[best].astype(float).round(2).tolist()}

    def restore(self, state: dict[str, Any]) -> None:
        for mark, row in zip(state["marks"], state["rows"], strict=True):
            self._put(mark, row)


def _gain(chances: Array, base: float) -> Array:
    bounded = chances.clip(0.005, 0.97)
    gains: Array = np.log(bounded / (1 - bounded) * (1 - base) / base)
    return gains


def _count(row: list[float], fit: float, outcome: float, weight: float) -> None:
    weight *= 1 - fit
    kept = min(1.0, RECENT_FETCHES / (row[_FETCHES] + 1))  # so that a list that runs dry is noticed
    row[_FETCHES], row[_HITS] = kept * row[_FETCHES] + weight, kept * row[_HITS] + weight * outcome
