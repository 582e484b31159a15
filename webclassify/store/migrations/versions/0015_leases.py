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
    op.add_column("frontier", sa.Column("so_far", sa.JSON))
    op.add_column("frontier", sa.Column("due_at", sa.DateTime(timezone=True)))
    is_due = sa.text("due_at IS NOT NULL")
    op.create_index("ix_frontier_due", "frontier", ["crawl_id", "due_at"], sqlite_where=is_due, postgresql_where=is_due)
    op.add_column("workers", sa.Column("seat", sa.Integer, nullable=False, server_default="0"))
    is_file = "priority = 0 AND depth = 0 AND parent_url IS NOT NULL"
    op.execute(f"UPDATE frontier SET state = 'missing' WHERE state = 'failed' AND {is_file}")
    # collect takes its lists and notices up again by itself.
    op.execute(f"""
        UPDATE frontier SET owed_since = CURRENT_TIMESTAMP
        WHERE state = 'failed' AND ({" OR ".join(f"outcome LIKE '{cause}'" for cause in PASSING)})
          AND crawl_id IN (SELECT id FROM crawls WHERE spider <> 'collect')
    """)
    op.execute("DROP VIEW failures")
    op.execute("""
        CREATE VIEW failures AS
        SELECT f.url, f.outcome AS reason, f.parent_url, f.settled_at AS failed_at, crawls.name AS crawl, f.run_id,
               f.owed_since
        FROM crawls JOIN frontier f ON f.crawl_id = crawls.id
        WHERE f.state IN ('failed', 'missing') OR f.owed_since IS NOT NULL
    """)
