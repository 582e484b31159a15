"""Weak signs that a name or a headline is on a topic of terms, although it has none of them."""

from collections import Counter
from collections.abc import Iterable, Sequence

from scipy.sparse import csr_matrix

from webclassify.labelling import Model

COMMON_SHARE = 0.02  # a character in this share of the anchors counts half
USUAL_SUBJECT = 0.05  # a subject counts less when more of the names have it
NAME_TERMS = 3


def is_name(text: str) -> bool:
    """Of a list, by its length: a headline is longer."""
    return len(text.encode()) <= 26


class Hints:
    def __init__(self, model: Model, terms: Iterable[str]) -> None:
        self._model, words = model, " ".join(terms)
        self._subject = model.affinities(model.vectorise([model.segment({"body": words})]))[0]
        self._characters = {character for character in words if character > "\u2e80"}
        self._anchors, self._anchors_with = 0, Counter[str]()
        self._names, self._names_on = 0, 0.0

    def subjects(self, vectors: csr_matrix) -> list[float]:
        """The chance, above that of guessing, that the model gives each text the label that it gives the terms."""
        above: list[float] = (self._model.affinities(vectors) @ self._subject - 1 / len(self._subject)).tolist()
        return [max(0.0, chance) for chance in above]

    def subjects_of_names(self, names: Sequence[dict[str, float]]) -> list[float]:
        """As 汽车 is the subject of 轿车 and 油耗."""
        labels = dict(zip(self._model.labels, self._subject.tolist(), strict=True))
        guessed = self.subjects(self._model.vectorise(names)) if names else []
        subjects = [
            max([guess, *(labels.get(term, 0.0) for term in name if len(name) <= NAME_TERMS)])
            for name, guess in zip(names, guessed, strict=True)
        ]
        self._names, self._names_on = self._names + len(subjects), self._names_on + sum(subjects)
        return [subject * self.telling for subject in subjects]

    @property
    def telling(self) -> float:
        """How much the subject says: little on a college's site, where most names are about education."""
        return min(1.0, USUAL_SUBJECT * (self._names + 30) / (self._names_on + 0.01))

    def characters(self, texts: Sequence[str]) -> list[float]:
        """How rare the rarest Chinese character is that each text shares with the terms, as 战疫 does with 疫情."""
        shared = [self._characters.intersection(text) for text in texts]
        self._anchors += len(texts)
        self._anchors_with.update(character for found in shared for character in found)
        common = COMMON_SHARE * (self._anchors + 100)
        return [
            common / (common + min(map(self._anchors_with.__getitem__, found))) if found else 0.0 for found in shared
        ]
