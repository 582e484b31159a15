import os

import pytest
from matplotlib import font_manager

from tests.support.corpora import WORDS, made_up_texts, run, write_jsonl
from webclassify.errors import UserError
from webclassify.labelling import Model
from webclassify.labelling.corpus import Text
from webclassify.labelling.picture import font_for


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "corpus.jsonl", made_up_texts(10))


@pytest.fixture
def model(corpus, tmp_path):
    run("train", corpus, "--model", tmp_path / "small.model")
    return tmp_path / "small.model"


def test_classify_answers_every_row_in_order_under_its_own_id(model, tmp_path):
    texts = [Text(7, {"title": WORDS["财经"]}), Text("b", {}), Text("", {"body": WORDS["体育"]})]

    results = run("classify", write_jsonl(tmp_path / "in.jsonl", texts), "--model", model)

    assert [(result["id"], result["label"]) for result in results] == [(7, "财经"), ("b", None), (3, "体育")]


@pytest.mark.parametrize(
    ("name", "message"), [("a.mp3", "Cannot take texts from"), ("a.pdf", "no text that"), ("a.jsonl", "has no texts")]
)
def test_input_that_holds_no_texts_is_refused(tmp_path, name, message):
    (tmp_path / name).touch()

    with pytest.raises(UserError, match=message):
        run("classify", tmp_path / name)


def test_explanation_shows_deciding_words_and_nearest_training_texts(model, tmp_path):
    text = made_up_texts(10)[0]

    [result] = run("classify", write_jsonl(tmp_path / "in.jsonl", [text]), "--model", model, "--explain")

    assert set(result["terms"][:6]) == set(text.body.split("，")[:6])
    assert (result["nearest"][0]["id"], result["nearest"][0]["label"]) == (text.id, text.label)


def test_weights_file_can_turn_a_label(model, tmp_path):
    source = write_jsonl(tmp_path / "in.jsonl", [Text(1, {"title": WORDS["财经"], "body": WORDS["体育"]})])
    (tmp_path / "weights.toml").write_text("[fields]\ntitle = 0.1")

    results = run("classify", source, "--model", model)
    results += run("classify", source, "--model", model, "--weights", tmp_path / "weights.toml")

    assert [result["best_label"] for result in results] == ["财经", "体育"]


def test_training_options_are_recorded_in_the_model(corpus, tmp_path):
    (words := tmp_path / "words.txt").write_text("低空经济\n", encoding="utf-8")

    run("train", corpus, "--model", tmp_path / "m.model", "--classifier", "vsm", "--words", words, "--null-share", 0)

    recipe = Model.load(tmp_path / "m.model").recipe
    assert (recipe.classifier, recipe.segmenter.words, recipe.null_share) == ("vsm", ("低空经济",), 0)


def test_training_never_overwrites_its_corpus(corpus):
    with pytest.raises(UserError, match="the corpus itself"):
        run("train", corpus, "--model", corpus)


@pytest.mark.parametrize(
    ("options", "method", "tested"),
    [
        ([], "5-fold cross-validation", 30),
        (["--folds", 2], "2-fold cross-validation", 30),
        (["--hold-out", 0.2], "held-out test", 6),
        (["--closed"], "closed test", 30),
    ],
)
def test_each_method_tests_its_share_of_the_texts(corpus, options, method, tested):
    [report] = run("evaluate", corpus, "--always", *options)

    assert (report["method"], report["texts"], report["macro"]["f1"]) == (method, tested, 1)


def test_test_corpus_plays_no_part_in_training(corpus, model, tmp_path):
    texts = [Text(1, {"body": WORDS["体育"]}, "体育"), Text(2, {"body": WORDS["体育"]}, "军事")]
    test = write_jsonl(tmp_path / "test.jsonl", texts)

    for [report] in (run("evaluate", corpus, "--test", test), run("evaluate", test, "--model", model)):
        assert report["labels"]["体育"] == {"texts": 1, "precision": 0.5, "recall": 1, "f1": 0.6667}
        assert report["labels"]["军事"]["recall"] == 0


def test_comparison_tries_each_distinct_recipe(corpus):
    reports = run("evaluate", corpus, "--closed", "--classifier", "knn", "--classifier", "vsm", "--k", 1, "--k", 5)

    assert [(report["classifier"], report["k"]) for report in reports] == [("knn", 1), ("knn", 5), ("vsm", None)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--closed", "--folds", 3], "Choose one of"),
        (["--folds", 1], "2 to 100 folds"),
        (["--hold-out", 20], "between 0 and 1"),
        (["--model", "starter", "--k", 3], "no training options"),
        (["--classifier", "svm"], "Choose from knn, vsm"),
        (["--picture", "a.doc"], "must end in"),
    ],
)
def test_contradictory_or_unknown_options_are_refused(corpus, options, message):
    with pytest.raises(UserError, match=message):
        run("evaluate", corpus, *options)


@pytest.mark.filterwarnings("error:Glyph")
def test_confusion_picture_has_a_glyph_for_every_chinese_label(corpus, tmp_path):
    try:
        font_for("体育")
    except UserError as error:
        if not os.environ.get("CI"):
            pytest.skip(str(error))

    run("evaluate", corpus, "--closed", "--picture", tmp_path / "confusion.png")

    assert (tmp_path / "confusion.png").read_bytes().startswith(b"\x89PNG")


def test_without_a_chinese_font_the_message_says_how_to_get_one(monkeypatch):
    monkeypatch.setattr(font_manager, "findSystemFonts", list)

    with pytest.raises(UserError, match="fonts-wqy-microhei"):
        font_for("体育")
