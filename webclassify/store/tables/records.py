"""Named templates, and what templates extracted."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

named_templates = sa.Table(
    "named_templates",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("saved_at", UtcDateTime, nullable=False),
    sa.Column("text", sa.Text, nullable=False),  # in the format of a template file
    sa.Column("example_key", sa.BigInteger),  # of a page of the family that it was kept from
)

extracted = sa.Table(
    "extracted",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("digest", sa.BigInteger, nullable=False),  # of template, url and key, which are too long to index
    sa.Column("template", sa.Text, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.UniqueConstraint("run_id", "digest", name="uq_extracted_digest"),
)
sa.Index("ix_extracted_template", extracted.c.template, extracted.c.id)
