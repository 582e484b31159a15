"""What a crawl looks for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from heapq import nlargest
from typing import Self

import numpy as np

from webclassify.errors import UserError
from webclassify.find.focus.taxonomy import KIN_WEIGHTS, Concept, Taxonomy, open_taxonomy
from webclassify.labelling import Model
from webclassify.text.rarity import idfs

MAX_TERMS = 200

Terms = Mapping[str, float]


@dataclass(frozen=True)
class Topic:
    """Labels of the model, a unit vector of terms, or both.

    Given both, a page must fit both: 体育 with the keyword 足球 is football. With ``either``, one is enough.
    """

    labels: tuple[str, ...] = ()
    terms: Terms = field(default_factory=dict)
    excluded: tuple[tuple[str, ...], ...] = ()  # the terms of each excluded word
    either: bool = False
    sources: Mapping[str, Terms] = field(default_factory=dict)  # what ``terms`` was blended from
    keywords: tuple[str, ...] = ()  # as typed, with the names of concepts: a headline that has one fits the terms

    @classmethod
    def given(
        cls,
        model: Model,
        names: Sequence[str] = (),
        keywords: Sequence[str] = (),
        samples: Sequence[str] = (),
        exclude: Sequence[str] = (),
        taxonomy: Taxonomy | None = None,
    ) -> Self:
        """The topic that a user names. Keywords, sample texts and each concept count alike.

        A name is a label of the model, or else a concept. In a ``taxonomy`` of the user's own it is looked up first.
        """
        sources: dict[str, Terms] = {}
        labels, words = [], [keyword for keyword in keywords if model.segmenter.terms(keyword)]
        for name in names:
            tree = taxonomy or open_taxonomy()
            if (taxonomy or name not in model.labels) and (concept := tree.find(name)):
                sources |= _from_concept(model, tree, concept)
                words.append(concept.name)
            elif name in model.labels:
                labels.append(name)
            else:
                raise _unknown(model, tree, name)
        either = bool(sources) and not (keywords or samples)
        sources["keywords"] = blend(_with_plurals(_vector_of(model, keyword)) for keyword in keywords)
        sources["description"] = blend(_vector_of(model, sample) for sample in samples)
        excluded = tuple(filter(None, (tuple(model.segmenter.terms(word)) for word in exclude)))
        banned = {word[0] for word in excluded if len(word) == 1}
        terms = blend({term: part[term] for term in part if term not in banned} for part in sources.values())
        if (keywords or samples or either) and not terms:
            raise UserError("The topic's words are only punctuation, stop words and excluded words. Give others.")
        used = {name: part for name, part in sources.items() if part}
        return cls(tuple(labels), terms, excluded, either, used, tuple(words))

    def __str__(self) -> str:
        named = [("label", self.labels), ("words", list(heaviest(self.terms, 10)))]
        return "; ".join(f"{kind} {' '.join(values)}" for kind, values in named if values) or "nothing in particular"


def _unknown(model: Model, tree: Taxonomy, name: str) -> UserError:
    similar = ", ".join(tree.similar(name))
    return UserError(
        f"The model has no label {name!r}, and there is no such concept. The labels are: {', '.join(model.labels)}. "
        + (f"Similar concepts: {similar}. " if similar else "`webclassify topic list` shows the concepts. ")
        + "For another topic, use -a keywords=... or -a describe=..."
    )


def _from_concept(model: Model, tree: Taxonomy, concept: Concept) -> dict[str, Terms]:
    sources: dict[str, Terms] = {}
    for relation, relatives in tree.kin(concept):
        vector = blend(_vector_of(model, f"{kin.name}\n{kin.name}\n{kin.description}") for kin in relatives)
        name = f"concept {concept.name}" if relation == "concept" else f"{relation} of {concept.name}"
        sources[name] = scaled(vector, KIN_WEIGHTS[relation])
    return sources


def _vector_of(model: Model, text: str) -> dict[str, float]:
    return term_vector(model.segment({"body": text}))


def _with_plurals(vector: Terms) -> dict[str, float]:
    """The segmenter does not stem, so an English keyword brings its other number."""
    english = [term for term in vector if term.isascii() and term.isalpha() and len(term) > 2]
    return {term[:-1] if term.endswith("s") else term + "s": vector[term] for term in english} | dict(vector)


def term_vector(counts: Terms) -> dict[str, float]:
    """Unit TF-IDF under general-language IDF, so that it also covers words that the model has never met."""
    weights = np.log1p(np.fromiter(counts.values(), float, len(counts))) * idfs(counts)
    return unit(dict(zip(counts, weights.tolist(), strict=True)))


def blend(vectors: Iterable[Terms]) -> dict[str, float]:
    """The unit sum of the vectors, cut to its heaviest terms."""
    total: dict[str, float] = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            total[term] += weight
    return unit(heaviest(total, MAX_TERMS))


def heaviest(terms: Terms, count: int) -> dict[str, float]:
    return {term: terms[term] for term in nlargest(count, terms, key=terms.__getitem__)}


def scaled(terms: Terms, factor: float) -> dict[str, float]:
    return {term: weight * factor for term, weight in terms.items()}


def unit(terms: Terms) -> dict[str, float]:
    return scaled(terms, 1 / (math.hypot(*terms.values()) or 1))
