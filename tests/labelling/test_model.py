import io
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info, threadpool_limits

from tests.support.corpora import WORDS, made_up_texts, verdict
from webclassify.errors import UserError
from webclassify.labelling import Model, Recipe, archive
from webclassify.labelling.corpus import Text
from webclassify.labelling.space import Vocabulary
from webclassify.labelling.training import train
from webclassify.text import Segmenter


@pytest.fixture(scope="module")
def model():
    return train(made_up_texts(20), name="small")


@pytest.mark.parametrize("classifier", ["knn", "vsm"])
@pytest.mark.parametrize("labels", [("体育", "财经"), tuple(WORDS)])
def test_new_texts_get_their_labels(classifier, labels):
    model = train(made_up_texts(labels=labels), Recipe(classifier=classifier))

    for text in made_up_texts(3, labels, seed=1):
        assert verdict(model, text.body, always=True).label == text.label


def test_text_of_an_unseen_label_is_null_unless_always(model):
    body = "今天记者表示，目前导弹和军舰参加演习"

    assert verdict(model, body).label is None
    assert verdict(model, body, always=True).label == verdict(model, body).best_label


def test_null_share_bounds_the_known_texts_answered_null():
    model = train(made_up_texts(60), Recipe(null_share=0.2))

    nulls = [verdict(model, text.body).label is None for text in made_up_texts(100, seed=1)]
    assert 0.05 < np.mean(nulls) <= 0.25


def test_text_with_no_known_term_is_null_even_without_a_threshold():
    assert verdict(train(made_up_texts(), Recipe(null_share=0)), "xyz")[:2] == (None, 0)


def test_unseen_word_counts_through_its_characters(model):
    assert verdict(model, "壁球").best_label == "体育"


def test_affinities_are_probabilities_and_uniform_without_evidence(model):
    affinities = model.affinities(model.vectorise([{"股票": 1}, {}, {"xyz": 1}]))

    assert model.labels[affinities[0].argmax()] == "财经"
    assert affinities.sum(axis=1) == pytest.approx(1)
    assert affinities[1:] == pytest.approx(1 / 3)


def test_no_documents_give_no_verdicts(model):
    assert model.predict(model.vectorise([])) == []


def test_centroid_is_a_unit_vector_of_the_labels_words(model):
    centroid = model.centroid("美食")

    assert set(list(centroid)[:8]) <= set(WORDS["美食"].split())
    assert np.linalg.norm(list(centroid.values())) == pytest.approx(1)


@given(st.lists(st.dictionaries(st.text("球足a😀", min_size=1, max_size=3), st.floats(0.1, 50)), max_size=4))
def test_counting_in_bulk_equals_counting_one_by_one(documents):
    vocabulary = Vocabulary(["足球", "*球*", "a", "球", "*足*"])

    for document, row in zip(documents, vocabulary.count(documents).toarray(), strict=True):
        for term, value in zip(vocabulary.terms, row, strict=True):
            in_words = sum(word.count(term.strip("*")) * count for word, count in document.items())
            count = in_words if term.startswith("*") else document.get(term, 0)
            assert value == pytest.approx(1 + np.log(count) if count > 1 else count, rel=1e-4)


def test_one_text_a_label_is_enough():
    assert verdict(train(made_up_texts(1)), WORDS["美食"]).label == "美食"


def test_a_small_label_is_not_outvoted_by_a_large_one():
    model = train([*made_up_texts(60, ["体育", "财经"]), *made_up_texts(2, ["美食"])])

    assert {verdict(model, text.body).best_label for text in made_up_texts(5, ["美食"], seed=1)} == {"美食"}


def test_glossary_teaches_words_that_no_text_has():
    model = train(made_up_texts(), Recipe(glossary={"体育": "nba 马拉松", "财经": "ipo 通胀"}))

    assert [verdict(model, word).best_label for word in ("NBA", "IPO")] == ["体育", "财经"]
    assert model.sizes == (12, 12, 12)


def test_glossary_of_a_label_without_texts_is_refused():
    with pytest.raises(UserError, match="words for 军事"):
        train(made_up_texts(), Recipe(glossary={"军事": "导弹"}))


