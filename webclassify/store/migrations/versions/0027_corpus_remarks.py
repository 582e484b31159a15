"""What was left out of an uploaded corpus."""

import sqlalchemy as sa
from alembic import op

revision = "0027_corpus_remarks"
down_revision = "0026_crawl_titles"


def upgrade() -> None:
    op.add_column("corpora", sa.Column("remarks", sa.JSON))
