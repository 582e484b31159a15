"""Find the withdrawn pages without reading every page."""

import sqlalchemy as sa
from alembic import op

revision = "0030_withdrawn_pages"
down_revision = "0029_marks"


def upgrade() -> None:
    is_set = sa.text("removed_at IS NOT NULL")
    op.create_index("ix_documents_withdrawn", "documents", ["removed_at"], sqlite_where=is_set, postgresql_where=is_set)
