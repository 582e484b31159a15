"""The articles that topic crawls have judged, people's marks on them, and what the marks teach."""

import sqlalchemy as sa
from alembic import op

revision = "0029_marks"
down_revision = "0028_table_columns"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "judged_pages",
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), primary_key=True),
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("link", sa.BigInteger, nullable=False),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id", ondelete="CASCADE")),
        sa.Column("standing", sa.Integer, nullable=False),
        sa.Column("odds", sa.Double, nullable=False),
        sa.Column("ruling", sa.Boolean),
        sa.Column("mark", sa.Boolean),
        sa.Column("marked_at", sa.DateTime(timezone=True)),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("excerpt", sa.Text, nullable=False),
        sa.Column("terms", sa.JSON, nullable=False),
    )
    op.create_index("ix_judged_pages_odds", "judged_pages", ["crawl_id", "standing", "odds"])
    op.create_index("ix_judged_pages_mark", "judged_pages", ["crawl_id", "mark"])
    op.create_table(
        "lessons",
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), primary_key=True, autoincrement=False),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("applied", sa.Integer, nullable=False),
        sa.Column("lesson", sa.JSON, nullable=False),
    )
