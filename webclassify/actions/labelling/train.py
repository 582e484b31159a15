"""Training a model, and putting it where the user wants it."""

from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from webclassify.actions.labelling.models import describe_model
from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.labelling import Recipe, training
from webclassify.labelling.corpus import Text, read_corpus, read_texts
from webclassify.labelling.pool import Pool
from webclassify.opening import open_database
from webclassify.progress import Track, untracked


def train(
    corpus: Path | None,
    recipe: Recipe,
    *,
    file: Path | None = None,
    name: str | None = None,
    db: str | None = None,
    unlabelled: Path | None = None,
    stored_pages: bool = False,
    corrections: bool = False,
    new_labels: bool = False,
    excerpts: bool = False,
    track: Track = untracked,
) -> dict[str, Any]:
    """Train, write the model to ``file``, keep it as the next version of ``name``, or both; and describe it."""
    if file is None and name is None:
        raise UserError("Say where the model goes: --model FILE, or --name NAME for the database.")
    if not (corpus or recipe.glossary):
        raise UserError("Give a corpus, or --glossary FILE with each label's name and a few words.")
    if file and (file.is_dir() or file.resolve() in [read.resolve() for read in (corpus, unlabelled) if read]):
        raise UserError(f"{file} is a folder, or the corpus itself. Name a model file, such as news.model.")
    if name is not None:
        from webclassify.actions.labelling.in_database import check_model_name, save_model

        check_model_name(name)
    texts, learnt = read_corpus(corpus, track) if corpus else [], 0
    left: dict[str, int] = {}
    sources = unlabelled_file(unlabelled, track)
    with ExitStack() as opened:
        if corrections or stored_pages:
            from webclassify.actions.labelling import stored_labels

            database = opened.enter_context(open_database(db, create=True))
        if corrections:
            corrected = stored_labels.corrected_texts(database)
            texts, learnt, left = stored_labels.with_corrections(
                texts, corrected, recipe.glossary, new_labels=new_labels
            )
        if stored_pages:
            sources[stored_labels.STORED_PAGES] = track(stored_labels.uncorrected_texts(database), "Reading")
        pool = Pool.of(sources, texts)
    model = training.train(texts, recipe, pool=pool, name=file.stem if file else "", excerpts=excerpts, track=track)
    if file:
        write_bytes(file, model.to_bytes())
    if name:
        with open_database(db, create=True) as database:
            model = save_model(database, model, name)
    return describe_model(model) | {"corrections": learnt, "corrections_left": sum(left.values()), "labels_left": left}


def unlabelled_file(path: Path | None, track: Track) -> dict[str, Iterable[Text]]:
    """The source for a ``Pool``. A model records the file's name, and not its folder."""
    return {path.resolve().name: track(read_texts(path), "Reading")} if path else {}
