"""Tokens for leases, seats for workers, and links that are owed rather than failed."""

import sqlalchemy as sa
from alembic import op

revision = "0015_leases"
down_revision = "0014_seed_passwords"

PASSING = (
    *("host not found", "connection refused", "connection lost", "timed out", "reply cut short", "TLS %"),
    *("host asks for a long pause", "HTTP 408", "HTTP 429", "HTTP 5%", "% for robots.txt"),
)


def upgrade() -> None:
    op.add_column("frontier", sa.Column("lease", sa.BigInteger))
    op.add_column("frontier", sa.Column("owed_since", sa.DateTime(timezone=True)))
    op.add_column("frontier", sa.Column("tries", sa.Integer, nullable=False, server_default="0"))
    op.add_column("workers", sa.Column("seat", sa.Integer, nullable=False, server_default="0"))
    # Priority and depth 0 mark a page's file, and collect takes its lists and notices up again by itself.
    op.execute(f"""
        UPDATE frontier SET owed_since = CURRENT_TIMESTAMP
        WHERE state = 'failed' AND ({" OR ".join(f"outcome LIKE '{cause}'" for cause in PASSING)})
          AND (priority <> 0 OR depth <> 0) AND crawl_id IN (SELECT id FROM crawls WHERE spider <> 'collect')
    """)
    op.execute("DROP VIEW failures")
    op.execute("""
        CREATE VIEW failures AS
        SELECT f.url, f.outcome AS reason, f.parent_url, f.settled_at AS failed_at, crawls.name AS crawl, f.run_id,
               f.owed_since
        FROM crawls JOIN frontier f ON f.crawl_id = crawls.id
        WHERE f.state = 'failed' OR f.owed_since IS NOT NULL
    """)
