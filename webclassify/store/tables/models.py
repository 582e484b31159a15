"""Named, versioned models."""

import sqlalchemy as sa

from webclassify.store.tables.base import UtcDateTime, metadata

models = sa.Table(
    "models",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("fingerprint", sa.Text, nullable=False),
    sa.Column("created_at", UtcDateTime, nullable=False),
    sa.Column("classifier", sa.Text, nullable=False),
    sa.Column("sizes", sa.JSON, nullable=False),  # training texts by label
    sa.Column("data", sa.LargeBinary, nullable=False),  # the model file
)
