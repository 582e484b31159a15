"""Downloaded files, and the attachments view."""

import sqlalchemy as sa
from alembic import op

revision = "0005_attachments"
down_revision = "0004_sources_and_changes"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "kept_files",
        sa.Column("sha256", sa.Text, primary_key=True),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("size", sa.BigInteger, nullable=False),
        sa.Column("folder", sa.Text, nullable=False),
        sa.Column("path", sa.Text, nullable=False),
        sa.Column("unread", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "page_files",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), nullable=False, index=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("sha256", sa.Text, sa.ForeignKey("kept_files.sha256"), nullable=False),
        sa.Column("etag", sa.Text),
        sa.Column("last_modified", sa.Text),
        sa.Column("attached_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("replaced_at", sa.DateTime(timezone=True)),
    )
    op.execute("""
        CREATE VIEW attachments AS
        SELECT d.url AS page_url, a.url, a.name, a.sha256, f.text, f.kind, f.size, f.folder, f.path, f.unread,
               a.attached_at, d.id AS page_id
        FROM page_files a JOIN documents d ON d.id = a.document_id JOIN kept_files f ON f.sha256 = a.sha256
        WHERE a.replaced_at IS NULL
    """)
