"""Which pages each run kept."""

import sqlalchemy as sa
from alembic import op

revision = "0017_run_pages"
down_revision = "0016_deliveries"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "run_pages",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False, index=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), nullable=False),
        sa.Column("is_stored", sa.Boolean, nullable=False),
        sa.UniqueConstraint("document_id", "run_id", name="uq_run_pages_document"),
        sqlite_autoincrement=True,
    )
    # A digest's position was a page's id, and stays right. What was taken over comes before all, so it is no news.
    op.execute("""
        INSERT INTO run_pages (id, run_id, document_id, is_stored)
        SELECT d.id, d.run_id, d.id, true FROM documents d JOIN runs r ON r.id = d.run_id
        UNION ALL
        SELECT -f.id, f.run_id, d.id, f.outcome = 'stored'
        FROM frontier f JOIN documents d ON d.key = f.key JOIN runs r ON r.id = f.run_id
        WHERE f.outcome IN ('stored', 'watched notice') AND f.run_id <> coalesce(d.run_id, 0)
    """)
    if op.get_bind().dialect.name == "postgresql":
        op.execute("SELECT setval(pg_get_serial_sequence('run_pages', 'id'), max(id)) FROM documents")
    op.drop_index("ix_documents_run_labels", "documents")
