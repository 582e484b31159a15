"""Labelling: corpora, training, the model and its evaluation.

What is exported here loads and applies a model, and never imports scikit-learn, which only fitting needs.
"""

from webclassify.labelling.model import Model, Verdict, starter_model
from webclassify.labelling.recipe import Recipe

__all__ = ["Model", "Recipe", "Verdict", "starter_model"]
