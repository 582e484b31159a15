"""Open, describe and export a model. SQLAlchemy is imported only if the model is in the database."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from webclassify.files import write_bytes
from webclassify.labelling import Model
from webclassify.store.named_models import open_model


def chosen_model(reference: str | None, db: str | None, weights: Path | None = None) -> Model:
    """The model that ``--model`` names, with the field and term weights of ``--weights``."""
    model = open_model(reference, db)
    return model.with_weights(weights) if weights else model


def export_model(reference: str, file: Path, db: str | None = None, *, excerpts: bool = False) -> None:
    """The file has the model's fingerprint, which stored pages cite, with or without the excerpts."""
    model = open_model(reference, db)
    if not excerpts:
        model = replace(model.without_excerpts(), copy_of=model.fingerprint)
    write_bytes(file, model.to_bytes())


def describe_model(model: Model) -> dict[str, Any]:
    return {
        "model": model.name,
        "fingerprint": model.fingerprint,
        "classifier": model.recipe.classifier,
        "segmenter": model.segmenter.name,
        "texts": sum(model.sizes),
        "terms": len(model.vocabulary.terms),
        "threshold": round(model.threshold, 4),
        "labels": dict(zip(model.labels, model.sizes, strict=True)),
        "unlabelled": asdict(model.unlabelled),
    }
