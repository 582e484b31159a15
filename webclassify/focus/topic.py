"""What a crawl looks for."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from webclassify.errors import UserError
from webclassify.labelling import Model
from webclassify.text.rarity import idf

MAX_TERMS = 200


@dataclass(frozen=True)
class Topic:
    """Labels of the model, a unit vector of terms, or both.

    Given both, a page must fit both: 体育 with the keyword 足球 is football. A topic ``from_seeds`` is a guess, and
    either is enough.
    """

    labels: tuple[str, ...] = ()
    terms: Mapping[str, float] = field(default_factory=dict)
    from_seeds: bool = False

    @classmethod
    def given(cls, model: Model, labels: Sequence[str], keywords: Sequence[str], samples: Sequence[str]) -> Self:
        """The topic that a user names. Keywords and sample texts count alike."""
        for label in labels:
            if label not in model.labels:
                raise UserError(
                    f"The model has no label {label!r}. It knows: {', '.join(model.labels)}. "
                    "For another topic, use -a keywords=... or -a describe=..."
                )
        described = blend(term_vector(model.segment({"body": sample})) for sample in samples)
        terms = blend([term_vector(model.segment({"body": "\n".join(keywords)})), described])
        if (keywords or samples) and not terms:
            raise UserError("The keywords and sample texts hold only punctuation and stop words. Give others.")
        return cls(tuple(labels), terms)

    def __str__(self) -> str:
        words = sorted(self.terms, key=self.terms.__getitem__, reverse=True)[:10]
        named = [("label", self.labels), ("words", words)]
        return "; ".join(f"{kind} {' '.join(values)}" for kind, values in named if values) or "nothing in particular"


def term_vector(counts: Mapping[str, float]) -> dict[str, float]:
    """Unit TF-IDF under general-language IDF, so that it also covers words that the model has never met."""
    return _unit({term: math.log1p(count) * idf(term) for term, count in counts.items()})


def blend(vectors: Iterable[Mapping[str, float]]) -> dict[str, float]:
    """The unit sum of the vectors, cut to its heaviest terms."""
    total: dict[str, float] = defaultdict(float)
    for vector in vectors:
        for term, weight in vector.items():
            total[term] += weight
    return _unit({term: total[term] for term in sorted(total, key=total.__getitem__, reverse=True)[:MAX_TERMS]})


def _unit(weights: dict[str, float]) -> dict[str, float]:
    length = math.hypot(*weights.values()) or 1
    return {term: weight / length for term, weight in weights.items()}
