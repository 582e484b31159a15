"""Evaluating a model, and comparing recipes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from webclassify.errors import UserError
from webclassify.labelling import Model, Recipe, Verdict
from webclassify.labelling.corpus import Text
from webclassify.labelling.evaluation import Confusion, Measures, held_out_verdicts, model_verdicts
from webclassify.labelling.progress import Track, untracked
from webclassify.labelling.space import Array
from webclassify.labelling.training import Segmented, folds, label_indices


@dataclass(frozen=True)
class Trial:
    """Texts, and the splits of them (training rows, test rows) on which recipes are tried."""

    method: str
    texts: Sequence[Text]
    splits: Sequence[tuple[Array, Array]]

    @classmethod
    def closed(cls, texts: Sequence[Text]) -> "Trial":
        """Test on the training texts themselves, which flatters."""
        return cls("closed test", texts, [(np.arange(len(texts)),) * 2])

    @classmethod
    def against(cls, texts: Sequence[Text], test: Sequence[Text]) -> "Trial":
        rows = np.arange(len(texts) + len(test))
        return cls("held-out test", [*texts, *test], [(rows[: len(texts)], rows[len(texts) :])])

    @classmethod
    def held_out(cls, texts: Sequence[Text], share: float) -> "Trial":
        if not 0 < share < 1:
            raise UserError(f"The share to hold out must be between 0 and 1, such as 0.2, not {share}.")
        _, classes = label_indices(texts)
        chosen = np.zeros(len(texts), bool)
        for label, size in enumerate(np.bincount(classes)):
            rows = np.random.RandomState(0).permutation(np.flatnonzero(classes == label))
            chosen[rows[: min(size - 1, max(1, round(share * size)))]] = True
        return cls("held-out test", texts, [(np.flatnonzero(~chosen), np.flatnonzero(chosen))])

    @classmethod
    def cross_validation(cls, texts: Sequence[Text], number: int) -> "Trial":
        if not 2 <= number <= 100:
            raise UserError(f"Cross-validation takes 2 to 100 folds, not {number}.")
        return cls(f"{number}-fold cross-validation", texts, list(folds(label_indices(texts)[1], number)))


@dataclass(frozen=True)
class Evaluation:
    method: str
    recipe: Recipe
    results: Sequence[tuple[Text, Verdict]]
    always: bool

    @property
    def confusion(self) -> Confusion:
        return Confusion.of(self.results, always=self.always)

    def report(self) -> dict[str, Any]:
        confusion = self.confusion
        return {
            "method": self.method,
            "classifier": self.recipe.classifier,
            "segmenter": self.recipe.segmenter.name,
            "k": self.recipe.k if self.recipe.classifier == "knn" else None,
            "texts": len(self.results),
            "null_share": round(confusion.answered(None) / len(self.results), 4),
            "macro": _rounded(confusion.macro()),
            "micro": _rounded(confusion.micro()),
            "labels": {
                label: {"texts": confusion.size(label), **_rounded(confusion.measures(label))}
                for label in confusion.labels
            },
        }


def compare(
    trial: Trial, recipes: Sequence[Recipe], *, always: bool = False, track: Track = untracked
) -> Iterator[Evaluation]:
    """Try each recipe on the same splits. Neighbours in the list that cut text alike share the segmenting."""
    if not any(len(test_rows) for _, test_rows in trial.splits):
        raise UserError("There are no texts to test on. A label needs two texts before one can be held out.")
    cutting = None
    for recipe in recipes:
        if cutting != (recipe.segmenter, recipe.weights):
            cutting, corpus = (recipe.segmenter, recipe.weights), Segmented.of(trial.texts, recipe, track)
        yield Evaluation(trial.method, recipe, held_out_verdicts(corpus, recipe, trial.splits, track), always)


def evaluate_model(
    model: Model, texts: Sequence[Text], *, always: bool = False, track: Track = untracked
) -> Evaluation:
    if not any(text.label in model.labels for text in texts):
        raise UserError(f"No text has a label that the model knows. It knows {', '.join(model.labels)}.")
    return Evaluation("trained model", model.recipe, model_verdicts(model, texts, track), always)


def _rounded(measures: Measures) -> dict[str, float]:
    return {name: round(value, 4) for name, value in measures._asdict().items()}
