"""Fitting a model to a corpus, and to unlabelled texts beside it."""

import hashlib
import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack
from sklearn.preprocessing import normalize
from threadpoolctl import threadpool_limits

from webclassify.errors import UserError
from webclassify.labelling.corpus import Text
from webclassify.labelling.linear import Guesses, Linear, membership
from webclassify.labelling.model import Model, Unlabelled, confidence, starter_model
from webclassify.labelling.neighbours import Neighbours
from webclassify.labelling.pool import Pool
from webclassify.labelling.recipe import Recipe
from webclassify.labelling.segmented import Segmented
from webclassify.labelling.self_training import ENOUGH_WITHOUT_SEEDS, SelfTrainer
from webclassify.labelling.space import Array, Vocabulary
from webclassify.progress import Track, untracked

METHOD = 1  # raise it when the same corpus and recipe come to give another model
MAX_LABELS = 500
_FOLDS = 5
_ENOUGH_HELD_OUT = 5000
_WORTH_THREADS = 5000  # texts. On smaller matrices, BLAS and OpenMP spend most of their time waiting for each other
_FEWEST_SCORES = 10
_UNTESTED_THRESHOLD = 0.005

Guess = Callable[[Array], Guesses]  # from the rows of the corpus that may be used


class _HeldOut(NamedTuple):
    """Rows of the corpus, with their margins and scores under SVMs that learnt nothing from their labels."""

    rows: Array
    margins: Array
    scores: Array


def train(
    texts: Sequence[Text],
    recipe: Recipe | None = None,
    *,
    pool: Pool | None = None,
    name: str = "",
    excerpts: bool = False,
    track: Track = untracked,
) -> Model:
    recipe = recipe or Recipe()
    label_indices(texts, recipe.glossary)  # refuse a corpus that cannot be learnt before the long work
    return fit(Segmented.of(texts, recipe, track, pool), recipe, name=name, excerpts=excerpts, track=track)


def fit(
    corpus: Segmented, recipe: Recipe, *, name: str = "", excerpts: bool = False, track: Track = untracked
) -> Model:
    """With ``excerpts`` the model holds each text's opening words, which explanations then show."""
    is_small = len(corpus.texts) + len(corpus.pool.texts) < _WORTH_THREADS
    with threadpool_limits(1 if is_small else None):
        return _fit(corpus, recipe, name, excerpts, track)


def _fit(corpus: Segmented, recipe: Recipe, name: str, excerpts: bool, track: Track) -> Model:
    labels, classes = label_indices(corpus.texts, recipe.glossary)
    if corpus.texts and not corpus.counts.nnz:
        raise UserError("The corpus has no words to learn from, only stop words, numbers and punctuation.")
    guesses, held_out, harmful = _guess_and_check(corpus, labels, classes, recipe, track)
    linear = Linear.fit(corpus, labels, guesses, recipe)
    pooled = guesses.where(guesses.rows < len(corpus.pool.texts))
    taken = pooled.where(pooled.classes < len(labels))
    texts = [*corpus.texts, *(corpus.pool.texts[row] for row in taken.rows)]
    all_classes = np.concatenate([classes, taken.classes]).astype(np.int32)
    vectors = linear.vectorise(vstack([corpus.counts, corpus.unlabelled_counts[taken.rows]], format="csr"))
    # An SVM is too sure of its own training texts. Mixing in held-out margins shows which of them look like
    # another label, and their neighbours then learn from that.
    margins = linear.margins(vectors)[:, : len(labels)]
    margins[held_out.rows] += held_out.margins
    has_neighbours = recipe.classifier == "knn"
    model = Model(
        name=name,
        labels=labels,
        sizes=tuple(np.bincount(classes, minlength=len(labels)).tolist()),
        recipe=recipe,
        digest=digest(corpus.texts, recipe, corpus.pool),
        vocabulary=Vocabulary([corpus.terms[column] for column in linear.columns]),
        term_weights=linear.weights,
        coefficients=linear.coefficients[:, : len(labels)].copy(),
        intercepts=linear.intercepts[: len(labels)],
        neither_coefficients=linear.coefficients[:, len(labels) :].copy(),
        neither_intercepts=linear.intercepts[len(labels) :],
        unlabelled=Unlabelled(
            sources=corpus.pool.sources,
            read=len(corpus.pool.texts),
            labelled=dict(Counter(labels[label] for label in np.sort(taken.classes))),
            neither=len(pooled.rows) - len(taken.rows),
            background=len(guesses.rows) - len(pooled.rows),
            harmful=harmful,
        ),
        centroids=normalize(membership(all_classes) @ vectors),
        neighbours=Neighbours.index(vectors, margins, all_classes, len(taken.rows)) if has_neighbours else None,
        captions=[(str(text.id), text.caption) for text in texts] if has_neighbours else [],
        threshold=_threshold(held_out.scores, recipe.null_share, knows_neither=len(linear.intercepts) > len(labels)),
    )
    return model if excerpts else model.without_excerpts()


