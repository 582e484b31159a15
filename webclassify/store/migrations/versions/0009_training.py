"""Uploaded corpora, models' reports, and an index by which a model's pages are counted."""

import sqlalchemy as sa
from alembic import op

revision = "0009_training"
down_revision = "0008_sites"


def upgrade() -> None:
    op.create_table(
        "corpora",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("sizes", sa.JSON, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "model_reports",
        sa.Column("fingerprint", sa.Text, primary_key=True),
        sa.Column("report", sa.JSON, nullable=False),
    )
    op.create_index("ix_documents_model_fingerprint", "documents", ["model_fingerprint"])
