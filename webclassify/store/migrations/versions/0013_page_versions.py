"""The earlier texts of pages that no column lists."""

import sqlalchemy as sa
from alembic import op

revision = "0013_page_versions"
down_revision = "0012_secrets_and_counters"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "page_versions",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), nullable=False, index=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id")),
        sa.Column("seen_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("published_at", sa.Text),
        sa.Column("text", sa.Text, nullable=False),
    )
    as_json = "::json" if op.get_bind().dialect.name == "postgresql" else ""
    op.execute("DROP VIEW versions")
    op.execute(f"""
        CREATE VIEW versions AS
        SELECT n.url, v.run_id, v.seen_at, v.title, v.published_at, v.text, v.files, v.fields, v.id
        FROM notice_versions v JOIN notices n ON n.id = v.notice_id
        UNION ALL
        SELECT d.url, v.run_id, v.seen_at, v.title, v.published_at, v.text, '[]'{as_json}, '{{}}'{as_json}, -v.id
        FROM page_versions v JOIN documents d ON d.id = v.document_id
    """)
