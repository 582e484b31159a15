"""The facts of pages, and the numbers that link them. ``reprocess`` fills them for the pages that are stored."""

import sqlalchemy as sa
from alembic import op

revision = "0019_facts"
down_revision = "0018_file_folders"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "page_facts",
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("doc_number", sa.Text),
        sa.Column("issuer", sa.Text),
        sa.Column("issued_on", sa.Date),
        sa.Column("project_number", sa.Text),
        sa.Column("purchaser", sa.Text),
        sa.Column("winner", sa.Text),
        sa.Column("budget", sa.Double),
        sa.Column("award", sa.Double),
        sa.Column("deadline", sa.Text),
        sa.Column("due_at", sa.DateTime(timezone=True)),
        sa.Column("passages", sa.JSON, nullable=False),
    )
    op.create_table(
        "page_numbers",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), nullable=False, index=True),
        sa.Column("role", sa.Text, nullable=False),
        sa.Column("key", sa.Text, nullable=False, index=True),
        sa.Column("stem", sa.Text, index=True),
        sa.Column("passage", sa.Text, nullable=False),
        sa.Column("file", sa.Text),
    )
    op.execute("""
        CREATE VIEW facts AS
        SELECT d.url, d.title, d.site, d.published_at, f.kind, f.doc_number, f.issuer, f.issued_on, f.project_number,
               f.purchaser, f.winner, f.budget, f.award, f.deadline, f.due_at, f.passages, d.id AS page_id
        FROM page_facts f JOIN documents d ON d.id = f.document_id
    """)
