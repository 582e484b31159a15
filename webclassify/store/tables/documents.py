"""Stored pages, their raw bytes and the dedup index."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

documents = sa.Table(
    "documents",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("site", sa.Text, nullable=False, index=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("published_at", sa.Text, index=True),
    sa.Column("fetched_at", UtcDateTime, nullable=False),
    sa.Column("run_id", sa.ForeignKey("runs.id"), index=True),
    sa.Column("label", sa.Text, index=True),
    sa.Column("score", sa.Double),
    sa.Column("corrected_label", sa.Text),
    sa.Column("model_name", sa.Text),
    sa.Column("model_fingerprint", sa.Text),
    sa.Column("relevance", sa.Double),
    sa.Column("duplicate_of_id", sa.ForeignKey("documents.id"), index=True),
    sa.Column("anchor", sa.Text),
    sa.Column("parent_url", sa.Text),
    sa.Column("source", sa.Text),
    sa.Column("author", sa.Text),
    sa.Column("keywords", sa.Text, nullable=False),
    sa.Column("summary", sa.Text, nullable=False),
    sa.Column("media", sa.JSON, nullable=False),
    sa.Column("removed_at", UtcDateTime),
    sa.Column("text", sa.Text, nullable=False),  # last, so that SQLite reads the other columns without it
)

page_traits = sa.Table(  # apart from ``documents``, so that SQLite filters by them without reading the texts
    "page_traits",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    sa.Column("first_seen_at", UtcDateTime, nullable=False),
    sa.Column("language", sa.Text),
    sa.Column("length", sa.Integer, nullable=False),
    sa.Column("text_hash", sa.Text, nullable=False),
)

crawl_pages = sa.Table(  # a page has one row in ``documents``, however many crawls keep it
    "crawl_pages",
    metadata,
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True),
    sqlite_with_rowid=False,
)

run_pages = sa.Table(
    "run_pages",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False, index=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False),
    sa.Column("is_stored", sa.Boolean, nullable=False),  # or else left as ``collect`` stored it
    sa.UniqueConstraint("document_id", "run_id", name="uq_run_pages_document"),
    sqlite_autoincrement=True,  # a digest remembers the last id that it has told of
)

page_versions = sa.Table(  # what a page said before it was stored again; a watched notice has its own history
    "page_versions",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False, index=True),
    sa.Column("run_id", sa.ForeignKey("runs.id")),
    sa.Column("seen_at", UtcDateTime, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("published_at", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
)

bodies = sa.Table(
    "bodies",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True),
    sa.Column("part", sa.Integer, primary_key=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("content_type", sa.Text, nullable=False),
    sa.Column("compressed", sa.LargeBinary, nullable=False),
)

dedup_bands = sa.Table(
    "dedup_bands",
    metadata,
    sa.Column("band", sa.BigInteger, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True),
    sqlite_with_rowid=False,
)

owed_repairs = sa.Table(  # triggers name here each table that has lost rows: see ``store.repair``
    "owed_repairs", metadata, sa.Column("name", sa.Text, primary_key=True)
)

formats = sa.Table(
    "formats",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("version", sa.Text, nullable=False),
)
