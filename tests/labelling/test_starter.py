from collections import Counter
from pathlib import Path

import pytest

from tests.support.corpora import verdict
from tests.support.site import STORIES
from webclassify.labelling import Recipe, starter_model
from webclassify.labelling.corpus import read_corpus
from webclassify.labelling.glossary import read_glossary
from webclassify.labelling.training import digest

CORPUS = Path(__file__).parents[2] / "training_corpus"


@pytest.fixture(scope="module")
def texts():
    return read_corpus(CORPUS)


def test_starter_model_is_built_from_the_corpus_as_it_stands(texts):
    recipe = Recipe(glossary=read_glossary(CORPUS / "glossary.txt"), null_share=0.005, background=False)

    assert starter_model().digest == digest(texts, recipe), "Stale: run the command in training_corpus/README.md"


def test_every_label_has_sixty_different_texts(texts):
    assert min(Counter(text.label for text in texts).values()) >= 60
    assert len({text.body for text in texts}) == len(texts)


def test_starter_model_labels_news_that_it_has_not_seen():
    labels = [verdict(starter_model(), "\n".join(story.paragraphs)).label for story in STORIES]

    assert sum(label == story.channel for label, story in zip(labels, STORIES, strict=True)) >= 0.9 * len(STORIES)


def test_starter_model_answers_null_for_a_text_that_is_no_news():
    assert verdict(starter_model(), "那天晚上他想了很久，最后还是什么也没有说，转身走了。").label is None
