"""What a person's marks on some pages say of all the others."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from webclassify.find.focus.link_model import chance
from webclassify.find.focus.relevance import Relevance, log_odds
from webclassify.find.focus.topic import Terms
from webclassify.text.rarity import idfs

MAIN_TERMS = 100
TERM_DOUBT, BORDERLINE_DOUBT = 30.0, 2.0  # the variances of a term's weight, and of the shift that all pages share
SURE, LEAST_ODDS = 4.0, 0.05
RULED_OUT = -1000.0  # by an excluded word: no marks on other pages make up for that
_NEWTON_STEPS = 12


class Example(NamedTuple):
    """A marked page."""

    key: int
    on_topic: bool
    odds: float
    terms: Terms


@dataclass(frozen=True)
class Lesson:
    """A logistic regression on the marked pages' terms, which starts from the crawl's own judgement:

        log-odds = the log-odds without marks + shift + Σ weight of term × the page's TF-IDF

    A mark that the crawl would have guessed changes little, and one that surprises it moves the pages like that one.
    It is made anew from all the marks, so their order does not count, and one that is undone leaves nothing in it.
    """

    marks: Mapping[int, bool] = field(default_factory=dict)  # by the page's key
    weights: Terms = field(default_factory=dict)
    shift: float = 0.0

    @classmethod
    def of(cls, examples: Sequence[Example]) -> Self:
        if not examples:
            return cls()
        terms = sorted({term for example in examples for term in example.terms})
        columns = {term: column for column, term in enumerate(terms)}
        rows = np.zeros((len(examples), len(columns)), np.float32)
        for row, example in zip(rows, examples, strict=True):
            row[[columns[term] for term in example.terms]] = list(example.terms.values())
        answers = np.array([example.on_topic for example in examples], float)
        priors = np.array([example.odds for example in examples]).clip(-SURE, SURE)
        # Solved for a share of each page rather than a weight of each term, as there are far fewer pages.
        kernel, shares = TERM_DOUBT * (rows @ rows.T).astype(float) + BORDERLINE_DOUBT, np.zeros(len(examples))
        for _ in range(_NEWTON_STEPS):
            expected = chance(priors + (moved := kernel @ shares))
            curvatures = np.maximum(expected * (1 - expected), 0.05)
            shares = np.linalg.solve(kernel + np.diag(1 / curvatures), moved + (answers - expected) / curvatures)
        weights = dict(zip(columns, (TERM_DOUBT * shares @ rows).round(3).tolist(), strict=True))
        marks = {example.key: example.on_topic for example in examples}
        return cls(marks, weights, BORDERLINE_DOUBT * float(shares.sum()))

    def odds(self, untaught: float, terms: Terms) -> float:
        weights = self.weights
        return untaught + self.shift + sum([weights[term] * value for term, value in terms.items() if term in weights])

    def is_on_topic(self, key: int, untaught: float, terms: Terms) -> bool:
        return self.marks.get(key, self.odds(untaught, terms) > 0)

    def relevance(self, key: int, terms: Terms, untaught: Relevance) -> Relevance:
        if key in self.marks:
            return Relevance(float(self.marks[key]), self.marks[key])
        if not self.marks or untaught.is_excluded:
            return untaught
        odds = self.odds(odds_of(untaught), terms)
        return untaught._replace(degree=1 / (1 + math.exp(-max(odds, -60))), on_topic=odds > 0)

    def state(self) -> dict[str, Any]:
        return {
            "marks": list(self.marks.items()),
            "weights": self.weights,
            "shift": self.shift,
        }  # JSON's keys are texts

    @classmethod
    def restored(cls, state: Mapping[str, Any]) -> Self:
        return cls(dict(state["marks"]), state["weights"], state["shift"])


def odds_of(relevance: Relevance) -> float:
    """Above 0 just if the page is on the topic, which under a label its degree alone does not say."""
    if relevance.is_excluded:
        return RULED_OUT
    odds = log_odds(relevance.degree)
    return min(max(odds, LEAST_ODDS), SURE) if relevance.on_topic else max(min(odds, -LEAST_ODDS), -SURE)


def main_terms(counts: Terms) -> dict[str, float]:
    """As a unit vector. It is all that is kept of a discarded page, to judge it again."""
    terms, weights = list(counts), np.log1p(np.fromiter(counts.values(), float, len(counts))) * idfs(counts)
    best = np.argsort(-weights, kind="stable")[:MAIN_TERMS]
    values = (weights[best] / (np.linalg.norm(weights[best]) or 1)).round(3)
    return dict(zip(map(terms.__getitem__, best.tolist()), values.tolist(), strict=True))
