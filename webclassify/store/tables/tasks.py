"""Tasks, the crawls that run in the background, and the digests of what they found."""

import sqlalchemy as sa

from webclassify.store.tables import crawling, watching
from webclassify.store.tables.base import UtcDateTime, metadata

tasks = sa.Table(
    "tasks",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("spider", sa.Text, nullable=False),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("node", sa.Text),
    sa.Column("reread_days", sa.Integer, nullable=False),
    sa.Column("quick", sa.Boolean, nullable=False),
    sa.Column("schedule", sa.JSON, nullable=False),
    sa.Column("paused", sa.Boolean, nullable=False),
    sa.Column("next_run_at", UtcDateTime),
    sqlite_autoincrement=True,  # the id names the task's crawl, so it is never given out twice
)

task_sources = sa.Table(
    "task_sources",
    metadata,
    sa.Column("task_id", sa.ForeignKey(tasks.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("source_id", sa.ForeignKey(watching.sources.c.id, ondelete="CASCADE"), primary_key=True),
)

jobs = sa.Table(
    "jobs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("task_id", sa.ForeignKey(tasks.c.id, ondelete="CASCADE"), index=True),
    sa.Column("crawl_id", sa.ForeignKey(crawling.crawls.c.id), nullable=False, index=True),
    sa.Column("run_id", sa.ForeignKey(crawling.runs.c.id)),
    sa.Column("settings", sa.JSON, nullable=False),
    sa.Column("node", sa.Text),
    sa.Column("handle", sa.JSON, nullable=False),  # by which the process, or the node's job, is found again
    sa.Column("state", sa.Text, nullable=False, index=True),
    sa.Column("problem", sa.Text),
    sa.Column("started_at", UtcDateTime, nullable=False),
    sa.Column("signalled_at", UtcDateTime),
    sa.Column("finished_at", UtcDateTime),
    sa.Column("log", sa.Text),
    sqlite_autoincrement=True,
)

source_checks = sa.Table(
    "source_checks",
    metadata,
    sa.Column("source_id", sa.ForeignKey(watching.sources.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("job_id", sa.ForeignKey(jobs.c.id, ondelete="CASCADE"), primary_key=True, index=True),
    sa.Column("state", sa.Text),  # what the job came to for this source; null: as for the whole job
    sa.Column("problem", sa.Text),
)

digests = sa.Table(
    "digests",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("format", sa.Text, nullable=False),
    sa.Column("target", sa.Text, nullable=False),
    sa.Column("secret", sa.Text),
    sa.Column("keywords", sa.JSON, nullable=False),
    sa.Column("labels", sa.JSON, nullable=False),
    sa.Column("kinds", sa.JSON, nullable=False),
    sa.Column("schedule", sa.JSON(none_as_null=True)),  # null: after each run
    sa.Column("position", sa.BigInteger, nullable=False),  # the last change dealt with
    sa.Column("reported", sa.JSON, nullable=False),  # the troubles that it has told of, and when
    sa.Column("due_at", UtcDateTime),
    sa.Column("busy_until", UtcDateTime),  # a sender's lease
    sa.Column("delivered_at", UtcDateTime),
    sa.Column("failures", sa.Integer, nullable=False),  # in a row
    sa.Column("problem", sa.Text),
    sa.Column("public_only", sa.Boolean, nullable=False, server_default=sa.false()),
    sa.Column("source_ids", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("set_aside", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("task_ids", sa.JSON, nullable=False, server_default="[]"),
    sa.Column("page_positions", sa.JSON, nullable=False, server_default="{}"),  # rows of run_pages
    sa.Column("subject_id", sa.Integer),
    sa.Column("language", sa.Text, nullable=False, server_default="zh"),
    sa.Column("timezone", sa.Text),
    sa.Column("even_if_empty", sa.Boolean, nullable=False, server_default=sa.false()),
)

digest_marks = sa.Table(  # what each digest has lately told: changes, pages and reminders
    "digest_marks",
    metadata,
    sa.Column("digest_id", sa.ForeignKey(digests.c.id, ondelete="CASCADE"), primary_key=True),
    sa.Column("mark", sa.Text, primary_key=True),
    sa.Column("told_at", UtcDateTime, nullable=False),
)

robot_turns = sa.Table(
    "robot_turns",
    metadata,
    sa.Column("key", sa.BigInteger, primary_key=True, autoincrement=False),  # a hash of its URL
    sa.Column("ready_at", UtcDateTime, nullable=False),
)

heartbeats = sa.Table(
    "heartbeats",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("beat_at", UtcDateTime, nullable=False),
)
