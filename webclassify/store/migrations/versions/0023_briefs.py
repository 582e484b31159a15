"""Subjects and stars. A digest covers any tasks, has a language, and remembers what it has told."""

import sqlalchemy as sa
from alembic import op

revision = "0023_briefs"
down_revision = "0022_home_pages"

BIG_ID = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    moment = sa.DateTime(timezone=True)
    op.create_table(
        "subjects",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False, unique=True),
        sa.Column("words", sa.Text, nullable=False),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("labels", "examples", "terms", "facts")),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "stars",
        sa.Column("document_id", BIG_ID, sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
        sa.Column("starred_at", moment, nullable=False),
    )
    op.add_column("digests", sa.Column("task_ids", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("digests", sa.Column("page_positions", sa.JSON, nullable=False, server_default="{}"))
    op.add_column("digests", sa.Column("subject_id", sa.Integer))
    op.add_column("digests", sa.Column("language", sa.Text, nullable=False, server_default="zh"))
    op.add_column("digests", sa.Column("timezone", sa.Text))
    op.add_column("digests", sa.Column("even_if_empty", sa.Boolean, nullable=False, server_default=sa.false()))
    op.execute("UPDATE digests SET language = 'en' WHERE format = 'xlsx'")
    if op.get_bind().scalar(sa.text("SELECT count(*) FROM digests")):
        _list_tasks(op.get_bind())
    if op.get_bind().dialect.name == "mysql":  # which keeps a column that has a foreign key
        for key in sa.inspect(op.get_bind()).get_foreign_keys("digests"):
            op.drop_constraint(str(key["name"]), "digests", type_="foreignkey")
    with op.batch_alter_table("digests") as table:
        table.drop_column("task_id")
    op.create_table(
        "digest_marks",
        sa.Column("digest_id", sa.Integer, sa.ForeignKey("digests.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("mark", sa.Text, primary_key=True),
        sa.Column("told_at", moment, nullable=False),
    )


def _list_tasks(connection: sa.Connection) -> None:
    lists = sa.column("task_ids", sa.JSON), sa.column("page_positions", sa.JSON)
    digests = sa.table("digests", sa.column("id"), sa.column("position"), *lists)
    last_change = connection.scalar(sa.text("SELECT coalesce(max(id), 0) FROM notice_changes"))
    query = (
        "SELECT d.id, task_id, position, spider FROM digests d LEFT JOIN tasks t ON t.id = task_id WHERE task_id > 0"
    )
    for digest_id, task_id, position, spider in connection.execute(sa.text(query)).all():
        of_pages = {"page_positions": {str(task_id): position}, "position": last_change} if spider == "topic" else {}
        connection.execute(digests.update().where(digests.c.id == digest_id).values(task_ids=[task_id], **of_pages))
