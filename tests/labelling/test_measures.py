from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2_contingency
from sklearn.metrics import mutual_info_score, precision_recall_fscore_support

from tests.support.corpora import COMMON, made_up_texts
from webclassify.actions.labelling.audit import Mark, estimate_precision
from webclassify.actions.labelling.evaluate import Trial
from webclassify.labelling import Recipe, selection
from webclassify.labelling.evaluation import Confusion
from webclassify.labelling.training import folds, train

SIZES = np.array([20.0, 30.0])
presences = st.tuples(st.integers(1, 19), st.integers(1, 29)).map(lambda counts: np.array([counts], float))


@given(presences)
def test_chi_square_and_information_gain_match_the_libraries(present):
    table = np.vstack([present, SIZES - present])

    assert selection.chi_square(present, SIZES)[0] == pytest.approx(chi2_contingency(table, correction=False)[0])
    expected = mutual_info_score(None, None, contingency=table)
    assert selection.information_gain(present, SIZES)[0] == pytest.approx(expected, abs=1e-9)


def test_concentration_rises_from_an_even_term_to_one_often_seen_in_one_label():
    even, once, often = selection.concentration(np.array([[10, 15], [1, 0], [15, 0]]), SIZES)

    assert 0 < even < 0.01 < once < often < 1


@pytest.mark.parametrize(("method", "keeps_common"), [("df", True), ("chi2", False), ("ig", False), ("mi", False)])
def test_only_document_frequency_selects_words_common_to_all_labels(method, keeps_common):
    terms = train(made_up_texts(30), Recipe(selection=method, max_terms=40)).vocabulary.terms

    assert len(terms) == 40
    assert bool(set(terms) & set(COMMON.split())) == keeps_common


@given(st.lists(st.tuples(st.sampled_from("abc"), st.sampled_from(["a", "b", "c", None])), min_size=1, max_size=20))
def test_measures_match_scikit_learn_with_null_as_no_answer(pairs):
    confusion = Confusion(Counter(pairs))
    truths, answers = [truth for truth, _ in pairs], [answer or "null" for _, answer in pairs]

    for average, labels in (("macro", confusion.labels), ("micro", list("abc"))):
        expected = precision_recall_fscore_support(truths, answers, labels=labels, average=average, zero_division=0)
        assert getattr(confusion, average)() == pytest.approx(expected[:3])


@given(st.lists(st.integers(0, 3), min_size=1, max_size=30).map(np.array), st.integers(2, 6))
def test_folds_hold_out_each_text_once_and_never_a_whole_label(classes, number):
    splits = list(folds(classes, number))

    assert sorted(row for _, held_out in splits for row in held_out) == [
        row for row, label in enumerate(classes) if (classes == label).sum() > 1
    ]
    assert all(set(classes[kept]) == set(classes) and not set(kept) & set(held_out) for kept, held_out in splits)


@pytest.mark.parametrize(("right", "marked", "low", "high"), [(0, 5, 0, 0.4345), (90, 100, 0.8256, 0.9448)])
def test_interval_is_wilsons(right, marked, low, high):
    [estimate] = estimate_precision([Mark("", "", row < right, "") for row in range(marked)])

    assert (estimate["low"], estimate["high"]) == (low, high)


def test_text_is_never_tested_on_a_model_that_learnt_its_repost():
    texts = made_up_texts(10)
    texts += [replace(text, id=f"copy of {text.id}") for text in texts[::2]]
    folded = Trial.cross_validation(texts, 5)

    for learnt, tested in [*folded.splits, *Trial.held_out(texts, 0.3).splits]:
        assert {texts[row].body for row in learnt}.isdisjoint(texts[row].body for row in tested)
    assert sorted(row for _, tested in folded.splits for row in tested) == list(range(len(texts)))
