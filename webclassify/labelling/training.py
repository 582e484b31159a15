"""Fitting a model to a corpus, with scikit-learn."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from webclassify.errors import UserError
from webclassify.labelling.corpus import Text
from webclassify.labelling.model import Model, confidence
from webclassify.labelling.neighbours import Neighbours
from webclassify.labelling.progress import Track, untracked
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.selection import concentration, select_terms
from webclassify.labelling.space import Array, TermSpace, count_matrix, weighted_unit_rows

METHOD = 1  # raise it when the same corpus and recipe come to give another model
MAX_LABELS = 500
_FOLDS = 5
_ENOUGH_HELD_OUT = 5000
_BATCH = 500


@dataclass(frozen=True, eq=False)
class Segmented:
    """A corpus cut into terms once, for fitting to any part of it."""

    texts: Sequence[Text]
    terms: Sequence[str]
    counts: csr_matrix  # texts × terms, damped

    @classmethod
    def of(cls, texts: Sequence[Text], recipe: Recipe, track: Track = untracked) -> Self:
        columns: dict[str, int] = {}
        batches = []
        for start in track(range(0, len(texts), _BATCH), "Segmenting"):
            batch = [recipe.weights.count(recipe.segmenter, t.fields, t.site) for t in texts[start : start + _BATCH]]
            for document in batch:
                for term in document:
                    if term not in columns and not _is_number(term):
                        columns[term] = len(columns)
            batches.append(count_matrix(batch, columns))
        if not columns:
            raise UserError("The corpus has no words to learn from, only stop words, numbers and punctuation.")
        for counts in batches:
            counts.resize(counts.shape[0], len(columns))
        return cls(texts, list(columns), vstack(batches, format="csr"))

    def part(self, rows: Array) -> Self:
        return replace(self, texts=[self.texts[row] for row in rows], counts=self.counts[rows])


@dataclass(frozen=True, eq=False)
class _Linear:
    """The kept terms, their weights and the SVM over them."""

    columns: Array
    weights: Array
    coefficients: Array
    intercepts: Array

    def vectorise(self, counts: csr_matrix) -> csr_matrix:
        return weighted_unit_rows(counts[:, self.columns], self.weights)

    def margins(self, vectors: csr_matrix) -> Array:
        margins: Array = vectors @ self.coefficients + self.intercepts
        return margins


def train(texts: Sequence[Text], recipe: Recipe | None = None, *, name: str = "", track: Track = untracked) -> Model:
    recipe = recipe or Recipe()
    label_indices(texts)  # refuse a corpus that cannot be learnt before the long work
    return fit(Segmented.of(texts, recipe, track), recipe, name=name, track=track)


def fit(corpus: Segmented, recipe: Recipe, *, name: str = "", track: Track = untracked) -> Model:
    labels, classes = label_indices(corpus.texts)
    threshold = _threshold(corpus.counts, classes, recipe, track)
    linear = _fit_linear(corpus.counts, classes, recipe)
    vectors = linear.vectorise(corpus.counts)
    has_neighbours = recipe.classifier == "knn"
    return Model(
        name=name,
        labels=labels,
        sizes=tuple(np.bincount(classes).tolist()),
        recipe=recipe,
        digest=digest(corpus.texts, recipe),
        space=TermSpace([corpus.terms[column] for column in linear.columns], linear.weights),
        coefficients=linear.coefficients,
        intercepts=linear.intercepts,
        centroids=normalize(_membership(classes) @ vectors),
        neighbours=Neighbours.index(vectors, linear.margins(vectors), classes) if has_neighbours else None,
        captions=[(str(text.id), text.caption) for text in corpus.texts] if has_neighbours else [],
        threshold=threshold,
    )


def digest(texts: Sequence[Text], recipe: Recipe) -> str:
    """A hash of all that goes into a model. Unlike the fitted floats, it is the same on every machine."""
    content = hashlib.sha256(ascii((METHOD, recipe)).encode())
    for text in texts:
        content.update("\0".join([text.label, text.site, *text.fields.values(), ""]).encode(errors="replace"))
    return content.hexdigest()


def label_indices(texts: Sequence[Text]) -> tuple[tuple[str, ...], Array]:
    """Return the sorted labels, and each text's index into them."""
    labels = sorted({text.label for text in texts})
    if len(labels) < 2:
        found = f"only one label, {labels[0]!r}" if labels else "no texts"
        raise UserError(f"The corpus has {found}. Training needs texts of at least two labels.")
    if len(labels) > MAX_LABELS:
        raise UserError(f"The corpus has {len(labels)} labels, and the limit is {MAX_LABELS}. Check the label column.")
    index = {label: position for position, label in enumerate(labels)}
    return tuple(labels), np.array([index[text.label] for text in texts], np.int32)


def folds(classes: Array, number: int) -> Iterator[tuple[Array, Array]]:
    """Yield (training rows, held-out rows), stratified and seeded. A label's only text is never held out."""
    shuffled = np.random.RandomState(0).permutation(len(classes))
    dealt = shuffled[np.argsort(classes[shuffled], kind="stable")]
    dealt = dealt[np.bincount(classes)[classes[dealt]] > 1]
    for fold in range(min(number, len(dealt))):
        held_out = np.sort(dealt[fold::number])
        yield np.setdiff1d(np.arange(len(classes)), held_out), held_out


def _threshold(counts: csr_matrix, classes: Array, recipe: Recipe, track: Track) -> float:
    """The score that ``null_share`` of the training texts fall below when they are held out."""
    scores: list[float] = []
    for kept, held_out in track(list(folds(classes, _FOLDS)) if recipe.null_share else [], "Fitting"):
        if len(scores) < _ENOUGH_HELD_OUT and counts[kept].nnz:
            linear = _fit_linear(counts[kept], classes[kept], recipe)
            scores.extend(confidence(linear.margins(linear.vectorise(counts[held_out]))))
    # The rank at which a further text of a known label falls below with a chance of at most null_share.
    rank = int(recipe.null_share * (len(scores) + 1))
    return float(sorted(scores)[rank - 1]) if rank else 0.0


def _fit_linear(counts: csr_matrix, classes: Array, recipe: Recipe) -> _Linear:
    sizes = np.bincount(classes).astype(np.float64)
    present = (_membership(classes) @ counts.sign()).T.toarray()
    columns = select_terms(present, sizes, recipe.selection, recipe.max_terms)
    kept = counts[:, columns]
    weights = (TfidfTransformer().fit(kept).idf_ * np.sqrt(concentration(present[columns], sizes))).astype(np.float32)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # a corpus may have one text a label
        svm = LinearSVC(tol=1e-2, dual=True, random_state=0).fit(weighted_unit_rows(kept, weights), classes)
    coefficients, intercepts = svm.coef_, svm.intercept_
    if len(sizes) == 2:  # scikit-learn then fits a single margin, the second label's
        coefficients, intercepts = np.vstack([-coefficients, coefficients]), np.hstack([-intercepts, intercepts])
    return _Linear(columns, weights, np.ascontiguousarray(coefficients.T, np.float32), intercepts.astype(np.float32))


def _membership(classes: Array) -> csr_matrix:
    return csr_matrix((np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))))


def _is_number(term: str) -> bool:
    return not any(map(str.isalpha, term))
