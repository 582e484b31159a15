"""Learning from unlabelled texts. They are the starter corpus's, so most models here learn no general text."""

from dataclasses import replace
from pathlib import Path
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.corpora import WORDS, made_up_texts, on_a_terminal, run, verdict, write_jsonl
from tests.support.site import STORIES
from tests.support.storing import store_page
from webclassify.errors import UserError
from webclassify.labelling import Model, Recipe, background
from webclassify.labelling import pool as pools
from webclassify.labelling.background import starter_counts
from webclassify.labelling.corpus import Text, read_corpus
from webclassify.labelling.evaluation import Confusion, model_verdicts
from webclassify.labelling.glossary import parse_glossary, read_glossary
from webclassify.labelling.pool import Pool
from webclassify.labelling.ranking import ranks, worth_labelling
from webclassify.labelling.training import train

PLAIN = Recipe(background=False)
LABELS = ("体育", "财经", "美食", "军事", "教育")
OTHERS = ("汽车", "游戏", "历史", "时尚", "房产")
NAMES = "体育：比赛 球队\n财经：股市 银行\n美食：食材 味道\n军事：部队 武器\n教育：学生 学校"


@pytest.fixture(scope="module")
def some():
    """Each of these labels' texts from ``start`` to ``stop``. The first 2 are examples, and those past 45 test."""
    texts = read_corpus(Path(__file__).parents[2] / "training_corpus")
    return lambda labels, start, stop=None: [
        text for label in labels for text in [text for text in texts if text.label == label][start:stop]
    ]


@pytest.fixture(scope="module")
def alone(some):
    return train(some(LABELS, 0, 2), PLAIN)


@pytest.fixture(scope="module")
def taught(some):
    return train(some(LABELS, 0, 2), PLAIN, pool=Pool.of({"news": some(LABELS + OTHERS, 2, 45)}))


def macro_f1(model, texts):
    return Confusion.of(model_verdicts(model, texts), always=True).macro().f1


def labelled_share(model, texts):
    return fmean(said.label is not None for _, said in model_verdicts(model, texts))


def test_unlabelled_texts_make_up_for_few_examples(some, alone, taught):
    headlines = [replace(text, fields={"title": text.title}) for text in some(LABELS, 45)]

    assert macro_f1(taught, headlines) > macro_f1(alone, headlines) + 0.05


def test_texts_of_no_label_are_answered_null_although_the_pool_is_full_of_them(some, taught):
    assert labelled_share(taught, some(OTHERS, 45)) < 0.35
    assert labelled_share(taught, some(LABELS, 45)) > 0.75


def test_lopsided_pool_drags_no_label_away(some, alone):
    model = train(some(LABELS, 0, 2), PLAIN, pool=Pool.of({"news": some(("体育", *OTHERS), 2, 45)}))

    assert macro_f1(model, some(LABELS, 45)) > macro_f1(alone, some(LABELS, 45)) - 0.03


@pytest.mark.parametrize("glossary", [{}, {"draft": "比赛 球队", "final": "股市 银行"}])
def test_guessed_labels_are_dropped_where_labels_do_not_follow_subjects_unless_they_rest_on_names(some, glossary):
    labels = ["draft"] * 12 + ["final"] * 3 + ["draft"] * 3 + ["final"] * 12  # mostly, but not always, by subject
    examples = [
        Text(text.id, {"title": label, "body": text.body}, label)
        for text, label in zip(some(["体育", "财经"], 0, 15), labels, strict=True)
    ]

    model = train(examples, replace(PLAIN, glossary=glossary), pool=Pool.of({"news": some(LABELS + OTHERS, 15)}))

    assert (model.unlabelled.harmful, bool(model.unlabelled.labelled)) == (not glossary, bool(glossary))


def test_model_file_keeps_what_was_learnt_from_and_the_answers(some, taught):
    loaded = Model.from_bytes(taught.to_bytes())

    assert loaded.unlabelled == taught.unlabelled
    assert (loaded.sizes, loaded.unlabelled.sources) == ((2,) * 5, {"news": 430})
    for text in some(LABELS + OTHERS, 58):
        assert verdict(loaded, text.body) == pytest.approx(verdict(taught, text.body), abs=1e-2)


def test_general_text_teaches_two_labels_what_neither_is(some, monkeypatch):
    monkeypatch.setattr(background, "starter_counts", starter_counts)
    model = train(some(("体育", "财经"), 0, 20))

    said = {story: verdict(model, "\n".join(story.paragraphs)).label for story in STORIES}
    assert fmean(label is None for story, label in said.items() if story.channel not in model.labels) > 0.8
    assert fmean(label == story.channel for story, label in said.items() if story.channel in model.labels) > 0.8


@pytest.mark.parametrize("examples", [0, 1])
def test_names_and_words_give_a_model_and_a_stray_example_does_not_undo_them(some, examples):
    stray = [replace(text, label="体育") for text in some(["时尚"], 0, examples)]
    pool = Pool.of({"news": some(LABELS + OTHERS, 2, 45)})

    model = train(stray, replace(PLAIN, glossary=parse_glossary(NAMES)), pool=pool)

    assert macro_f1(model, some(LABELS, 45)) > 0.9
    assert labelled_share(model, some(OTHERS, 45)) < 0.6


