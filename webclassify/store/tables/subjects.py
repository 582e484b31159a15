"""What users care about: subjects, and starred pages."""

import sqlalchemy as sa

from webclassify.store.tables.base import UtcDateTime, metadata

subjects = sa.Table(
    "subjects",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("examples", sa.JSON, nullable=False),
    sa.Column("terms", sa.JSON, nullable=False),
    sa.Column("facts", sa.JSON, nullable=False),
    sqlite_autoincrement=True,
)

stars = sa.Table(
    "stars",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    sa.Column("starred_at", UtcDateTime, nullable=False),
)
