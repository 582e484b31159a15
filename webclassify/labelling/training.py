"""Fitting a model to a corpus, with scikit-learn."""

import hashlib
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, vstack
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from webclassify.cores import on_all_cores
from webclassify.errors import UserError
from webclassify.labelling.corpus import Text
from webclassify.labelling.model import Model, confidence, svm_margins
from webclassify.labelling.neighbours import Neighbours
from webclassify.labelling.progress import Track, untracked
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.selection import concentration, select_terms
from webclassify.labelling.space import Array, Vocabulary, character_terms, is_character, weighted_unit_rows
from webclassify.text import rarity

METHOD = 1  # raise it when the same corpus and recipe come to give another model
MAX_LABELS = 500
_CHARACTER_SHARE = 0.15
_MAX_RARITY = 10.0  # beyond this, jieba's table tells only how unlucky a word was
_FOLDS = 5
_ENOUGH_HELD_OUT = 5000
_BATCH = 500


@dataclass(frozen=True, eq=False)
class Segmented:
    """A corpus cut into terms once, for fitting to any part of it."""

    texts: Sequence[Text]
    terms: Sequence[str]
    rarities: Array  # each word's IDF in the language at large; 0 marks a character
    counts: csr_matrix  # texts × terms, damped
    glossary_counts: csr_matrix  # the same for the recipe's glossary, a row a word
    glossary_labels: Sequence[str]

    @classmethod
    def of(cls, texts: Sequence[Text], recipe: Recipe, track: Track = untracked) -> Self:
        if unknown := sorted(recipe.glossary.keys() - {text.label for text in texts}):
            raise UserError(f"The glossary has words for {', '.join(unknown)}, of which the corpus has no texts.")
        words = [
            Text(word, {"body": word}, label) for label, listed in recipe.glossary.items() for word in listed.split()
        ]
        everything, vocabulary, batches = [*texts, *words], Vocabulary(character_terms()), []
        parts = [everything[start : start + _BATCH] for start in range(0, len(everything), _BATCH)]
        for _, batch in zip(track(parts, "Segmenting"), on_all_cores(partial(_segment, recipe), parts), strict=True):
            for word in dict.fromkeys(chain.from_iterable(batch)):
                if any(map(str.isalpha, word)):  # a number names no subject
                    vocabulary.add(word)
            batches.append(vocabulary.count(batch))
        for counts in batches:
            counts.resize(counts.shape[0], len(vocabulary.terms))
        counts = vstack(batches, format="csr")
        is_word = np.array([not is_character(term) for term in vocabulary.terms])
        rarities = is_word * rarity.idfs(vocabulary.terms).clip(max=_MAX_RARITY)
        return cls(
            texts,
            vocabulary.terms,
            rarities,
            counts[: len(texts)],
            counts[len(texts) :],
            [word.label for word in words],
        )

    def part(self, rows: Array) -> Self:
        return replace(self, texts=[self.texts[row] for row in rows], counts=self.counts[rows])

    def vectors(self, rows: Array, model: Model) -> csr_matrix:
        """Return the rows' vectors under a model fitted to a part of this corpus, without segmenting again."""
        column = {term: position for position, term in enumerate(self.terms)}
        counts = self.counts[rows][:, [column[term] for term in model.vocabulary.terms]]
        return weighted_unit_rows(counts, model.term_weights)


@dataclass(frozen=True, eq=False)
class _Linear:
    """The kept terms, their weights and the SVM over them."""

    columns: Array
    weights: Array
    coefficients: Array
    intercepts: Array

    def vectorise(self, counts: csr_matrix) -> csr_matrix:
        return weighted_unit_rows(counts[:, self.columns], self.weights)


def _segment(recipe: Recipe, texts: Sequence[Text]) -> list[dict[str, float]]:
    return [recipe.weights.count(recipe.segmenter, text.fields, text.site) for text in texts]


def train(
    texts: Sequence[Text],
    recipe: Recipe | None = None,
    *,
    name: str = "",
    excerpts: bool = False,
    track: Track = untracked,
) -> Model:
    recipe = recipe or Recipe()
    label_indices(texts)  # refuse a corpus that cannot be learnt before the long work
    return fit(Segmented.of(texts, recipe, track), recipe, name=name, excerpts=excerpts, track=track)


