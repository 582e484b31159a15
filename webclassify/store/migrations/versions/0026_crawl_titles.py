"""What people call their crawls."""

import sqlalchemy as sa
from alembic import op

revision = "0026_crawl_titles"
down_revision = "0025_column_checks"


def upgrade() -> None:
    op.add_column("crawls", sa.Column("title", sa.Text))
