"""Term weights and the linear SVM over them, with scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.svm import LinearSVC

from webclassify.labelling.recipe import Recipe
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.selection import concentration, select_terms
from webclassify.labelling.space import Array, weighted_unit_rows

GUESS_WEIGHT = 0.3  # of a text that the model labelled, beside 1 for one that a person did
_CHARACTER_SHARE = 0.15


@dataclass(frozen=True, eq=False)
class Guesses:
    """Rows of a corpus's unlabelled counts, and their classes. Those past the labels' are groups of "neither"."""

    rows: Array
    classes: Array

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty(0, np.intp), np.empty(0, np.intp))

    def where(self, chosen: Array) -> Self:
        return type(self)(self.rows[chosen], self.classes[chosen])


@dataclass(frozen=True, eq=False)
class Linear:
    """The kept terms, their weights, and the SVM's margin for each label and then each group of "neither"."""

    columns: Array
    weights: Array
    coefficients: Array
    intercepts: Array

    @classmethod
    def fit(cls, corpus: Segmented, labels: tuple[str, ...], guesses: Guesses, recipe: Recipe) -> Self:
        index = {label: position for position, label in enumerate(labels)}
        given = np.array([index[label] for label in (*(text.label for text in corpus.texts), *corpus.glossary_labels)])
        counts = vstack([corpus.counts, corpus.glossary_counts, corpus.unlabelled_counts[guesses.rows]], format="csr")
        classes = np.concatenate([given, guesses.classes])
        columns, concentrations = _terms(counts, classes.clip(max=len(labels)), len(given), len(labels), recipe)
        kept = counts[:, columns]
        weights = term_weights(kept, corpus.rarities[columns], concentrations)
        importance = np.concatenate([np.ones(len(given)), np.where(guesses.classes < len(labels), GUESS_WEIGHT, 1)])
        is_text = np.ones(len(classes), bool)
        is_text[len(corpus.texts) : len(given)] = False  # a long glossary is no large label
        sizes = np.bincount(classes, importance * is_text).clip(min=1)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "The number of unique classes")  # a corpus may have one text a label
            balance = dict(enumerate(sizes.mean() / sizes))
            svm = LinearSVC(C=2, tol=1e-2, dual=True, class_weight=balance, random_state=0)
            svm.fit(weighted_unit_rows(kept, weights), classes, importance)
        coefficients, intercepts = svm.coef_, svm.intercept_
        if len(sizes) == 2:  # scikit-learn then fits a single margin, the second label's
            coefficients, intercepts = np.vstack([-coefficients, coefficients]), np.hstack([-intercepts, intercepts])
        return cls(columns, weights, np.ascontiguousarray(coefficients.T, np.float32), intercepts.astype(np.float32))

    def vectorise(self, counts: csr_matrix) -> csr_matrix:
        return weighted_unit_rows(counts[:, self.columns], self.weights)

    def margins(self, vectors: csr_matrix) -> Array:
        margins: Array = vectors @ self.coefficients + self.intercepts
        return margins


def term_weights(counts: csr_matrix, rarities: Array, concentrations: Array | float = 1) -> Array:
    """``√(IDF in the corpus × IDF in the language × concentration)``, with characters scaled to their share.

    A small corpus cannot tell which words are common; the language's IDF can.
    """
    characters = rarities == 0
    squares = TfidfTransformer().fit(counts).idf_ * np.where(characters, 1, rarities) * concentrations
    energies = squares * np.bincount(counts.indices, counts.data**2, len(squares))
    if characters.any() and not characters.all():
        ratio = energies[~characters].sum() / energies[characters].sum()
        squares[characters] *= ratio * _CHARACTER_SHARE / (1 - _CHARACTER_SHARE)
    weights: Array = np.sqrt(squares).astype(np.float32)
    return weights


def membership(classes: Array) -> csr_matrix:
    """Return classes × texts, with a 1 where the text is of the class."""
    return csr_matrix((np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))))


def _terms(counts: csr_matrix, classes: Array, given: int, labels: int, recipe: Recipe) -> tuple[Array, Array]:
    """Return the columns to keep, and their concentrations. The labels' own terms come before those of "neither".

    Unless one of the ``given`` first rows has it, a term must be in two texts.
    """
    frequencies = np.bincount(counts.indices, minlength=counts.shape[1])
    frequencies[counts.indices[: counts.indptr[given]]] += 1
    candidates = np.flatnonzero(frequencies > 1)
    sizes = np.bincount(classes).astype(np.float64)
    present = (membership(classes) @ counts[:, candidates].sign()).T.toarray()
    chosen = select_terms(present[:, :labels], sizes[:labels], recipe.selection, recipe.max_terms)
    if len(sizes) > labels and (room := recipe.max_terms - len(chosen)):
        foreign = present[:, labels:] * (present[:, :labels].sum(axis=1, keepdims=True) == 0)
        chosen = np.union1d(chosen, select_terms(foreign, sizes[labels:], "df", room))
    return candidates[chosen], concentration(present[chosen], sizes)
