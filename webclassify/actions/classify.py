"""Labelling texts that the user has at hand."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from webclassify.labelling import Model
from webclassify.labelling.corpus import Text

_BATCH = 200


def classify(texts: Iterable[Text], model: Model, *, always: bool = False) -> Iterator[dict[str, Any]]:
    """Yield ``id``, ``label``, ``score`` and ``best_label`` for each text, in order."""
    remaining = iter(texts)
    while batch := list(islice(remaining, _BATCH)):
        vectors = model.vectorise([model.segment(text.fields, text.site) for text in batch])
        for text, verdict in zip(batch, model.predict(vectors, always=always), strict=True):
            yield {"id": text.id, **verdict._asdict(), "score": round(verdict.score, 6)}