@pytest.mark.parametrize(("each", "lacking"), [(12, "of 航天"), (1, "of 体育, 航天")])
def test_name_that_no_text_matches_is_refused(each, lacking):
    pool = Pool.of({"news": made_up_texts(each)})

    with pytest.raises(UserError, match=lacking):
        train([], replace(PLAIN, glossary={"体育": "足球", "航天": "火箭"}), pool=pool)


@pytest.mark.parametrize(
    "line", ["体育\t足球 篮球", "体育：足球、篮球", " 体育 : 足球，篮球\r", "体育:\t足球 篮球", "体育 足球 篮球"]
)
def test_glossary_is_read_as_people_type_it(line):
    assert parse_glossary(f"\n{line}\n") == {"体育": "足球 篮球"}


def test_label_needs_no_words_beside_its_name():
    assert parse_glossary("体育\n财经：\n") == {"体育": "", "财经": ""}


def test_glossary_line_without_a_label_is_named():
    with pytest.raises(UserError, match="Line 2"):
        parse_glossary("财经：股票\n：足球")


def test_empty_glossary_file_is_refused(tmp_path):
    (tmp_path / "names.txt").write_text("\n")

    with pytest.raises(UserError, match="is empty"):
        read_glossary(tmp_path / "names.txt")


@given(st.lists(st.text("ab ", max_size=3)), st.randoms())
def test_pool_is_the_same_sample_in_any_order_without_blanks_repeats_or_examples(bodies, chance):
    texts = [Text(0, {"body": body.strip()}, "label") for body in bodies]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pools, "MAX_TEXTS", 3)
        pool, again = (Pool.of({"a": some}, texts[:1]) for some in (texts, chance.sample(texts, len(texts))))

    different = {text.body for text in texts} - {"", *(text.body for text in texts[:1])}
    assert pool == again
    assert (pool.sources, len(pool.texts)) == ({"a": len(different)}, min(3, len(different)))
    assert all(text.body in different and not text.label for text in pool.texts)


@given(st.lists(st.integers(0, 3)))
def test_rank_counts_the_earlier_items_of_a_class(classes):
    assert ranks(np.array(classes)).tolist() == [classes[:place].count(one) for place, one in enumerate(classes)]


def test_texts_worth_labelling_are_torn_between_labels_and_unlike_each_other():
    model = train(made_up_texts(), PLAIN)
    torn = ["足球 教练 股票 基金"] * 3 + ["豆腐 火锅 银行 利率"] * 3
    bodies = ["xyz", *torn, *(text.body for text in made_up_texts(8, seed=1))]
    vectors = model.vectorise([model.segment({"body": body}) for body in bodies])

    assert {bodies[row] for row in worth_labelling(model, vectors, 2)} == set(torn)
    assert sorted(worth_labelling(model, vectors, 99)) == list(range(1, len(bodies)))


def test_explanation_says_who_labelled_each_neighbour_and_scores_count_people_only(tmp_path):
    corpus = write_jsonl(tmp_path / "a.jsonl", made_up_texts(2))
    unlabelled = [replace(text, id=f"u{text.id}") for text in made_up_texts(20, seed=1)]
    rest, model = write_jsonl(tmp_path / "rest.jsonl", unlabelled), tmp_path / "m.model"

    [summary] = run("train", corpus, "--unlabelled", rest, "--model", model)

    assert (summary["texts"], summary["unlabelled"]["sources"]) == (6, {"rest.jsonl": 60})
    nearest = [text for row in run("classify", corpus, "--model", model, "--explain") for text in row["nearest"]]
    assert {(text["id"][0] == "u", text["labelled_by"]) for text in nearest} == {(True, "model"), (False, "corpus")}
    assert "Of 60 unlabelled texts (rest.jsonl: 60)" in on_a_terminal("models", "show", model)[-1]
    assert run("evaluate", corpus, "--unlabelled", rest)[0]["texts"] == 6


def test_model_in_a_database_learns_from_its_pages_but_not_from_their_machine_labels(database, db_url, tmp_path):
    for number, text in enumerate(made_up_texts(15)):
        store_page(database, f"http://a.test/{number}", "", text.body, label="美食")
    run("correct", "http://a.test/0", "--label", "体育", "--new-label", "--db", db_url)
    (names := tmp_path / "names.txt").write_text("体育：足球 球员\n财经：股票 银行", "utf-8")

    [summary] = run("train", "--glossary", names, "--model", tmp_path / "m.model", "--db", db_url)

    assert (summary["labels"], summary["unlabelled"]["sources"]) == ({"体育": 1, "财经": 0}, {"stored pages": 44})
    assert verdict(Model.load(tmp_path / "m.model"), WORDS["财经"]).label == "财经"
    with pytest.raises(UserError, match="give unlabelled texts"):
        run("train", "--glossary", names, "--name", "mine", "--no-stored-pages", "--db", db_url)
