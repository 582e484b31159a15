"""The articles that topic crawls have judged, people's marks on them, and what the marks teach."""

from enum import IntEnum

import sqlalchemy as sa

from webclassify.store.tables.base import UtcDateTime, metadata


class Standing(IntEnum):
    KEPT = 1
    DISCARDED = 2
    SET_ASIDE = 3  # by marks: it has left the crawl's results, and is still stored
    RETURNING = 4  # by marks: it was discarded, and is queued again


judged_pages = sa.Table(
    "judged_pages",
    metadata,
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), primary_key=True),
    sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),  # as in ``documents``
    sa.Column("link", sa.BigInteger, nullable=False),  # its key in the frontier
    sa.Column("document_id", sa.ForeignKey("documents.id", ondelete="CASCADE")),  # once this crawl has stored it
    sa.Column("standing", sa.Integer, nullable=False),
    sa.Column("odds", sa.Double, nullable=False),  # the log-odds of the topic, as if there were no marks
    sa.Column("ruling", sa.Boolean),  # whether ``keep=all`` or a subject keeps it, whatever the odds
    sa.Column("mark", sa.Boolean),
    sa.Column("marked_at", UtcDateTime),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("excerpt", sa.Text, nullable=False),
    sa.Column("terms", sa.JSON, nullable=False),
)
sa.Index("ix_judged_pages_odds", *judged_pages.c["crawl_id", "standing", "odds"])
sa.Index("ix_judged_pages_mark", *judged_pages.c["crawl_id", "mark"])
# Unlike IS NOT NULL, every database looks this up in the index. Its negation matches no row.
IS_MARKED = judged_pages.c.mark.in_([True, False])

lessons = sa.Table(
    "lessons",
    metadata,
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), primary_key=True, autoincrement=False),
    sa.Column("revision", sa.Integer, nullable=False),  # one more with each change of the marks
    sa.Column("applied", sa.Integer, nullable=False),  # the revision by which every page has been judged again
    sa.Column("lesson", sa.JSON, nullable=False),
)
