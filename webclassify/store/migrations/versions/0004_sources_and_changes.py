"""Watched sources, their notices, versions and changes."""

import sqlalchemy as sa
from alembic import op

revision = "0004_sources_and_changes"
down_revision = "0003_records"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create_sources()
    _create_history()
    _create_views()


def _create_sources() -> None:
    op.create_table(
        "sources",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.BigInteger, nullable=False, unique=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("template", sa.Text),
        sa.Column("render", sa.Boolean, nullable=False),
        sa.Column("headers", sa.JSON, nullable=False),
        sa.Column("cookies", sa.JSON, nullable=False),
        sa.Column("proxy", sa.Text),
        sa.Column("status", sa.Text),
        sa.Column("problem", sa.Text),
        sa.Column("checked_at", MOMENT),
        sa.Column("last_success_at", MOMENT),
        sa.Column("last_new_at", MOMENT),
        sa.Column("layout", sa.Text),
        sa.Column("first_run_id", sa.Integer, sa.ForeignKey("runs.id")),
        sa.Column("read_to_end", sa.Boolean, nullable=False, server_default=sa.false()),
        sa.Column("open_walk", sa.Integer),
    )
    op.create_table(
        "notices",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("key", sa.BigInteger, nullable=False, unique=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), index=True),
        sa.Column("validators", sa.JSON, nullable=False),
    )
    op.create_table(
        "listings",
        sa.Column("source_id", sa.Integer, sa.ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("key", sa.BigInteger, primary_key=True, index=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("published_at", sa.Text),
        sa.Column("notice_id", BIG_ID, sa.ForeignKey("notices.id"), index=True),
        sa.Column("first_run", sa.Boolean, nullable=False),
        sa.Column("first_seen_at", MOMENT, nullable=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
    )


def _create_history() -> None:
    op.add_column("documents", sa.Column("removed_at", MOMENT))
    op.create_table(
        "notice_versions",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("notice_id", BIG_ID, sa.ForeignKey("notices.id"), nullable=False, index=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("seen_at", MOMENT, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("published_at", sa.Text),
        sa.Column("files", sa.JSON, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "notice_changes",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False, index=True),
        sa.Column("source_id", sa.Integer, sa.ForeignKey("sources.id", ondelete="SET NULL"), index=True),
        sa.Column("notice_id", BIG_ID, sa.ForeignKey("notices.id"), nullable=False, index=True),
        sa.Column("version_id", BIG_ID, sa.ForeignKey("notice_versions.id"), nullable=False),
        sa.Column("kind", sa.Text, nullable=False),
        sa.Column("changed_at", MOMENT, nullable=False),
        sa.Column("first_run", sa.Boolean, nullable=False),
    )


def _create_views() -> None:
    op.execute("DROP VIEW pages")
    op.execute("""
        CREATE VIEW pages AS
        SELECT d.url, d.title, d.text, d.summary, COALESCE(d.corrected_label, d.label) AS label, d.score, d.relevance,
               d.published_at, d.fetched_at, original.url AS duplicate_of, d.site, d.source, d.author, d.keywords,
               d.media, d.anchor, d.parent_url, d.model_name, d.model_fingerprint, crawls.name AS crawl, d.run_id, d.id,
               d.removed_at
        FROM documents d
        LEFT JOIN documents original ON original.id = d.duplicate_of_id
        LEFT JOIN runs ON runs.id = d.run_id
        LEFT JOIN crawls ON crawls.id = runs.crawl_id
    """)
    op.execute("""
        CREATE VIEW changes AS
        SELECT c.run_id, n.url, c.kind, v.title, v.published_at, s.url AS source, c.changed_at, c.first_run, c.id
        FROM notice_changes c
        JOIN notices n ON n.id = c.notice_id
        JOIN notice_versions v ON v.id = c.version_id
        LEFT JOIN sources s ON s.id = c.source_id
    """)
    op.execute("""
        CREATE VIEW versions AS
        SELECT n.url, v.run_id, v.seen_at, v.title, v.published_at, v.text, v.files, v.fields, v.id
        FROM notice_versions v JOIN notices n ON n.id = v.notice_id
    """)
