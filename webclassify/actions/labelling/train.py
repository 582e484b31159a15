"""Training a model, and putting it where the user wants it."""

from pathlib import Path
from typing import Any

from webclassify.actions.labelling.models import describe_model
from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.labelling import Recipe, training
from webclassify.labelling.corpus import read_corpus
from webclassify.labelling.progress import Track, untracked
from webclassify.opening import open_database


def train(
    corpus: Path,
    recipe: Recipe,
    *,
    file: Path | None = None,
    name: str | None = None,
    db: str | None = None,
    corrections: bool = False,
    new_labels: bool = False,
    excerpts: bool = False,
    track: Track = untracked,
) -> dict[str, Any]:
    """Train, write the model to ``file``, keep it as the next version of ``name``, or both; and describe it."""
    if file is None and name is None:
        raise UserError("Say where the model goes: --model FILE, or --name NAME for the database.")
    if file and (file.is_dir() or file.resolve() == corpus.resolve()):
        raise UserError(f"{file} is a folder, or the corpus itself. Name a model file, such as news.model.")
    if name is not None:
        from webclassify.actions.labelling.in_database import check_model_name, save_model

        check_model_name(name)
    texts, learnt = read_corpus(corpus, track), 0
    left: dict[str, int] = {}
    if corrections:
        from webclassify.actions.labelling.stored_labels import corrected_texts, with_corrections

        with open_database(db, create=True) as database:
            texts, learnt, left = with_corrections(texts, corrected_texts(database), new_labels=new_labels)
    model = training.train(texts, recipe, name=file.stem if file else "", excerpts=excerpts, track=track)
    if file:
        write_bytes(file, model.to_bytes())
    if name:
        with open_database(db, create=True) as database:
            model = save_model(database, model, name)
    return describe_model(model) | {"corrections": learnt, "corrections_left": sum(left.values()), "labels_left": left}
