"""Crawls, the frontier, stored pages and their views."""

import sqlalchemy as sa
from alembic import op

revision = "0001_crawls_and_pages"
down_revision = None

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
MOMENT = sa.DateTime(timezone=True)


def upgrade() -> None:
    _create_crawls()
    _create_frontier()
    _create_documents()
    _create_views()


def _create_crawls() -> None:
    op.create_table(
        "crawls",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("spider", sa.Text, nullable=False),
        sa.Column("arguments", sa.JSON, nullable=False),
        sa.Column("state", sa.JSON, nullable=False),
        sa.Column("created_at", MOMENT, nullable=False),
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), nullable=False, index=True),
        sa.Column("budget", sa.Integer),
        sa.Column("spent", sa.Integer, nullable=False),
        sa.Column("started_at", MOMENT, nullable=False),
        sa.Column("finished_at", MOMENT),
    )
    op.create_table(
        "workers",
        sa.Column("id", sa.Text, primary_key=True),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("machine", sa.Text, nullable=False),
        sa.Column("pid", sa.Integer, nullable=False),
        sa.Column("seen_at", MOMENT, nullable=False),
    )


def _create_frontier() -> None:
    op.create_table(
        "hosts",
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), primary_key=True),
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("best", sa.Double),
        sa.Column("ready_at", sa.Double, nullable=False),
    )
    op.create_index("ix_hosts_best", "hosts", ["crawl_id", sa.text("best DESC"), "ready_at"])
    op.create_table(
        "frontier",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("host", sa.Text, nullable=False),
        sa.Column("priority", sa.Double, nullable=False),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("anchor", sa.Text, nullable=False),
        sa.Column("parent_url", sa.Text),
        sa.Column("context", sa.JSON),
        sa.Column("state", sa.Text, nullable=False),
        sa.Column("worker_id", sa.Text),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id")),
        sa.Column("outcome", sa.Text),
        sa.Column("relevance", sa.Double),
        sa.Column("on_topic", sa.Boolean),
        sa.Column("settled_at", MOMENT),
        sa.UniqueConstraint("crawl_id", "key", name="uq_frontier_key"),
    )
    op.create_index("ix_frontier_queue", "frontier", ["crawl_id", "state", "host", sa.text("priority DESC"), "id"])


def _create_documents() -> None:
    op.create_table(
        "documents",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("key", sa.BigInteger, nullable=False, unique=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("site", sa.Text, nullable=False, index=True),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("published_at", sa.Text, index=True),
        sa.Column("fetched_at", MOMENT, nullable=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), index=True),
        sa.Column("label", sa.Text, index=True),
        sa.Column("score", sa.Double),
        sa.Column("corrected_label", sa.Text),
        sa.Column("model_name", sa.Text),
        sa.Column("model_fingerprint", sa.Text),
        sa.Column("relevance", sa.Double),
        sa.Column("duplicate_of_id", BIG_ID, sa.ForeignKey("documents.id"), index=True),
        sa.Column("anchor", sa.Text),
        sa.Column("parent_url", sa.Text),
        sa.Column("source", sa.Text),
        sa.Column("author", sa.Text),
        sa.Column("keywords", sa.Text, nullable=False),
        sa.Column("summary", sa.Text, nullable=False),
        sa.Column("media", sa.JSON, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
    )
    op.create_table(
        "bodies",
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True),
        sa.Column("part", sa.Integer, primary_key=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("content_type", sa.Text, nullable=False),
        sa.Column("compressed", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "dedup_bands",
        sa.Column("band", sa.BigInteger, primary_key=True),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "formats",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("version", sa.Text, nullable=False),
    )


def _create_views() -> None:
    op.execute("""
        CREATE VIEW pages AS
        SELECT d.url, d.title, d.text, d.summary, COALESCE(d.corrected_label, d.label) AS label, d.score, d.relevance,
               d.published_at, d.fetched_at, original.url AS duplicate_of, d.site, d.source, d.author, d.keywords,
               d.media, d.anchor, d.parent_url, d.model_name, d.model_fingerprint, crawls.name AS crawl, d.run_id, d.id
        FROM documents d
        LEFT JOIN documents original ON original.id = d.duplicate_of_id
        LEFT JOIN runs ON runs.id = d.run_id
        LEFT JOIN crawls ON crawls.id = runs.crawl_id
    """)
    op.execute("""
        CREATE VIEW raw_pages AS
        SELECT d.url, b.part, b.url AS part_url, b.content_type, b.compressed
        FROM bodies b JOIN documents d ON d.id = b.document_id
    """)
    op.execute("""
        CREATE VIEW failures AS
        SELECT f.url, f.outcome AS reason, f.parent_url, f.settled_at AS failed_at, crawls.name AS crawl, f.run_id
        FROM crawls JOIN frontier f ON f.crawl_id = crawls.id
        WHERE f.state = 'failed'
    """)
