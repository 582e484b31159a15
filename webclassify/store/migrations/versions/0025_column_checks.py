"""A column's own pause, checks and missing notices; the date of a change's notice; pages that were brought back."""

import sqlalchemy as sa
from alembic import op

revision = "0025_column_checks"
down_revision = "0024_page_traits"


def upgrade() -> None:
    op.add_column("sources", sa.Column("paused", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("sources", sa.Column("missing", sa.JSON(none_as_null=True)))
    op.create_table(
        "source_checks",
        sa.Column("source_id", sa.Integer, sa.ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("job_id", sa.Integer, sa.ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True, index=True),
        sa.Column("state", sa.Text),
        sa.Column("problem", sa.Text),
    )
    op.execute("""
        INSERT INTO source_checks (source_id, job_id)
        SELECT s.id, j.id FROM sources s
        JOIN task_sources t ON t.source_id = s.id JOIN jobs j ON j.task_id = t.task_id
        WHERE j.finished_at IS NULL OR j.finished_at >= s.watched_since
    """)
    op.add_column("frontier", sa.Column("is_brought_back", sa.Boolean))
    op.add_column("notice_changes", sa.Column("published_at", sa.String(40), nullable=False, server_default=""))
    op.execute("""
        UPDATE notice_changes SET published_at = coalesce(
            (SELECT v.published_at FROM notice_versions v WHERE v.id = notice_changes.version_id), ''
        )
    """)
    latest = ["first_run", sa.text("run_id DESC"), sa.text("published_at DESC"), "id"]
    op.create_index("ix_notice_changes_latest", "notice_changes", latest)  # type: ignore[arg-type]
