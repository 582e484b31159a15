"""Uploaded corpora, and how well models did on them."""

import sqlalchemy as sa

from webclassify.store.tables.base import UtcDateTime, metadata
from webclassify.store.tables.documents import documents

corpora = sa.Table(
    "corpora",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("created_at", UtcDateTime, nullable=False),
    sa.Column("sizes", sa.JSON, nullable=False),  # texts by label
    sa.Column("data", sa.LargeBinary, nullable=False),  # compressed JSON, whose form is part of the schema's version
    sa.Column("remarks", sa.JSON),  # what was left out of the file
    sqlite_autoincrement=True,  # a report names its corpus by id, even after that is removed
)

model_reports = sa.Table(
    "model_reports",
    metadata,
    sa.Column("fingerprint", sa.Text, primary_key=True),
    sa.Column("report", sa.JSON, nullable=False),
)

sa.Index("ix_documents_model_fingerprint", documents.c.model_fingerprint)
