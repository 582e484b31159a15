import json
import zipfile

import numpy as np
import pytest

from tests.support.corpora import made_up_texts, run, write_jsonl
from webclassify.labelling import Model, Recipe
from webclassify.labelling.corpus import Text
from webclassify.labelling.training import train

TITLE, WORDS = "内部审计发现问题", ["董事", "挪用", "公款", "购买", "别墅"]
TEXTS = [Text(f"财经/{TITLE}.txt", {"title": TITLE, "body": "，".join(WORDS)}, "财经"), *made_up_texts(4)]


def header(path):
    with zipfile.ZipFile(path) as archive:
        return archive.read("model.json").decode()


def quotes_the_text(path):
    written = header(path)
    return TITLE[:6] in written or "".join(WORDS[:3]) in "".join(json.loads(written)["terms"])


@pytest.fixture
def corpus(tmp_path):
    return write_jsonl(tmp_path / "corpus.jsonl", TEXTS)


@pytest.mark.parametrize("classifier", ["knn", "vsm"])
def test_model_file_quotes_no_text_by_caption_id_or_the_order_of_its_terms(corpus, tmp_path, classifier):
    run("train", corpus, "--model", tmp_path / "m.model", "--classifier", classifier)

    assert not quotes_the_text(tmp_path / "m.model")


def test_explanation_gives_the_words_in_common_and_an_excerpt_only_if_asked_for(corpus, tmp_path):
    nearest = []
    for options in ([], ["--excerpts"]):
        run("train", corpus, "--model", tmp_path / "m.model", *options)
        nearest.append(run("classify", corpus, "--model", tmp_path / "m.model", "--explain")[0]["nearest"][0])

    assert [(text["id"], text["title"]) for text in nearest] == [("#1", ""), (TEXTS[0].id, TITLE)]
    assert nearest[0]["terms"]
    assert all(term in TITLE + "".join(WORDS) for term in nearest[0]["terms"])


def test_export_drops_excerpts_unless_asked_and_keeps_the_fingerprint(corpus, sqlite_url, tmp_path):
    [trained] = run("train", corpus, "--name", "mine", "--excerpts", "--db", sqlite_url)
    run("models", "export", "mine", tmp_path / "plain.model", "--db", sqlite_url)
    run("models", "export", "mine", tmp_path / "whole.model", "--excerpts", "--db", sqlite_url)

    assert [quotes_the_text(tmp_path / name) for name in ("plain.model", "whole.model")] == [False, True]
    assert Model.load(tmp_path / "plain.model").fingerprint == trained["fingerprint"]


@pytest.mark.parametrize("classifier", ["knn", "vsm"])
def test_model_labels_alike_without_its_excerpts(classifier):
    whole = train(TEXTS, Recipe(classifier=classifier), excerpts=True)
    counts = [whole.segment(text.fields) for text in made_up_texts(5, seed=9)]
    before, after = (model.predict(model.vectorise(counts)) for model in (whole, whole.without_excerpts()))

    assert [verdict.best_label for verdict in before] == [verdict.best_label for verdict in after]
    assert np.allclose([verdict.score for verdict in before], [verdict.score for verdict in after], atol=1e-5)
