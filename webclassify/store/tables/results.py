"""The search index, and what listing and citing results need."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, metadata
from webclassify.store.tables.documents import documents

search_queue = sa.Table(
    "search_queue",
    metadata,
    sa.Column("document_id", BigId, primary_key=True, autoincrement=False),
    sa.Column("size", sa.BigInteger, nullable=False),
)

search_batches = sa.Table(
    "search_batches",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("document_ids", sa.LargeBinary, nullable=False),  # little-endian 64-bit numbers
    sa.Column("bounds", sa.LargeBinary, nullable=False),  # the same
)

search_postings = sa.Table(
    "search_postings",
    metadata,
    sa.Column("batch_id", sa.Integer, primary_key=True),  # first, so that a new batch only appends
    sa.Column("symbol", sa.Integer, primary_key=True),
    sa.Column("positions", sa.LargeBinary, nullable=False),
)

run_settings = sa.Table(
    "run_settings",
    metadata,
    sa.Column("run_id", sa.ForeignKey("runs.id"), primary_key=True),
    sa.Column("version", sa.Text, nullable=False),  # of webclassify
    sa.Column("settings", sa.JSON, nullable=False),
)

# All that filters look at, so that they scan a few megabytes and not every page's text.
sa.Index(
    "ix_documents_listing",
    *documents.c["published_at", "id", "label", "corrected_label", "site", "run_id", "duplicate_of_id"],
)
_IS_WITHDRAWN = documents.c.removed_at.is_not(None)
sa.Index("ix_documents_withdrawn", documents.c.removed_at, sqlite_where=_IS_WITHDRAWN, postgresql_where=_IS_WITHDRAWN)

exported_pages = sa.Table(
    "exported_pages",
    metadata,
    sa.Column("series", sa.BigInteger, primary_key=True, autoincrement=False),  # a hash of the export's conditions
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    sqlite_with_rowid=False,
)
