"""Which crawls kept each page."""

import sqlalchemy as sa
from alembic import op

revision = "0011_crawl_pages"
down_revision = "0010_run_counts"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "crawl_pages",
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), primary_key=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.execute("""
        INSERT INTO crawl_pages (crawl_id, document_id)
        SELECT r.crawl_id, d.id FROM documents d JOIN runs r ON r.id = d.run_id
        UNION
        SELECT f.crawl_id, d.id FROM frontier f JOIN documents d ON d.key = f.key
        WHERE f.outcome IN ('stored', 'watched notice', 'unchanged', 'removed')
    """)
