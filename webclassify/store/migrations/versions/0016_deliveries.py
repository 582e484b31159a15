"""What a digest has set aside and which further columns it covers, and the turns of those that share a robot."""

import sqlalchemy as sa
from alembic import op

revision = "0016_deliveries"
down_revision = "0015_leases"


def upgrade() -> None:
    op.add_column("digests", sa.Column("source_ids", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("digests", sa.Column("set_aside", sa.JSON, nullable=False, server_default="[]"))
    op.execute("UPDATE digests SET reported = '{}'")  # a trouble that still lasts is told once more
    op.create_table(
        "robot_turns",
        sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),
        sa.Column("ready_at", sa.DateTime(timezone=True), nullable=False),
    )