def digest(texts: Sequence[Text], recipe: Recipe, pool: Pool | None = None) -> str:
    """A hash of all that goes into a model. Unlike the fitted floats, it is the same on every machine."""
    content = hashlib.sha256(ascii((METHOD, recipe)).encode())
    if recipe.background:
        content.update(starter_model().digest.encode())
    for text in (*texts, *(pool.texts if pool else ())):
        content.update("\0".join([text.label, text.site, *text.fields.values(), ""]).encode(errors="replace"))
    return content.hexdigest()


def label_indices(texts: Sequence[Text], named: Iterable[str] = ()) -> tuple[tuple[str, ...], Array]:
    """Return the sorted labels, of the texts and the ``named``, and each text's index into them."""
    labels = sorted({text.label for text in texts}.union(named))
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


def _guess_and_check(
    corpus: Segmented, labels: tuple[str, ...], classes: Array, recipe: Recipe, track: Track
) -> tuple[Guesses, _HeldOut, bool]:
    """Return the guesses to learn, how the corpus's texts fare with them, and whether guessed labels did harm.

    Self-training follows subjects. Where the labels follow something else, people's examples do better alone.
    """
    splits, everything = list(folds(classes, _FOLDS)), np.arange(len(classes))

    def tried(guess: Guess) -> _HeldOut:
        return _held_out(corpus, labels, recipe, guess, track(splits, "Fitting"))

    def right(held_out: _HeldOut) -> Array:
        is_right: Array = held_out.margins.argmax(axis=1) == classes[held_out.rows]
        return is_right

    if not (trainer := SelfTrainer.of(corpus, labels, classes)):
        return Guesses.none(), tried(lambda _: Guesses.none()), False
    guesses, held_out = trainer.guess(everything), tried(trainer.guess)
    # A label that started from its name rests on guesses until it has many examples. Its first ones are no fair test
    # of them: a person is asked about just those texts that the guesses get wrong.
    sizes = np.bincount(classes, minlength=len(labels))
    if any(sizes[labels.index(label)] < ENOUGH_WITHOUT_SEEDS for label in recipe.glossary):
        return guesses, held_out, False
    if right(held_out).all() or not (guesses.classes < len(labels)).any():
        return guesses, held_out, False
    losses = right(tried(lambda _: Guesses.none())).astype(int) - right(held_out)
    if losses.sum() <= math.sqrt(np.count_nonzero(losses)):  # within one standard error of a sign test
        return guesses, held_out, False

    def neither_only(known: Array) -> Guesses:
        guesses = trainer.guess(known)
        return guesses.where(guesses.classes >= len(labels))

    return neither_only(everything), tried(neither_only), True


def _held_out(
    corpus: Segmented, labels: tuple[str, ...], recipe: Recipe, guess: Guess, splits: Iterable[tuple[Array, Array]]
) -> _HeldOut:
    """Of a large corpus, one fold is enough."""
    rows, margins, scores = np.empty(0, np.intp), np.empty((0, len(labels)), np.float32), np.empty(0)
    for kept, held_out in splits:
        if len(rows) < _ENOUGH_HELD_OUT and (part := corpus.part(kept)).counts.nnz:
            linear = Linear.fit(part, labels, guess(kept), recipe)
            own, neither = np.hsplit(linear.margins(linear.vectorise(corpus.counts[held_out])), [len(labels)])
            rows, margins = np.concatenate([rows, held_out]), np.concatenate([margins, own])
            scores = np.concatenate([scores, confidence(own, neither)])
    return _HeldOut(rows, margins, scores)


def _threshold(held_out_scores: Array, null_share: float, *, knows_neither: bool) -> float:
    """The score that a further text of a known label falls below with a chance of about ``null_share``.

    The r-th lowest of n scores has a chance of ``r / (n + 1)``, so a few scores cannot place a small share.
    A model that knows "neither" then errs towards null, since it scores texts on other subjects very low.
    """
    if not (knows_neither and null_share):
        rank = int(null_share * (len(held_out_scores) + 1))
        return float(np.sort(held_out_scores)[rank - 1]) if rank else 0.0
    if len(held_out_scores) < _FEWEST_SCORES:
        return _UNTESTED_THRESHOLD
    return float(np.quantile(held_out_scores, null_share, method="weibull"))
