"""Downloaded files, and which pages they are attached to."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

kept_files = sa.Table(
    "kept_files",
    metadata,
    sa.Column("sha256", sa.Text, primary_key=True),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("size", sa.BigInteger, nullable=False),
    sa.Column("folder", sa.Text, nullable=False, index=True),
    sa.Column("path", sa.Text, nullable=False),  # within the folder
    sa.Column("unread", sa.Text),
    sa.Column("text", sa.Text, nullable=False),
)

page_files = sa.Table(
    "page_files",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False, index=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("sha256", sa.ForeignKey("kept_files.sha256"), nullable=False),
    sa.Column("etag", sa.Text),
    sa.Column("last_modified", sa.Text),
    sa.Column("attached_at", UtcDateTime, nullable=False),
    sa.Column("replaced_at", UtcDateTime),  # null while the page has this version
)
