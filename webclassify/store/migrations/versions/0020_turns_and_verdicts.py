"""Notices are re-read by turns, a run ends with a verdict, and a host can be down."""

import sqlalchemy as sa
from alembic import op

revision = "0020_turns_and_verdicts"
down_revision = "0019_facts"


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.add_column("runs", sa.Column("verdict", sa.Text))
    op.add_column("runs", sa.Column("problem", sa.Text))
    op.add_column("hosts", sa.Column("is_down", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("sources", sa.Column("watched_since", moment))
    op.add_column("sources", sa.Column("walked_at", moment))
    op.add_column("sources", sa.Column("walked_back_to", sa.Text, nullable=False, server_default=""))
    op.add_column("sources", sa.Column("dead_page", sa.Integer))
    op.add_column("listings", sa.Column("page", sa.Integer))
    op.add_column("listings", sa.Column("read_at", moment))
    op.add_column("listings", sa.Column("media", sa.Text, nullable=False, server_default=""))
    op.add_column("notices", sa.Column("flipped_at", moment))
    op.add_column("notice_changes", sa.Column("unsteady", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE sources SET watched_since = (SELECT started_at FROM runs WHERE runs.id = sources.first_run_id)")
    op.execute("UPDATE listings SET page = 1")
    op.execute("UPDATE listings SET read_at = first_seen_at, media = 'attachment image' WHERE notice_id IS NOT NULL")
    op.execute("UPDATE tasks SET reread_days = 36500 WHERE reread_days = 90")  # it was the default
    op.execute("DROP VIEW changes")
    op.execute("""
        CREATE VIEW changes AS
        SELECT c.run_id, n.url, c.kind, v.title, v.published_at, s.url AS source, c.changed_at, c.first_run, c.id,
               c.unsteady
        FROM notice_changes c
        JOIN notices n ON n.id = c.notice_id
        JOIN notice_versions v ON v.id = c.version_id
        LEFT JOIN sources s ON s.id = c.source_id
    """)
