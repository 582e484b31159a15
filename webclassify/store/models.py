"""Keep models under a name. Each save of a different model is the next version, also after a removal."""

from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.labelling import Model
from webclassify.store.counters import next_number
from webclassify.store.tables.base import now
from webclassify.store.tables.documents import documents
from webclassify.store.tables.models import models

VERSION_LOCK = -1  # crawls lock by their ids, which are positive
MAX_BYTES = 900 * 10**6  # both databases refuse a value of 1 GB


def save(connection: sa.Connection, name: str, model: Model) -> Model:
    """Return the model under its stored name, ``name@version``. Call this holding ``VERSION_LOCK``."""
    newest = sa.select(models.c.version, models.c.fingerprint).where(models.c.name == name)
    version, fingerprint = connection.execute(newest.order_by(models.c.version.desc()).limit(1)).first() or (0, None)
    if fingerprint == model.fingerprint:
        return replace(model, name=f"{name}@{version}")
    version = next_number(connection, f"model {name}", version)
    named = replace(model, name=f"{name}@{version}")
    if len(data := named.to_bytes()) > MAX_BYTES:
        raise UserError(f"The model is over {MAX_BYTES // 10**6} MB, too large for a database. Keep it in a file.")
    connection.execute(
        models.insert().values(
            name=name,
            version=version,
            fingerprint=model.fingerprint,
            created_at=now(),
            classifier=model.recipe.classifier,
            sizes=dict(zip(model.labels, model.sizes, strict=True)),
            data=data,
        )
    )
    return named


def load(connection: sa.Connection, name: str, version: int | None) -> Model | None:
    """Return that version, or for ``None`` the newest."""
    query = sa.select(models.c.data).where(models.c.name == name).order_by(models.c.version.desc()).limit(1)
    data = connection.scalar(query if version is None else query.where(models.c.version == version))
    return None if data is None else Model.from_bytes(data)


def remove(connection: sa.Connection, name: str, version: int) -> bool:
    return bool(connection.execute(models.delete().where(models.c.name == name, models.c.version == version)).rowcount)


def describe_all(connection: sa.Connection) -> list[dict[str, Any]]:
    """Return every version, with the number of stored pages that it labelled."""
    labelled = sa.select(documents.c.model_fingerprint, sa.func.count()).group_by(documents.c.model_fingerprint)
    pages = dict(connection.execute(labelled).all())
    columns = [column for column in models.c if column is not models.c.data]
    return [
        {
            "model": f"{row.name}@{row.version}",
            "fingerprint": row.fingerprint,
            "created_at": row.created_at.isoformat(timespec="seconds"),
            "classifier": row.classifier,
            "texts": sum(row.sizes.values()),
            "labels": list(row.sizes),
            "pages": pages.get(row.fingerprint, 0),
        }
        for row in connection.execute(sa.select(*columns).order_by(models.c.name, models.c.version))
    ]
