"""The facts of stored pages, and the numbers that link them."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

page_facts = sa.Table(  # every page that has been read for facts has a row, so that the others can be counted
    "page_facts",
    metadata,
    sa.Column("document_id", sa.ForeignKey("documents.id"), primary_key=True, autoincrement=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("doc_number", sa.Text),
    sa.Column("issuer", sa.Text),
    sa.Column("issued_on", sa.Date),
    sa.Column("project_number", sa.Text),
    sa.Column("purchaser", sa.Text),
    sa.Column("winner", sa.Text),
    sa.Column("budget", sa.Double),
    sa.Column("award", sa.Double),
    sa.Column("deadline", sa.Text),  # as stated: a day, or a day and a time
    sa.Column("due_at", UtcDateTime),
    sa.Column("passages", sa.JSON, nullable=False),
)

page_numbers = sa.Table(
    "page_numbers",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("document_id", sa.ForeignKey("documents.id"), nullable=False, index=True),
    sa.Column("role", sa.Text, nullable=False),
    sa.Column("key", sa.Text, nullable=False, index=True),
    sa.Column("stem", sa.Text, index=True),  # of a project number that ends as a second call's may: the rest of it
    sa.Column("passage", sa.Text, nullable=False),
    sa.Column("file", sa.Text),
)
