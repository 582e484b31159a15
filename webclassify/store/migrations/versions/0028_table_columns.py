"""The names that a user gave a family's columns, and the family that a template was kept from."""

import sqlalchemy as sa
from alembic import op

revision = "0028_table_columns"
down_revision = "0027_corpus_remarks"


def upgrade() -> None:
    op.add_column("site_families", sa.Column("choices", sa.JSON))
    op.add_column("named_templates", sa.Column("example_key", sa.BigInteger))
