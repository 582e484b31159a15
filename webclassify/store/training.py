"""Keep uploaded corpora, and each model's latest report."""

import json
import zlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from webclassify.labelling.corpus import Text
from webclassify.store.database import inserted_id, upsert
from webclassify.store.tables.base import now
from webclassify.store.tables.models import models
from webclassify.store.tables.training import corpora, model_reports


def pack_texts(texts: Sequence[Text]) -> bytes:
    return zlib.compress(json.dumps(list(map(asdict, texts)), ensure_ascii=False).encode(errors="replace"), 1)


def add_corpus(connection: sa.Connection, name: str, sizes: Counter[str], packed: bytes, remarks: list[str]) -> int:
    values = {"name": name, "created_at": now(), "sizes": dict(sizes.most_common()), "data": packed}
    return inserted_id(connection, corpora.insert(), values | {"remarks": remarks})


def describe_corpora(connection: sa.Connection) -> list[dict[str, Any]]:
    query = sa.select(*corpora.c["id", "name", "created_at", "sizes", "remarks"]).order_by(corpora.c.id.desc())
    return [row._asdict() for row in connection.execute(query)]


def corpus_texts(connection: sa.Connection, corpus_id: int) -> list[Text]:
    data = connection.scalar(sa.select(corpora.c.data).where(corpora.c.id == corpus_id))
    return [Text(**text) for text in json.loads(zlib.decompress(data))] if data else []


def remove_corpus(connection: sa.Connection, corpus_id: int) -> None:
    connection.execute(corpora.delete().where(corpora.c.id == corpus_id))


def save_report(connection: sa.Connection, fingerprint: str, report: dict[str, Any]) -> None:
    insert = upsert(connection, model_reports).values(fingerprint=fingerprint, report=report)
    connection.execute(insert.on_conflict_do_update(index_elements=["fingerprint"], set_={"report": report}))


def load_report(connection: sa.Connection, fingerprint: str) -> dict[str, Any] | None:
    query = sa.select(model_reports.c.report).where(model_reports.c.fingerprint == fingerprint)
    report: dict[str, Any] | None = connection.scalar(query)
    return report


def stored_versions(connection: sa.Connection) -> dict[str, sa.Row[Any]]:
    """Each ``name@version``, with its name and version."""
    rows = connection.execute(sa.select(*models.c["name", "version"]))
    return {f"{row.name}@{row.version}": row for row in rows}
