"""Guessing which unlabelled texts belong to a label, and which to none."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy.sparse import vstack
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning

from webclassify.errors import UserError
from webclassify.labelling.embedding import Embedding, smooth
from webclassify.labelling.linear import GUESS_WEIGHT, Guesses, membership, term_weights
from webclassify.labelling.ranking import best_and_lead, ranks
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.space import Array, weighted_unit_rows

_ENOUGH_TEXTS = 300  # a label is filled up to so many from the pool
_ENOUGH_WITH_BACKGROUND = 100  # and to so many from general text, which is less like the user's
_MAX_EXAMPLES = 5000
_ROUNDS = (0.2, 0.4, 0.6, 0.8, 0.9)  # the share of the fitting texts that each round takes
_FITS, _NEITHER = 0.55, 0.25  # a text whose fit lies between these is left alone
_RIDGE = 0.05
_MIX = 0.5  # the most that guessed texts weigh in a label's centre
_SEEDS = 10
ENOUGH_WITHOUT_SEEDS = 20
_MAX_NEITHER = 2000
_GROUPS, _TEXTS_A_GROUP = 6, 30


@dataclass(frozen=True, eq=False)
class SelfTrainer:
    """The embedding's rows are the corpus's unlabelled texts, and after them its ``examples``.

    Labels with few examples or none also start from ``seeds``: the texts of the pool that match their words best.
    """

    embedding: Embedding
    labels: int
    classes: Array  # of all the corpus's texts
    examples: Array
    candidates: Array  # the unlabelled texts that have terms
    seeds: Guesses
    pooled: int

    @classmethod
    def of(cls, corpus: Segmented, labels: tuple[str, ...], classes: Array) -> Self | None:
        """Return None if there are too few texts to guess from."""
        candidates = np.flatnonzero(corpus.unlabelled_counts.getnnz(axis=1))
        shuffled = np.random.RandomState(0).permutation(len(classes))
        examples = np.sort(shuffled[ranks(classes[shuffled]) < min(_ENOUGH_TEXTS, _MAX_EXAMPLES // len(labels))])
        counts = vstack([corpus.unlabelled_counts, corpus.counts[examples]], format="csr")
        embedding = Embedding.of(counts, corpus.rarities) if len(candidates) else None
        seeds = _seeds(corpus, labels, embedding) if embedding else Guesses.none()
        seeds = seeds.where(np.bincount(classes, minlength=len(labels))[seeds.classes] < ENOUGH_WITHOUT_SEEDS)
        if lacking := [labels[label] for label in sorted(set(range(len(labels))) - {*classes, *seeds.classes})]:
            raise UserError(
                f"Too few unlabelled texts match the name or the words of {', '.join(lacking)}. "
                "Give other words or a few examples, or crawl more pages."
            )
        if not embedding:
            return None
        return cls(embedding, len(labels), classes, examples, candidates, seeds, len(corpus.pool.texts))

    def guess(self, known: Array) -> Guesses:
        """Guess from the examples among the corpus's rows ``known``.

        Each round takes more of the texts that fit their best label, the surest first, and learns from them.
        """
        places = np.flatnonzero(np.isin(self.examples, known))
        first = len(self.embedding.fine) - len(self.examples)
        given = Guesses(
            np.concatenate([first + places, self.seeds.rows]),
            np.concatenate([self.classes[self.examples[places]], self.seeds.classes]),
        )
        open_rows, taken = np.setdiff1d(self.candidates, self.seeds.rows), Guesses.none()
        for share in _ROUNDS:
            scores, fits = self._scores(given, taken)[open_rows], self._fits(given, taken)[open_rows]
            best, leads = best_and_lead(scores)
            fitting = np.flatnonzero(fits[np.arange(len(best)), best] > _FITS)
            fitting = fitting[np.argsort(-leads[fitting], kind="stable")]
            surest = fitting[ranks(best[fitting]) < share * np.bincount(best[fitting])[best[fitting]]]
            taken = Guesses(open_rows, best).where(np.sort(surest))
        neither = np.setdiff1d(open_rows[self._fits(given, taken)[open_rows].max(axis=1) < _NEITHER], taken.rows)
        # The pool is in random order and comes before the background, so its first texts are a fair sample.
        sizes = np.bincount(self.classes[known], minlength=self.labels)[taken.classes] + ranks(taken.classes)
        needed = sizes < np.where(taken.rows < self.pooled, _ENOUGH_TEXTS, _ENOUGH_WITH_BACKGROUND)
        parts = [self.seeds, taken.where(needed), self._grouped(neither)]
        return Guesses(*(np.concatenate([getattr(part, name) for part in parts]) for name in ("rows", "classes")))

    def _scores(self, given: Guesses, taken: Guesses) -> Array:
        """Which label: ridge regression, in which every label weighs the same."""
        rows = self.embedding.fine[np.concatenate([given.rows, taken.rows])]
        classes = np.concatenate([given.classes, taken.classes])
        weights = np.where(np.arange(len(classes)) < len(given.rows), 1, GUESS_WEIGHT)
        sizes = np.bincount(classes, weights)
        weighted = rows.T * (weights * sizes.mean() / sizes[classes]).astype(np.float32)
        targets = np.eye(self.labels, dtype=np.float32)[classes] - 1 / self.labels
        coefficients = np.linalg.solve(weighted @ rows + np.eye(rows.shape[1], dtype=np.float32), weighted @ targets)
        scores: Array = self.embedding.fine @ coefficients
        return scores

    def _fits(self, given: Guesses, taken: Guesses) -> Array:
        """Whether a text is of a label at all: about 1 for a typical one, and 0 for a text on another subject.

        It is a least-squares estimate of how much denser the label's texts are there than all texts, divided by
        what an example gets when it is left out. So it holds however large or small the label's share of the pool.
        """
        coarse, whitened, classes = self.embedding.coarse, self._whitened, given.classes
        sizes, more = (np.bincount(part.classes, minlength=self.labels)[:, None] for part in (given, taken))
        mix = _MIX * more / np.maximum(more + sizes, 1)
        sums, guessed = self._sums(coarse, given), mix * self._sums(coarse, taken) / np.maximum(more, 1)
        centres = (1 - mix) * sums / np.maximum(sizes, 1) + guessed
        levels = (self._sums(whitened, given) / np.maximum(sizes, 1) * centres).sum(axis=1).clip(min=1e-3)
        without = (1 - mix[classes]) * (sums[classes] - coarse[given.rows]) / np.maximum(sizes[classes] - 1, 1)
        left_out = (whitened[given.rows] * (without + guessed[classes])).sum(axis=1) / levels[classes]
        left_out = left_out[sizes[classes, 0] > 1]
        typical = np.median(left_out).clip(0.3, 1) if len(left_out) else 0.7
        fits: Array = whitened @ (centres.T / (typical * levels)).astype(np.float32)
        return fits

    def _sums(self, rows: Array, texts: Guesses) -> Array:
        sums: Array = np.eye(self.labels, dtype=np.float32)[texts.classes].T @ rows[texts.rows]
        return sums

    @cached_property
    def _whitened(self) -> Array:
        rows = self.embedding.coarse
        whitened: Array = rows @ np.linalg.inv(rows.T @ rows / len(rows) + _RIDGE * np.eye(rows.shape[1], dtype="f4"))
        return whitened

    def _grouped(self, rows: Array) -> Guesses:
        """Texts of no label are on many subjects, and one margin for each group of them is sharper than one for all."""
        rows = np.concatenate([rows[rows < self.pooled][:_MAX_NEITHER], rows[rows >= self.pooled]])
        if not (number := min(_GROUPS, len(rows) // _TEXTS_A_GROUP)):
            return Guesses.none()
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # fewer different texts than groups
            groups = KMeans(number, n_init=1, random_state=0).fit_predict(self.embedding.coarse[rows])
        return Guesses(rows, self.labels + np.unique(groups, return_inverse=True)[1])


def _seeds(corpus: Segmented, labels: tuple[str, ...], embedding: Embedding) -> Guesses:
    """For each label of the glossary, the texts of the pool that hold its words, and lie among others that do."""
    if not (corpus.glossary_labels and corpus.pool.texts):
        return Guesses.none()
    named, of_words = np.unique([labels.index(label) for label in corpus.glossary_labels], return_inverse=True)
    words = (membership(of_words) @ corpus.glossary_counts).multiply(corpus.rarities > 0).sign().tocsr()
    counts = corpus.unlabelled_counts[: len(corpus.pool.texts)]
    matches = np.zeros((len(embedding.fine), len(named)), np.float32)
    matches[: counts.shape[0]] = (weighted_unit_rows(counts, term_weights(counts, corpus.rarities)) @ words.T).toarray()
    scores = smooth(embedding.graph, matches, 0.5)
    scores /= np.sort(scores, axis=0)[-_SEEDS:].mean(axis=0) + 1e-9
    best, leads = best_and_lead(np.column_stack([scores, np.zeros(len(scores))]))
    rows = np.flatnonzero(matches[np.arange(len(best)), best] > 0)
    rows = rows[np.argsort(-leads[rows], kind="stable")]
    rows = rows[ranks(best[rows]) < _SEEDS]
    return Guesses(rows, named[best[rows]])
