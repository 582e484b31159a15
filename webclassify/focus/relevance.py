"""How near a page or an anchor lies to the topic, from 0 to 1."""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

from scipy.sparse import csr_matrix

from webclassify.focus.topic import Topic, term_vector
from webclassify.labelling import Model, Verdict

BORDERLINE_COSINE = 0.1
REMEMBERED_ANCHORS = 50_000


class Relevance(NamedTuple):
    degree: float
    on_topic: bool


class Judge:
    """Relevance is the mean of two measures, or the one that the topic has.

    For labels, it is the model's probability of any of them. For terms, it is ``c / (c + 0.1)``, where ``c`` is the
    cosine to them: 0.5 at the borderline, like a probability.
    """

    def __init__(self, model: Model, topic: Topic) -> None:
        self.topic = topic
        self._model = model
        self._columns = [model.labels.index(label) for label in topic.labels if label in model.labels]
        self._anchors: dict[str, float] = {}

    def page(self, counts: Mapping[str, float], vector: csr_matrix, verdict: Verdict | None) -> Relevance:
        """A hub has no verdict, and is never on topic itself."""
        measures = []
        if self._columns:
            likelihood = self._by_labels(vector)[0]
            measures.append(Relevance(likelihood, verdict is not None and verdict.best_label in self.topic.labels))
        if self.topic.terms:
            nearness = self._by_terms(counts)
            measures.append(Relevance(nearness, verdict is not None and nearness >= 0.5))
        if not measures:
            return Relevance(0.0, False)
        degrees, fits = zip(*measures, strict=True)
        return Relevance(fmean(degrees), any(fits) if self.topic.from_seeds else all(fits))

    def anchors(self, anchors: Sequence[str]) -> list[float]:
        if len(self._anchors) > REMEMBERED_ANCHORS:
            self._anchors.clear()
        if new := list(set(anchors) - self._anchors.keys()):
            counts = [self._model.segment({"body": anchor}) for anchor in new]
            measures = [self._by_labels(self._model.vectorise(counts))] if self._columns else []
            if self.topic.terms or not measures:
                measures.append([self._by_terms(terms) for terms in counts])
            self._anchors.update(zip(new, map(fmean, zip(*measures, strict=True)), strict=True))
        return [self._anchors[anchor] for anchor in anchors]

    def _by_labels(self, vectors: csr_matrix) -> list[float]:
        likelihoods: list[float] = self._model.affinities(vectors)[:, self._columns].sum(axis=1).tolist()
        return likelihoods

    def _by_terms(self, counts: Mapping[str, float]) -> float:
        shared = counts.keys() & self.topic.terms.keys()
        vector = term_vector(counts) if shared else {}
        cosine = sum(vector[term] * self.topic.terms[term] for term in shared)
        return cosine / (cosine + BORDERLINE_COSINE)
