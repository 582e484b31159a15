"""Watched columns, the notices that they list, and each notice's history."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

sources = sa.Table(
    "sources",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("template", sa.Text),
    sa.Column("render", sa.Boolean, nullable=False),
    sa.Column("headers", sa.JSON, nullable=False),
    sa.Column("cookies", sa.JSON, nullable=False),
    sa.Column("proxy", sa.Text),
    sa.Column("status", sa.Text),
    sa.Column("problem", sa.Text),
    sa.Column("checked_at", UtcDateTime),
    sa.Column("last_success_at", UtcDateTime),
    sa.Column("last_new_at", UtcDateTime),
    sa.Column("layout", sa.Text),  # where the list was last found
    sa.Column("first_run_id", sa.ForeignKey("runs.id")),
    sa.Column("read_to_end", sa.Boolean, nullable=False, server_default=sa.false()),  # by any run so far
    sa.Column("open_walk", sa.Integer),  # the run that began to read the list, if it has not come to a stop
    sa.Column("watched_since", UtcDateTime),
    sa.Column("walked_at", UtcDateTime),  # when all that was wanted of the list was last read
    sa.Column("walked_back_to", sa.Text, nullable=False, server_default=""),  # the ``since`` of that walk
    sa.Column("dead_page", sa.Integer),  # the page of the list that was last found missing or empty
    sa.Column("paused", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("missing", sa.JSON(none_as_null=True)),  # notices and files that could not be fetched
)

# What is tracked: a detail page, a file that a row links to, or a row with a key and no page.
notices = sa.Table(
    "notices",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("key", sa.BigInteger, nullable=False, unique=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("document_id", sa.ForeignKey("documents.id"), index=True),
    sa.Column("validators", sa.JSON, nullable=False),  # by URL, for conditional requests
    sa.Column("flipped_at", UtcDateTime),  # when it last went back to an earlier state
)

# A source's rows, by the link as it was listed. One that has no notice yet is still to be read.
listings = sa.Table(
    "listings",
    metadata,
    sa.Column("source_id", sa.ForeignKey("sources.id", ondelete="CASCADE"), primary_key=True),
    sa.Column("key", sa.BigInteger, primary_key=True, index=True),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("published_at", sa.Text),
    sa.Column("notice_id", sa.ForeignKey("notices.id"), index=True),
    sa.Column("first_run", sa.Boolean, nullable=False),
    sa.Column("first_seen_at", UtcDateTime, nullable=False),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),  # the last that saw it listed
    sa.Column("page", sa.Integer),  # of the list; null once it has left
    sa.Column("read_at", UtcDateTime),  # null: to be read at once
    sa.Column("media", sa.Text, nullable=False, server_default=""),  # the kinds of file that were asked for then
    sa.Column("is_deleted", sa.Boolean, nullable=False, server_default=sa.false()),  # by the user: it is not read again
)

versions = sa.Table(
    "notice_versions",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("notice_id", sa.ForeignKey("notices.id"), nullable=False, index=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("seen_at", UtcDateTime, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("published_at", sa.Text),
    sa.Column("files", sa.JSON, nullable=False),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("text", sa.Text, nullable=False),
)

changes = sa.Table(
    "notice_changes",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False, index=True),
    sa.Column("source_id", sa.ForeignKey("sources.id", ondelete="SET NULL"), index=True),
    sa.Column("notice_id", sa.ForeignKey("notices.id"), nullable=False, index=True),
    sa.Column("version_id", sa.ForeignKey("notice_versions.id"), nullable=False),
    sa.Column("kind", sa.Text, nullable=False),
    sa.Column("changed_at", UtcDateTime, nullable=False),
    sa.Column("first_run", sa.Boolean, nullable=False),
    sa.Column("unsteady", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("published_at", sa.String(40), nullable=False, server_default=""),  # its version's, to sort by
)
# A run finds the newest notice first, so the order of ids alone would put that last.
LATEST_FIRST = (changes.c.first_run, changes.c.run_id.desc(), changes.c.published_at.desc(), changes.c.id)
sa.Index("ix_notice_changes_latest", *LATEST_FIRST)
