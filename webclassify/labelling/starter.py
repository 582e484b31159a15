"""The model that ships in the package, trained on ``training_corpus``."""

from functools import cache
from importlib import resources

from webclassify.labelling.model import Model


@cache
def starter_model() -> Model:
    return Model.from_bytes(resources.files("webclassify.labelling").joinpath("starter.model").read_bytes())
