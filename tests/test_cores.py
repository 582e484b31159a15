import os

import pytest

from tests.support.site import STORIES
from webclassify import cores
from webclassify.actions.labelling import classify
from webclassify.labelling import starter_model, training
from webclassify.labelling.corpus import Text

TEXTS = [Text(story.path, {"body": "".join(story.paragraphs)}, story.channel) for story in STORIES]


@pytest.fixture
def use_a_pool(monkeypatch):
    def switch():
        monkeypatch.setattr(cores, "BATCHES_WORTH_A_POOL", 1)
        monkeypatch.setattr(cores, "_cores", lambda: 2)

    return switch


def test_long_job_is_done_elsewhere_in_order_and_a_short_one_here(monkeypatch):
    monkeypatch.setattr(cores, "_cores", lambda: 2)

    numbers, processes = zip(*cores.on_all_cores(lambda number: (number, os.getpid()), range(50)), strict=True)

    assert list(numbers) == list(range(50))
    assert os.getpid() not in processes
    assert list(cores.on_all_cores(lambda _: os.getpid(), range(2))) == [os.getpid()] * 2


def test_training_and_classifying_give_the_same_on_several_cores(use_a_pool):
    def results():
        return training.train(TEXTS).fingerprint, list(classify.classify(TEXTS, starter_model(), explain=True))

    alone = results()
    use_a_pool()

    assert results() == alone
