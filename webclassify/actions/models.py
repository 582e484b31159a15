"""Finding and keeping models."""

from pathlib import Path

from webclassify.labelling import Model, starter_model


def open_model(reference: str | None, db: str | None = None) -> Model:
    """Return the starter model for ``None``, else the model in that file."""
    return starter_model() if reference is None else Model.load(Path(reference))
