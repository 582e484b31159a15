"""How near a page, an anchor or a passage lies to the topic, from 0 to 1."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple
from urllib.parse import unquote

from scipy.sparse import csr_matrix

from webclassify.find.focus.headlines import HeadlineWords
from webclassify.find.focus.hints import Hints, is_name
from webclassify.find.focus.topic import Terms, Topic, blend, heaviest, term_vector
from webclassify.find.focus.traps import shape_of
from webclassify.find.focus.widening import Widening
from webclassify.labelling import Model, Verdict
from webclassify.page import Page
from webclassify.text import fold

BORDERLINE = 0.07  # the cosine to a few keywords at which a page is as likely on the topic as not
SURE_HIT, SURE_MISS = 1.4, 0.7  # times the borderline
WIDENED_BORDERLINE = 0.17
WIDENED_SHARE = 0.4
STRAY_IN_ANCHOR, STRAY = 0.1, 0.4  # what is left of the weight of a keyword's piece that stands without the rest
SCATTERED = 0.7  # and of pieces that are all there, but never together
SUBJECT_GAIN = 0.5
FILED_FROM, FILED_WEIGHT = 0.25, 1.2  # the yield from which a list speaks for its members, and how loudly
EXACT_NAME = 0.3  # the part of a name's fit that it has only by saying nothing else
HOME_NAME = 0.3  # a home page bears its site's name, not a list's
CITED_NAME = 0.15  # what an article on the topic is to the links in it
NEAR_MISS, SUBJECT_OUTCOME = 1.2, 0.4  # what a miss counts for: times its relevance, and times its subject
MAIN_TERMS = 60
PASSAGE_TERMS = 20
EXCLUDING_COUNT = 3.0  # once in the title, or three times in the text
REMEMBERED_ANCHORS = 50_000


class Relevance(NamedTuple):
    degree: float
    on_topic: bool
    subject: float = 0.0  # see ``Hints.subjects``
    is_final: bool = True  # as a label or an excluded word makes it
    is_excluded: bool = False

    def filed_under(self, list_yield: float) -> "Relevance":
        """Keywords miss much of a topic, so a near miss is on it if its site files it under the topic's name."""
        if self.on_topic or self.is_final or list_yield <= FILED_FROM:
            return self
        filed = FILED_WEIGHT * (1 + self.subject) * (log_odds(list_yield) - log_odds(FILED_FROM))
        odds = log_odds(0.02 + 0.96 * self.degree) + filed
        return self._replace(degree=1 / (1 + math.exp(-odds)), on_topic=odds > 0)

    @property
    def outcome(self) -> float:
        """What the crawl learns from. A near miss counts for something, since keywords catch only part of a topic."""
        return min(1.0, max(NEAR_MISS * self.degree + SUBJECT_OUTCOME * self.subject, float(self.on_topic)))


