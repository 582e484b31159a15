"""How near a page, an anchor or a passage lies to the topic, from 0 to 1."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

from scipy.sparse import csr_matrix

from webclassify.find.focus.headlines import HeadlineWords
from webclassify.find.focus.topic import Terms, Topic, blend, heaviest, term_vector
from webclassify.find.focus.widening import Widening
from webclassify.labelling import Model, Verdict

BORDERLINE = 0.07  # the cosine to a few keywords at which a page is as likely on the topic as not
SURE_HIT, SURE_MISS = 1.4, 0.7  # times the borderline
WIDENED_BORDERLINE = 0.17
WIDENED_SHARE = 0.4
MAIN_TERMS = 60
PASSAGE_TERMS = 20
EXCLUDING_COUNT = 3.0  # once in the title, or three times in the text
REMEMBERED_ANCHORS = 50_000


class Relevance(NamedTuple):
    degree: float
    on_topic: bool


class Anchor(NamedTuple):
    terms: tuple[str, ...]
    relevance: float
    evidence: float  # in log-odds; 0 if the anchor says nothing either way
    excluded: bool


class Judge:
    """Relevance is the mean of two measures, or the one that the topic has.

    For labels, it is the model's probability of any of them. For terms, it is ``c² / (c² + b²)``, where ``c`` is the
    cosine to them: 0.5 at the borderline ``b``, like a probability. A keyword in an article's headline puts it at
    the borderline at least, however long and general its text is.
    """

    def __init__(self, model: Model, topic: Topic, widening: Widening | None = None) -> None:
        self.widening = widening
        self._model = model
        self.aim_at(topic)

    def aim_at(self, topic: Topic) -> None:
        model = self._model
        self.topic = topic
        self._columns = [model.labels.index(label) for label in topic.labels if label in model.labels]
        self._chance = len(self._columns) / len(model.labels)
        # A topic of many terms shares some with any page.
        self._borderline: float = BORDERLINE * max(1, sum(topic.terms.values()) ** 2 / 12) ** 0.25
        typical = topic.terms or blend(model.centroid(model.labels[column]) for column in self._columns)
        self._passage_terms = heaviest({term: typical[term] for term in typical if len(term) > 1}, PASSAGE_TERMS)
        self._keywords = HeadlineWords(topic.keywords)
        self._excluded_words = HeadlineWords(map(" ".join, topic.excluded))
        self._anchors: dict[str, Anchor] = {}

    def page(self, counts: Terms, vector: csr_matrix, verdict: Verdict | None, title: str = "") -> Relevance:
        """A hub has no verdict, and is never on topic itself. An article may widen the topic."""
        if self._is_excluded(counts, EXCLUDING_COUNT) or self._excluded_words.found_in(title):
            return Relevance(0.0, False)
        measures = []
        if self._columns:
            likelihood = self._by_labels(vector)[0]
            measures.append(Relevance(likelihood, verdict is not None and verdict.best_label in self.topic.labels))
        if self.topic.terms:
            is_named = verdict is not None and self._keywords.found_in(title)
            nearness = max(self._by_terms(counts, is_article=verdict is not None), 0.5 * is_named)
            measures.append(Relevance(nearness, verdict is not None and nearness >= 0.5))
        if not measures:
            return Relevance(0.0, False)
        degrees, fits = zip(*measures, strict=True)
        return Relevance(max(degrees), any(fits)) if self.topic.either else Relevance(fmean(degrees), all(fits))

    def anchors(self, texts: Sequence[str]) -> list[Anchor]:
        if len(self._anchors) > REMEMBERED_ANCHORS:
            self._anchors.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._anchors]:
            counts = [dict.fromkeys(self._model.segmenter.terms(text), 1.0) for text in new]
            likelihoods = self._by_labels(self._model.vectorise(counts)) if self._columns else [0.0] * len(new)
            self._anchors.update(zip(new, map(self._anchor, new, counts, likelihoods), strict=True))
        return [self._anchors[text] for text in texts]

    def passage(self, text: str) -> float:
        """A rough measure that needs no segmenting: the weight of the topic's main terms that the text holds."""
        text = text.lower()
        weight = sum([weight for term, weight in self._passage_terms.items() if term in text])
        return weight / (weight + 0.4)

    def _anchor(self, text: str, terms: Terms, likelihood: float) -> Anchor:
        if self._is_excluded(terms, 1):
            return Anchor(tuple(terms), 0.0, -4.0, True)
        weight = sum([self.topic.terms.get(term, 0.0) for term in terms])
        if not weight and self._keywords.found_in(text):  # inside a longer word
            weight = 1 / math.sqrt(len(self.topic.keywords))
        nearness = weight / (weight + 0.1)
        evidence = 3 * nearness
        if 0 < self._chance < 1:
            if len(terms) <= 3 and not terms.keys().isdisjoint(self.topic.labels):  # a channel named as the label is
                likelihood = max(likelihood, 0.9)
            by_label = log_odds(likelihood) - log_odds(self._chance)
            evidence = by_label + evidence / 3 if self.topic.terms else by_label
        return Anchor(tuple(terms), max(likelihood, nearness), evidence, False)

    def _is_excluded(self, counts: Terms, least: float) -> bool:
        return any(all(counts.get(term, 0) >= least for term in word) for word in self.topic.excluded)

    def _by_labels(self, vectors: csr_matrix) -> list[float]:
        likelihoods: list[float] = self._model.affinities(vectors)[:, self._columns].sum(axis=1).tolist()
        return likelihoods

    def _by_terms(self, counts: Terms, *, is_article: bool) -> float:
        vector = term_vector(counts)
        nearness = given = _dot(self.topic.terms, vector) / self._borderline
        if self.widening:
            if self.widening.terms:
                widened = _dot(self.widening.terms, vector) / WIDENED_BORDERLINE
                nearness += WIDENED_SHARE * (widened - nearness)
            if is_article and not SURE_MISS < given < SURE_HIT:
                self.widening.add(heaviest(vector, MAIN_TERMS).keys(), hit=given >= SURE_HIT)
        return nearness**2 / (nearness**2 + 1)


def _dot(few: Terms, many: Terms) -> float:
    return sum([weight * many.get(term, 0.0) for term, weight in few.items()])


def log_odds(probability: float) -> float:
    bounded = min(max(probability, 0.002), 0.998)
    return math.log(bounded / (1 - bounded))
