"""Named templates, and the records that templates extract."""

import sqlalchemy as sa
from alembic import op

revision = "0003_records"
down_revision = "0002_models"


def upgrade() -> None:
    op.create_table(
        "named_templates",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("saved_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "extracted",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("digest", sa.BigInteger, nullable=False),
        sa.Column("template", sa.Text, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.UniqueConstraint("run_id", "digest", name="uq_extracted_digest"),
    )
    op.create_index("ix_extracted_template", "extracted", ["template", "id"])
    op.execute("""
        CREATE VIEW records AS
        SELECT e.url, e.template, e.key, e.fields, e.run_id, runs.started_at AS run_started_at, crawls.name AS crawl
        FROM extracted e JOIN runs ON runs.id = e.run_id JOIN crawls ON crawls.id = runs.crawl_id
    """)