class Anchor(NamedTuple):
    terms: tuple[str, ...]
    relevance: float
    evidence: float  # in log-odds; 0 if the anchor says nothing either way
    naming: float  # 1 if it is no more than a name of the topic
    subject: float  # see ``Hints``
    character: float

    @property
    def as_a_name(self) -> float:
        return self.relevance + EXACT_NAME * (self.naming - self.relevance)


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
        self._keyword_weight = 1 / math.sqrt(len(topic.keywords)) if topic.keywords else 0.0
        cut = {fold(keyword): model.segmenter.terms(keyword) for keyword in topic.keywords}
        whole = {terms[0] for terms in cut.values() if len(terms) == 1}
        self._phrases = {phrase: set(terms) - whole for phrase, terms in cut.items() if len(terms) > 1}
        self._pieces = set().union(*self._phrases.values())
        self._hints = Hints(model, self._passage_terms) if topic.terms and not self._columns else None
        self._anchors: dict[str, Anchor] = {}

    def page(
        self, counts: Terms, vector: csr_matrix, verdict: Verdict | None, title: str = "", text: str = ""
    ) -> Relevance:
        """A hub has no verdict, and is never on topic itself. An article may widen the topic."""
        if self._is_excluded(counts, EXCLUDING_COUNT) or self._excluded_words.found_in(title):
            return Relevance(0.0, False, is_excluded=True)
        measures, subject = [], 0.0
        if self._columns:
            likelihood = self._by_labels(vector)[0]
            # A page that the model cannot label is not on a topic for being nearest to it.
            is_labelled = verdict and verdict.best_label in self.topic.labels and (verdict.label or likelihood >= 0.5)
            measures.append(Relevance(likelihood, bool(is_labelled)))
        if self.topic.terms:
            is_named = verdict is not None and self._keywords.found_in(title)
            subject = self._hints.subjects(vector)[0] * self._hints.telling if self._hints and verdict else 0.0
            nearness = max(self._by_terms(counts, text, subject, is_article=verdict is not None), 0.5 * is_named)
            measures.append(Relevance(nearness, verdict is not None and nearness >= 0.5))
        if not measures:
            return Relevance(0.0, False)
        degrees, fits = [measure.degree for measure in measures], [measure.on_topic for measure in measures]
        degree, on_topic = (max(degrees), any(fits)) if self.topic.either else (fmean(degrees), all(fits))
        return Relevance(degree, on_topic, subject, is_final=bool(self._columns))

    def as_a_name(self, page: Page, anchor: str, relevance: Relevance) -> float:
        """How far a page says that what it lists is on the topic. ``anchor`` led to it."""
        if page.page_type != "hub":
            return CITED_NAME * relevance.degree * relevance.on_topic
        fit = max(name.as_a_name for name in self.anchors([page.title, anchor]))
        return fit * (HOME_NAME if shape_of(page.url) == "/" else 1.0)

    def anchors(self, texts: Sequence[str]) -> list[Anchor]:
        if len(self._anchors) > REMEMBERED_ANCHORS:
            self._anchors.clear()
        if new := [text for text in dict.fromkeys(texts) if text not in self._anchors]:
            counts = [dict.fromkeys(self._model.segmenter.terms(text), 1.0) for text in new]
            likelihoods = self._by_labels(self._model.vectorise(counts)) if self._columns else [0.0] * len(new)
            hints = self._hints_of(new, counts)
            self._anchors.update(zip(new, map(self._anchor, new, counts, likelihoods, hints), strict=True))
        return [self._anchors[text] for text in texts]

    def passage(self, text: str) -> float:
        """A rough measure that needs no segmenting: the weight of the topic's main terms that the text holds."""
        text = text.lower()
        weight = sum([weight for term, weight in self._passage_terms.items() if term in text])
        return weight / (weight + 0.4)

    def address(self, url: str) -> float:
        """The same for the words of a URL's path."""
        path = url.split("/", 3)[-1]
        return self.passage(unquote(path) if "%" in path else path)

    def _hints_of(self, texts: Sequence[str], counts: Sequence[dict[str, float]]) -> list[tuple[float, float]]:
        """Only names are given to the model, as it would cost too much for every headline."""
        if not self._hints:
            return [(0.0, 0.0)] * len(texts)
        names = {text: terms for text, terms in zip(texts, counts, strict=True) if is_name(text)}
        subjects = dict(zip(names, self._hints.subjects_of_names(list(names.values())), strict=True))
        return [
            (subjects.get(text, 0.0), rarity) for text, rarity in zip(texts, self._hints.characters(texts), strict=True)
        ]

    def _strays(self, terms: Terms) -> set[str]:
        """Pieces of keywords that stand without the rest: 背景 says nothing of 教育背景."""
        complete = [pieces for pieces in self._phrases.values() if all(piece in terms for piece in pieces)]
        return {piece for piece in self._pieces.difference(*complete) if piece in terms}

    def _anchor(self, text: str, terms: Terms, likelihood: float, hints: tuple[float, float]) -> Anchor:
        if self._is_excluded(terms, 1):
            return Anchor(tuple(terms), 0.0, -4.0, 0.0, 0.0, 0.0)
        weight = sum([self.topic.terms.get(term, 0.0) for term in terms])
        if weight and not self._pieces.isdisjoint(terms):
            weight -= (1 - STRAY_IN_ANCHOR) * sum([self.topic.terms.get(term, 0.0) for term in self._strays(terms)])
        if weight < self._keyword_weight and self._keywords.found_in(text):  # inside a longer word, or a phrase
            weight = self._keyword_weight
        nearness = weight / (weight + 0.1)
        evidence = 3 * nearness
        if 0 < self._chance < 1:
            if len(terms) <= 3 and not terms.keys().isdisjoint(self.topic.labels):  # a channel named as the label is
                likelihood = max(likelihood, 0.9)
            by_label = log_odds(likelihood) - log_odds(self._chance)
            evidence = by_label + evidence / 3 if self.topic.terms else by_label
        relevance, size = max(likelihood, nearness), len(text.strip("0123456789 #()（）").encode())
        subject, character = (hint * (1 - nearness) for hint in hints)  # they add nothing to a keyword
        naming = relevance * min(1.0, 12 / max(size, 1)) ** 2
        return Anchor(tuple(terms), relevance, evidence, naming, subject, character)

    def _is_excluded(self, counts: Terms, least: float) -> bool:
        return any(all(counts.get(term, 0) >= least for term in word) for word in self.topic.excluded)

    def _by_labels(self, vectors: csr_matrix) -> list[float]:
        likelihoods: list[float] = self._model.affinities(vectors)[:, self._columns].sum(axis=1).tolist()
        return likelihoods

    def _by_terms(self, counts: Terms, text: str, subject: float, *, is_article: bool) -> float:
        vector = term_vector(counts)
        terms = self.topic.terms
        if text and self._pieces:
            folded, strays = text.lower(), self._strays(counts)
            loose = self._pieces.difference(*[pieces for phrase, pieces in self._phrases.items() if phrase in folded])
            terms = {**terms, **{t: terms.get(t, 0.0) * (STRAY if t in strays else SCATTERED) for t in loose}}
        nearness = given = (1 + SUBJECT_GAIN * subject) * _dot(terms, vector) / self._borderline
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
