"""Named, versioned models."""

import sqlalchemy as sa
from alembic import op

revision = "0002_models"
down_revision = "0001_crawls_and_pages"


def upgrade() -> None:
    op.create_table(
        "models",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Integer, primary_key=True),
        sa.Column("fingerprint", sa.Text, nullable=False),
        sa.Column("created_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("classifier", sa.Text, nullable=False),
        sa.Column("sizes", sa.JSON, nullable=False),
        sa.Column("data", sa.LargeBinary, nullable=False),
    )
