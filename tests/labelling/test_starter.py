from pathlib import Path

from webclassify.labelling import starter_model
from webclassify.labelling.corpus import read_corpus
from webclassify.labelling.training import digest

CORPUS = Path(__file__).parents[2] / "training_corpus"
REBUILD = "webclassify train training_corpus --model webclassify/labelling/starter.model --null-share 0"


def test_starter_model_is_built_from_the_corpus_as_it_stands():
    model = starter_model()

    assert model.digest == digest(read_corpus(CORPUS), model.recipe), f"Stale. Run: {REBUILD}"
