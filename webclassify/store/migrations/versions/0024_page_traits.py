"""A page's language, length, hash and first sighting; what was exported; and the scheduler's heartbeat."""

import hashlib

import sqlalchemy as sa
from alembic import op

from webclassify.page.language import language_of

revision = "0024_page_traits"
down_revision = "0023_briefs"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "page_traits",
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sa.Column("first_seen_at", moment, nullable=False),
        sa.Column("language", sa.Text),
        sa.Column("length", sa.Integer, nullable=False),
        sa.Column("text_hash", sa.Text, nullable=False),
    )
    op.create_table(
        "exported_pages",
        sa.Column("series", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sqlite_with_rowid=False,
    )
    op.create_table(
        "heartbeats", sa.Column("name", sa.Text, primary_key=True), sa.Column("beat_at", moment, nullable=False)
    )
    _fill(op.get_bind())
    if is_sqlite := op.get_bind().dialect.name == "sqlite":  # on PostgreSQL, a user's own views may rest on it
        op.execute("DROP VIEW pages")
    op.execute(f"""
        CREATE {"" if is_sqlite else "OR REPLACE"} VIEW pages AS
        SELECT d.url, d.title, d.text, d.summary, COALESCE(d.corrected_label, d.label) AS label, d.score, d.relevance,
               d.published_at, d.fetched_at, original.url AS duplicate_of, d.site, d.source, d.author, d.keywords,
               d.media, d.anchor, d.parent_url, d.model_name, d.model_fingerprint, crawls.name AS crawl, d.run_id, d.id,
               d.removed_at, t.language, t.first_seen_at, t.text_hash
        FROM documents d
        LEFT JOIN documents original ON original.id = d.duplicate_of_id
        LEFT JOIN runs ON runs.id = d.run_id
        LEFT JOIN crawls ON crawls.id = runs.crawl_id
        LEFT JOIN page_traits t ON t.document_id = d.id
    """)


def _fill(connection: sa.Connection) -> None:
    """Of a page's earlier fetches, only those that left a version are known."""
    op.execute("""
        INSERT INTO page_traits (document_id, first_seen_at, length, text_hash)
        SELECT id, min(seen_at), 0, '' FROM (
            SELECT id, fetched_at AS seen_at FROM documents
            UNION ALL SELECT document_id, seen_at FROM page_versions
            UNION ALL SELECT document_id, seen_at FROM notice_versions v JOIN notices n ON n.id = v.notice_id
        ) AS sightings WHERE id IN (SELECT id FROM documents) GROUP BY id
    """)
    following, last = sa.text("SELECT id, title, text FROM documents WHERE id > :last ORDER BY id LIMIT 500"), 0
    update = "UPDATE page_traits SET language = :language, length = :length, text_hash = :hash WHERE document_id = :id"
    while pages := connection.execute(following, {"last": last}).all():
        rows = [
            {"id": number, "language": language_of(title, text), "length": len(text)}
            | {"hash": hashlib.sha256(text.encode()).hexdigest()}
            for number, title, text in pages
        ]
        connection.execute(sa.text(update), rows)
        last = pages[-1].id