def fit(
    corpus: Segmented, recipe: Recipe, *, name: str = "", excerpts: bool = False, track: Track = untracked
) -> Model:
    """With ``excerpts`` the model holds each text's opening words, which explanations then show."""
    labels, classes = label_indices(corpus.texts)
    if not corpus.counts.nnz:
        raise UserError("The corpus has no words to learn from, only stop words, numbers and punctuation.")
    held_out, held_out_margins = _held_out_margins(corpus, classes, recipe, track)
    linear = _fit_linear(corpus, recipe)
    vectors = linear.vectorise(corpus.counts)
    # An SVM is too sure of its own training texts. Mixing in held-out margins shows which of them look like
    # another label, and their neighbours then learn from that.
    margins = svm_margins(vectors, linear.coefficients, linear.intercepts)
    margins[held_out] += held_out_margins
    has_neighbours = recipe.classifier == "knn"
    model = Model(
        name=name,
        labels=labels,
        sizes=tuple(np.bincount(classes).tolist()),
        recipe=recipe,
        digest=digest(corpus.texts, recipe),
        vocabulary=Vocabulary([corpus.terms[column] for column in linear.columns]),
        term_weights=linear.weights,
        coefficients=linear.coefficients,
        intercepts=linear.intercepts,
        centroids=normalize(_membership(classes) @ vectors),
        neighbours=Neighbours.index(vectors, margins, classes) if has_neighbours else None,
        captions=[(str(text.id), text.caption) for text in corpus.texts] if has_neighbours else [],
        threshold=_threshold(confidence(held_out_margins), recipe.null_share),
    )
    return model if excerpts else model.without_excerpts()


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


def _held_out_margins(corpus: Segmented, classes: Array, recipe: Recipe, track: Track) -> tuple[Array, Array]:
    """Return rows, and their margins under SVMs that did not see them. Of a large corpus, one fold is enough."""
    rows, margins = np.empty(0, np.intp), np.empty((0, classes.max() + 1), np.float32)
    for kept, held_out in track(list(folds(classes, _FOLDS)), "Fitting"):
        if len(rows) < _ENOUGH_HELD_OUT and (part := corpus.part(kept)).counts.nnz:
            linear = _fit_linear(part, recipe)
            rows = np.concatenate([rows, held_out])
            vectors = linear.vectorise(corpus.counts[held_out])
            margins = np.concatenate([margins, svm_margins(vectors, linear.coefficients, linear.intercepts)])
    return rows, margins


def _threshold(held_out_scores: Array, null_share: float) -> float:
    """The score that a further text of a known label falls below with a chance of at most ``null_share``."""
    rank = int(null_share * (len(held_out_scores) + 1))
    return float(np.sort(held_out_scores)[rank - 1]) if rank else 0.0


def _fit_linear(corpus: Segmented, recipe: Recipe) -> _Linear:
    labels, classes = label_indices(corpus.texts)
    balance = dict(enumerate(len(classes) / len(labels) / np.bincount(classes)))  # a long glossary is no large label
    classes = np.array([*classes, *map(labels.index, corpus.glossary_labels)])
    counts = vstack([corpus.counts, corpus.glossary_counts], format="csr")
    sizes = np.bincount(classes).astype(np.float64)
    present = (_membership(classes) @ counts.sign()).T.toarray()
    columns = select_terms(present, sizes, recipe.selection, recipe.max_terms)
    kept = counts[:, columns]
    weights = _term_weights(kept, corpus.rarities[columns], concentration(present[columns], sizes))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        warnings.filterwarnings("ignore", "The number of unique classes")  # a corpus may have one text a label
        svm = LinearSVC(C=2, tol=1e-2, dual=True, class_weight=balance, random_state=0)
        svm.fit(weighted_unit_rows(kept, weights), classes)
    coefficients, intercepts = svm.coef_, svm.intercept_
    if len(sizes) == 2:  # scikit-learn then fits a single margin, the second label's
        coefficients, intercepts = np.vstack([-coefficients, coefficients]), np.hstack([-intercepts, intercepts])
    return _Linear(columns, weights, np.ascontiguousarray(coefficients.T, np.float32), intercepts.astype(np.float32))


def _membership(classes: Array) -> csr_matrix:
    return csr_matrix((np.ones(len(classes), np.float32), (classes, np.arange(len(classes)))))


def _term_weights(counts: csr_matrix, rarities: Array, concentrations: Array) -> Array:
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
