"""Find a model by its name or path. The database layer is imported only when the model is in it, as that takes time."""

import re
from pathlib import Path

from webclassify.errors import UserError
from webclassify.files.paths import typed_path
from webclassify.labelling import Model, starter_model
from webclassify.translation import NO_NAMES

STARTER = "starter"
REFERENCE = re.compile(r"(?P<name>\w[\w-]{0,79})(@(?P<version>\d{1,9}))?")


def open_model(reference: str | None, db: str | None = None) -> Model:
    """Return the starter model for ``None``; else the file; else ``NAME`` or ``NAME@VERSION`` from the database."""
    if reference is None or (reference == STARTER and not Path(STARTER).is_file()):
        return starter_model()
    named = REFERENCE.fullmatch(reference)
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
        stored = ", ".join(row["model"] for row in models.describe_all(connection)) or NO_NAMES
    raise UserError(f"There is no model {reference}, as a file or in {database.location}. Models there: {stored}.")
