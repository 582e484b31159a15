"""The queued links that a worker keeps in mind, so that all of them can be scored again in one product."""

from dataclasses import dataclass

import numpy as np

from webclassify.find.focus.link_model import FACTORS, MARKS
from webclassify.labelling.space import Array

CAPACITY = 30_000
REMEMBERED_FETCHES = 200_000


@dataclass(slots=True)
class Candidate:
    row: int
    host: str
    shape: str
    grade: str = "ordinary"
    misses: int = 0  # off-topic pages crossed in a row to reach it
    twin: int | None = None  # the key of what seems to be the same page
    news: int = 0  # above 0 if it appeared between two runs
    fit: float = 0.0  # of its own words to the topic
    series: int = 0  # of a list's later page: what it shares with the first
    unwanted: bool = False  # by its anchor


class Candidates:
    """A table of fixed size. When it is full, the worse half is forgotten: those links keep their priorities."""

    def __init__(self) -> None:
        self.by_key: dict[int, Candidate] = {}
        self.fetched: set[int] = set()
        self.outcomes: dict[int, float] = {}  # of fetched articles: how surely each is on the topic
        self.keys = np.zeros(CAPACITY, np.int64)
        self.factors = np.zeros((CAPACITY, len(FACTORS)), np.float32)
        self.marks = np.zeros((CAPACITY, len(MARKS)), np.int32)
        self.scales = np.zeros(CAPACITY)  # what the grade makes of the score
        self.queued_at = np.zeros(CAPACITY)  # the priority in the frontier; 0 if it is not there
        self.novelty = np.ones(CAPACITY)  # of a list's later page: how much of the page before was new
        self._used = np.zeros(CAPACITY, bool)
        self._free = list(reversed(range(CAPACITY)))

    def rows(self) -> Array:
        return np.flatnonzero(self._used)

    def add(self, key: int, host: str, shape: str) -> Candidate:
        row = self._free.pop()
        self.keys[row], self._used[row], self.queued_at[row], self.novelty[row] = key, True, 0, 1
        self.by_key[key] = candidate = Candidate(row, host, shape)
        return candidate

    def remove(self, key: int) -> Candidate | None:
        if candidate := self.by_key.pop(key, None):
            self._used[candidate.row] = False
            self._free.append(candidate.row)
        return candidate

    def mark_fetched(self, key: int) -> None:
        if len(self.fetched) > REMEMBERED_FETCHES:
            self.fetched.clear()
            self.outcomes.clear()
        self.fetched.add(key)

    def crowded_out(self, room: int) -> list[int]:
        """The keys to remove, so that ``room`` more links fit."""
        if len(self._free) >= room:
            return []
        rows = self.rows()
        worst: list[int] = self.keys[rows[np.argsort(self.queued_at[rows])[: max(room, CAPACITY // 2)]]].tolist()
        return worst
