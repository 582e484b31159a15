"""The sites that are looked at for columns, and what was found."""

import sqlalchemy as sa
from alembic import op

revision = "0022_home_pages"
down_revision = "0021_deleting"


def upgrade() -> None:
    op.create_table(
        "home_pages",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("key", sa.BigInteger, nullable=False, unique=True),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("words", sa.JSON, nullable=False),
        sa.Column("render", sa.Boolean, nullable=False),
        sa.Column("public_only", sa.Boolean, nullable=False),
        sa.Column("task_id", sa.Integer, sa.ForeignKey("tasks.id", ondelete="SET NULL")),
        sa.Column("looked_at", sa.DateTime(timezone=True)),
        sa.Column("due_at", sa.DateTime(timezone=True), nullable=False),
        sa.Column("busy_until", sa.DateTime(timezone=True)),
        sa.Column("problem", sa.Text),
        sa.Column("untried", sa.Integer, nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "found_columns",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("home_id", sa.Integer, sa.ForeignKey("home_pages.id", ondelete="CASCADE"), nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("rows", sa.JSON, nullable=False),
        sa.Column("same_as", sa.Text),
        sa.Column("moved_from", sa.Text),
        sa.Column("is_offered", sa.Boolean, nullable=False),
        sa.Column("is_gone", sa.Boolean, nullable=False),
        sa.UniqueConstraint("home_id", "key", name="uq_found_columns_home"),
        sqlite_autoincrement=True,
    )