def test_english_corpus_is_learnt():
    bodies = {"sport": "striker goal match league", "money": "shares bank profit market"}
    model = train([Text(label, {"body": body}, label) for label, body in bodies.items()])

    assert verdict(model, "The bank made a profit.").label == "money"


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ([], "no texts"),
        (made_up_texts(labels=["体育"]), "only one label, '体育'"),
        ([Text(label, {"body": "123, 的"}, label) for label in "ab"], "no words"),
        ([Text(label, {"body": "足球"}, str(label)) for label in range(501)], "501 labels"),
    ],
)
def test_corpus_that_cannot_be_learnt_is_refused(texts, message):
    with pytest.raises(UserError, match=message):
        train(texts)


@pytest.mark.parametrize("classifier", ["knn", "vsm"])
def test_model_file_keeps_the_recipe_and_the_answers(classifier):
    model = train(made_up_texts(), Recipe(classifier=classifier, k=3, segmenter=Segmenter(noise_words=("记者",))))

    loaded = Model.from_bytes(model.to_bytes())

    assert (loaded.recipe, loaded.fingerprint) == (model.recipe, model.fingerprint)
    assert verdict(loaded, "记者说球员进球") == pytest.approx(verdict(model, "记者说球员进球"), abs=1e-3)


def test_training_twice_gives_the_same_file(model):
    assert train(made_up_texts(20), name="small").to_bytes() == model.to_bytes()


def test_fingerprint_follows_the_weights_but_not_the_name(model, tmp_path):
    (tmp_path / "weights.toml").write_text("[fields]\ntitle = 0")

    assert replace(model, name="other").fingerprint == model.fingerprint
    assert model.with_weights(tmp_path / "weights.toml").fingerprint != model.fingerprint


def test_foreign_or_damaged_file_is_refused(model):
    header, arrays = archive.unpack(model.to_bytes())
    out_of_range = arrays | {"postings.indices": arrays["postings.indices"] + 1000}
    wrong_shape = arrays | {"coefficients": arrays["coefficients"][1:]}
    damaged = [archive.pack(header, out_of_range), archive.pack(header, wrong_shape), archive.pack({}, arrays)]

    for data in [b"", pickle.dumps({}), model.to_bytes()[:-100], *damaged]:
        with pytest.raises(UserError, match="not a webclassify model"):
            Model.from_bytes(data)


def test_pickled_array_in_a_model_is_never_loaded(model):
    with zipfile.ZipFile(data := io.BytesIO(model.to_bytes()), "a") as packed, packed.open("more.npy", "w") as member:
        np.save(member, np.array([{}]), allow_pickle=True)

    with pytest.raises(UserError, match="allow_pickle"):
        Model.from_bytes(data.getvalue())


def test_model_of_format_1_answers_as_the_release_that_wrote_it_did_also_when_saved_again():
    old = Model.load(Path(__file__).with_name("format_1.model"))

    for model in (old, Model.from_bytes(old.to_bytes())):
        assert model.fingerprint == "e1da5187ac16"
        assert verdict(model, "球员进球，教练和球迷看决赛") == pytest.approx(("体育", 0.968614, "体育"), abs=1e-5)
        assert verdict(model, "今天记者表示，豆腐涨价") == pytest.approx((None, 0.751958, "美食"), abs=1e-5)
    assert archive.unpack(old.to_bytes())[0]["format"] == 2


def test_model_of_a_later_format_asks_for_an_upgrade():
    with pytest.raises(UserError, match="Upgrade"):
        Model.from_bytes(archive.pack({"format": archive.FORMAT + 1}, {}))


def test_labelling_imports_neither_scikit_learn_nor_jieba():
    script = (
        "import sys; from webclassify.labelling import starter_model; m = starter_model();"
        "m.predict(m.vectorise([m.segment({'body': 'nba'})])); print({'sklearn', 'jieba'} & set(sys.modules))"
    )

    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_small_corpus_is_fitted_in_one_thread():
    def track(steps, description):
        if description == "Fitting":
            threads.update(pool["num_threads"] for pool in threadpool_info())
        return steps

    threads = set()
    with threadpool_limits(2):
        train(made_up_texts(3), Recipe(background=False), track=track)

    assert threads == {1}
