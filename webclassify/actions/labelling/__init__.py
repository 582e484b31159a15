"""Corpora and models: building, training, evaluating and labelling with them."""
