"""The sites that are looked at for columns, and what was found."""

import sqlalchemy as sa

from webclassify.store.tables import tasks
from webclassify.store.tables.base import UtcDateTime, metadata

home_pages = sa.Table(
    "home_pages",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("words", sa.JSON, nullable=False),
    sa.Column("render", sa.Boolean, nullable=False),
    sa.Column("public_only", sa.Boolean, nullable=False),
    sa.Column("task_id", sa.ForeignKey(tasks.tasks.c.id, ondelete="SET NULL")),  # that its columns last joined
    sa.Column("looked_at", UtcDateTime),
    sa.Column("due_at", UtcDateTime, nullable=False),
    sa.Column("busy_until", UtcDateTime),
    sa.Column("problem", sa.Text),
    sa.Column("untried", sa.Integer, nullable=False),
    sqlite_autoincrement=True,
)

found_columns = sa.Table(
    "found_columns",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("home_id", sa.ForeignKey("home_pages.id", ondelete="CASCADE"), nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("rows", sa.JSON, nullable=False),
    sa.Column("same_as", sa.Text),
    sa.Column("moved_from", sa.Text),  # the URL of the source that it would replace
    sa.Column("is_offered", sa.Boolean, nullable=False),  # until the user takes or leaves it
    sa.Column("is_gone", sa.Boolean, nullable=False),  # kept, so that it is no news if it comes back
    sa.UniqueConstraint("home_id", "key", name="uq_found_columns_home"),
    sqlite_autoincrement=True,
)
