"""Measuring a model, or a recipe, against known labels."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

from webclassify.labelling.corpus import Text
from webclassify.labelling.model import Model, Verdict
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.space import Array
from webclassify.labelling.training import fit
from webclassify.progress import Track, untracked


class Measures(NamedTuple):
    precision: float
    recall: float
    f1: float


@dataclass(frozen=True)
class Confusion:
    """How often each true label got each answer. A null answer lowers recall, and leaves precision alone."""

    counts: Counter[tuple[str, str | None]]

    @classmethod
    def of(cls, results: Iterable[tuple[Text, Verdict]], *, always: bool = False) -> "Confusion":
        return cls(Counter((text.label, said.best_label if always else said.label) for text, said in results))

    @property
    def labels(self) -> list[str]:
        """The true labels, over which the macro measures average."""
        return sorted({truth for truth, _ in self.counts})

    def size(self, label: str) -> int:
        return sum(count for (truth, _), count in self.counts.items() if truth == label)

    def answered(self, label: str | None) -> int:
        return sum(count for (_, answer), count in self.counts.items() if answer == label)

    def measures(self, label: str) -> Measures:
        return _measures(self.counts[label, label], self.answered(label), self.size(label))

    def macro(self) -> Measures:
        return Measures(*map(fmean, zip(*map(self.measures, self.labels), strict=True)))

    def micro(self) -> Measures:
        """Its recall is the accuracy."""
        right, total = sum(self.counts[label, label] for label in self.labels), self.counts.total()
        return _measures(right, total - self.answered(None), total)


def held_out_verdicts(
    corpus: Segmented, recipe: Recipe, splits: Sequence[tuple[Array, Array]], track: Track = untracked
) -> list[tuple[Text, Verdict]]:
    """For each split, train on its first rows and label its second."""
    results: list[tuple[Text, Verdict]] = []
    for training_rows, test_rows in track(splits, "Testing"):
        model = fit(corpus.part(training_rows), recipe)
        texts = [corpus.texts[row] for row in test_rows]
        results.extend(zip(texts, model.predict(corpus.vectors(test_rows, model)), strict=True))
    return results


def model_verdicts(model: Model, texts: Sequence[Text], track: Track = untracked) -> list[tuple[Text, Verdict]]:
    return [
        (text, model.predict(model.vectorise([model.segment(text.fields, text.site)]))[0])
        for text in track(texts, "Labelling")
    ]


def _measures(right: int, answered: int, wanted: int) -> Measures:
    return Measures(right / max(answered, 1), right / wanted, 2 * right / (answered + wanted))
