"""The search index, filled with the pages that are there, and each run's settings."""

import sqlalchemy as sa
from alembic import op

from webclassify.store.search_index import index_all

revision = "0007_search"
down_revision = "0006_tasks"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "search_queue",
        sa.Column("document_id", BIG_ID, primary_key=True, autoincrement=False),
        sa.Column("size", sa.BigInteger, nullable=False),
    )
    op.create_table(
        "search_batches",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("document_ids", sa.LargeBinary, nullable=False),
        sa.Column("bounds", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "search_postings",
        sa.Column("batch_id", sa.Integer, primary_key=True),
        sa.Column("symbol", sa.Integer, primary_key=True),
        sa.Column("positions", sa.LargeBinary, nullable=False),
    )
    if op.get_bind().dialect.name == "postgresql":
        # Uncompressed: gaps hardly shrink, and every search would have to unpack the batches.
        op.execute("ALTER TABLE search_postings ALTER positions SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE search_batches ALTER bounds SET STORAGE EXTERNAL")
        op.execute("ALTER TABLE search_batches ALTER document_ids SET STORAGE EXTERNAL")
    op.create_table(
        "run_settings",
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), primary_key=True),
        sa.Column("version", sa.Text, nullable=False),
        sa.Column("settings", sa.JSON, nullable=False),
    )
    listed = ["published_at", "id", "label", "corrected_label", "site", "run_id", "duplicate_of_id"]
    op.create_index("ix_documents_listing", "documents", listed)
    index_all(op.get_bind())
