"""Finding and keeping models. The database layer is imported only when a model is in it, as that takes time."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.files.paths import typed_path
from webclassify.labelling import Model, starter_model

STARTER = "starter"
_REFERENCE = re.compile(r"(?P<name>\w[\w-]{0,79})(@(?P<version>\d{1,9}))?")


def open_model(reference: str | None, db: str | None = None) -> Model:
    """Return the starter model for ``None``; else the file; else ``NAME`` or ``NAME@VERSION`` from the database."""
    if reference is None or (reference == STARTER and not Path(STARTER).is_file()):
        return starter_model()
    named = _REFERENCE.fullmatch(reference)
    if not named or Path(reference).is_file():
        return Model.load(typed_path(reference))

    from webclassify.store import models
    from webclassify.store.database import Database

    try:
        database = Database.open(db, create=False)
    except UserError as error:
        raise UserError(f"There is no model file {reference}, and no database to look in. {error}") from error
    with database, database.read() as connection:
        if model := models.load(connection, named["name"], int(named["version"]) if named["version"] else None):
            return model
        stored = ", ".join(row["model"] for row in models.describe_all(connection)) or "none"
    raise UserError(f"There is no model {reference}, as a file or in {database.location}. Models there: {stored}.")


def check_model_name(name: str) -> None:
    if "@" in name or name == STARTER or not _REFERENCE.fullmatch(name):
        raise UserError(
            f"A model cannot be called {name!r}. Use up to 80 letters, digits, - and _, and not {STARTER!r}.",
            chinese=f"请填写名称：最多 80 个汉字、字母、数字、- 或 _，不含空格，且不能是 {STARTER}。",
        )


def save_model(model: Model, name: str, db: str | None = None) -> Model:
    """Keep the model as the next version of ``name``, and return it as ``name@version``."""
    from webclassify.store import models
    from webclassify.store.database import Database

    check_model_name(name)
    with Database.open(db) as database, database.write(models.VERSION_LOCK) as connection:
        return models.save(connection, name, model)


def export_model(reference: str, file: Path, db: str | None = None, *, excerpts: bool = False) -> None:
    """The file has the model's fingerprint, which stored pages cite, with or without the excerpts."""
    model = open_model(reference, db)
    if not excerpts:
        model = replace(model.without_excerpts(), copy_of=model.fingerprint)
    write_bytes(file, model.to_bytes())


def list_models(db: str | None = None) -> list[dict[str, Any]]:
    from webclassify.store import models
    from webclassify.store.database import Database

    with Database.open(db, create=False) as database, database.read() as connection:
        return models.describe_all(connection)


def remove_model(reference: str, db: str | None = None) -> None:
    from webclassify.store import models
    from webclassify.store.database import Database

    named = _REFERENCE.fullmatch(reference)
    if not named or not named["version"]:
        raise UserError(f"Name the version to remove, as NAME@VERSION, not {reference!r}.")
    with Database.open(db, create=False) as database, database.write(models.VERSION_LOCK) as connection:
        if not models.remove(connection, named["name"], int(named["version"])):
            raise UserError(f"There is no model {reference} in {database.location}.")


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
    }
