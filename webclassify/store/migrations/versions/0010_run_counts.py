"""Indexes from which a run's progress is counted without reading its rows."""

import sqlalchemy as sa
from alembic import op

revision = "0010_run_counts"
down_revision = "0009_training"


def upgrade() -> None:
    settled = sa.text("run_id IS NOT NULL")
    op.create_index(
        "ix_frontier_settled",
        "frontier",
        ["run_id", "state", "outcome", "on_topic"],
        sqlite_where=settled,
        postgresql_where=settled,
    )
    op.create_index("ix_documents_run_labels", "documents", ["run_id", "label", "corrected_label", "duplicate_of_id"])
