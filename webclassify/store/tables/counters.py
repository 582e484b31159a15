"""The last number given to a source, to a digest, to a change, and to a version of each model."""

import sqlalchemy as sa

from webclassify.store.tables.base import metadata

counters = sa.Table(
    "counters",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),  # "sources", "digests", "notice_changes" on SQLite, or "model NAME"
    sa.Column("last", sa.Integer, nullable=False),
)
