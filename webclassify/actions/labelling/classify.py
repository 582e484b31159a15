"""Labelling texts that the user has at hand."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Any

from webclassify.cores import on_all_cores
from webclassify.labelling import Model
from webclassify.labelling.corpus import Text
from webclassify.labelling.explanation import deciding_terms, nearest_texts

_BATCH = 400


def classify(
    texts: Iterable[Text], model: Model, *, always: bool = False, explain: bool = False
) -> Iterator[dict[str, Any]]:
    """Yield ``id``, ``label``, ``score`` and ``best_label`` for each text; ``explain`` adds ``terms``, ``nearest``."""
    remaining = iter(texts)
    batches = iter(lambda: list(islice(remaining, _BATCH)), [])
    for results in on_all_cores(partial(_classify_batch, model, always, explain), batches):
        yield from results


def _classify_batch(model: Model, always: bool, explain: bool, batch: list[Text]) -> list[dict[str, Any]]:
    vectors, results = model.vectorise([model.segment(text.fields, text.site) for text in batch]), []
    for row, (text, verdict) in enumerate(zip(batch, model.predict(vectors, always=always), strict=True)):
        result = {"id": text.id, **verdict._asdict(), "score": round(verdict.score, 6)}
        if explain:
            result["terms"] = deciding_terms(model, vectors[row], verdict.best_label)
            result["nearest"] = nearest_texts(model, vectors[row])
        results.append(result)
    return results
