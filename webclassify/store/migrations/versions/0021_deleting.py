"""Notices that are to stay deleted, and triggers that notice a DELETE made by hand."""

import sqlalchemy as sa
from alembic import op

revision = "0021_deleting"
down_revision = "0020_turns_and_verdicts"

WATCHED = dict.fromkeys(
    ["crawls", "runs", "documents", "kept_files", "site_graph", "sources", "notices", "notice_versions", "tasks"],
    "true",
) | {"frontier": "old.state = 'queued'"}


def upgrade() -> None:
    op.add_column("listings", sa.Column("is_deleted", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table("owed_repairs", sa.Column("name", sa.Text, primary_key=True))
    if op.get_bind().dialect.name == "sqlite":
        is_used = op.get_bind().scalar(sa.text("SELECT count(*) FROM formats"))
        for name, condition in WATCHED.items():
            owe = f"INSERT OR IGNORE INTO owed_repairs VALUES ('{name}')"
            op.execute(f"CREATE TRIGGER {name}_deleted AFTER DELETE ON {name} WHEN {condition} BEGIN {owe}; END")
            if is_used:  # rows may have been deleted already
                op.execute(owe)
        op.execute("""
            INSERT INTO counters (name, last)
            SELECT 'notice_changes', coalesce(max(id), 0) FROM (
                SELECT id FROM notice_changes UNION ALL
                SELECT position FROM digests d LEFT JOIN tasks t ON t.id = d.task_id WHERE t.spider IS NOT 'topic')
        """)
    elif op.get_bind().dialect.name == "postgresql":
        op.execute("""
            CREATE FUNCTION webclassify_owe_repair() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS
            $$ BEGIN INSERT INTO owed_repairs VALUES (TG_TABLE_NAME) ON CONFLICT DO NOTHING; RETURN NULL; END $$
        """)
        op.execute("""
            CREATE TRIGGER documents_deleted AFTER DELETE OR TRUNCATE ON documents
            EXECUTE FUNCTION webclassify_owe_repair()
        """)
