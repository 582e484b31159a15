"""Evaluating a model, and comparing recipes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from webclassify.actions.labelling.corpus import first_copies
from webclassify.errors import UserError
from webclassify.labelling import Model, Recipe, Verdict
from webclassify.labelling.corpus import Text
from webclassify.labelling.evaluation import Confusion, Measures, held_out_verdicts, model_verdicts
from webclassify.labelling.pool import Pool
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.space import Array
from webclassify.labelling.training import folds, label_indices
from webclassify.progress import Track, untracked


@dataclass(frozen=True)
class Trial:
    """Texts, and the splits of them (training rows, test rows) on which recipes are tried.

    Where one corpus is split, duplicates stay on one side: a model would know a text whose repost it has learnt.
    """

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
        groups, classes = _groups(texts)
        chosen = np.zeros(len(classes), bool)
        for label, size in enumerate(np.bincount(classes)):
            rows = np.random.RandomState(0).permutation(np.flatnonzero(classes == label))
            chosen[rows[: min(size - 1, max(1, round(share * size)))]] = True
        return cls("held-out test", texts, [_split(groups, np.flatnonzero(chosen))])

    @classmethod
    def cross_validation(cls, texts: Sequence[Text], number: int) -> "Trial":
        if not 2 <= number <= 100:
            raise UserError(f"Cross-validation takes 2 to 100 folds, not {number}.")
        groups, classes = _groups(texts)
        splits = [_split(groups, held_out) for _, held_out in folds(classes, number)]
        return cls(f"{number}-fold cross-validation", texts, splits)


def _groups(texts: Sequence[Text]) -> tuple[Array, Array]:
    """Return each text's group, which is that of its duplicates under the same label, and each group's label."""
    _, classes = label_indices(texts)
    pairs = np.column_stack([first_copies(texts), classes])
    distinct, groups = np.unique(pairs, axis=0, return_inverse=True)
    return groups.ravel(), distinct[:, 1]


def _split(groups: Array, held_out: Array) -> tuple[Array, Array]:
    is_tested = np.isin(groups, held_out)
    return np.flatnonzero(~is_tested), np.flatnonzero(is_tested)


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
    trial: Trial,
    recipes: Sequence[Recipe],
    *,
    pool: Pool | None = None,
    always: bool = False,
    track: Track = untracked,
) -> Iterator[Evaluation]:
    """Try each recipe on the same splits. Neighbours in the list that cut text alike share the segmenting."""
    if not any(len(test_rows) for _, test_rows in trial.splits):
        raise UserError("There are no texts to test on. A label needs two different texts before one can be held out.")
    cutting = None
    for recipe in recipes:
        if cutting != (wanted := (recipe.segmenter, recipe.weights, recipe.background)):
            cutting, corpus = wanted, Segmented.of(trial.texts, recipe, track, pool)
        yield Evaluation(trial.method, recipe, held_out_verdicts(corpus, recipe, trial.splits, track), always)


def evaluate_model(
    model: Model, texts: Sequence[Text], *, always: bool = False, track: Track = untracked
) -> Evaluation:
    if not any(text.label in model.labels for text in texts):
        raise UserError(f"No text has a label that the model knows. It knows {', '.join(model.labels)}.")
    return Evaluation("trained model", model.recipe, model_verdicts(model, texts, track), always)


def _rounded(measures: Measures) -> dict[str, float]:
    return {name: round(value, 4) for name, value in measures._asdict().items()}
