"""Crawls, their runs and workers, and the frontier."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, UtcDateTime, metadata

crawls = sa.Table(
    "crawls",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False, unique=True),
    sa.Column("spider", sa.Text, nullable=False),
    sa.Column("arguments", sa.JSON, nullable=False),
    sa.Column("state", sa.JSON, nullable=False),  # what the spider has learnt, such as the topic of the seeds
    sa.Column("created_at", UtcDateTime, nullable=False),
    sa.Column("title", sa.Text),  # what a person has called it
)

runs = sa.Table(
    "runs",
    metadata,
    sa.Column("id", sa.Integer, primary_key=True),
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), nullable=False, index=True),
    sa.Column("budget", sa.Integer),
    sa.Column("spent", sa.Integer, nullable=False),
    sa.Column("started_at", UtcDateTime, nullable=False),
    sa.Column("finished_at", UtcDateTime),
    sa.Column("verdict", sa.Text),
    sa.Column("problem", sa.Text),  # what is owed and why, unless the run was complete
)

workers = sa.Table(
    "workers",
    metadata,
    sa.Column("id", sa.Text, primary_key=True),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),
    sa.Column("machine", sa.Text, nullable=False),
    sa.Column("pid", sa.Integer, nullable=False),
    sa.Column("seen_at", UtcDateTime, nullable=False),
    sa.Column("seat", sa.Integer, nullable=False, server_default="0"),  # from 0; no two living workers share one
)

hosts = sa.Table(
    "hosts",
    metadata,
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), primary_key=True),
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("best", sa.Double),  # the top priority among its queued links; null when it has none
    sa.Column("ready_at", sa.Double, nullable=False),  # Unix time before which it gets no request
    sa.Column("is_down", sa.Boolean, nullable=False, server_default=sa.false()),  # then the next run need not wait
)
sa.Index("ix_hosts_best", hosts.c.crawl_id, hosts.c.best.desc(), hosts.c.ready_at)

frontier = sa.Table(
    "frontier",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),  # a hash, as PostgreSQL cannot index long URLs
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("host", sa.Text, nullable=False),
    sa.Column("priority", sa.Double, nullable=False),
    sa.Column("depth", sa.Integer, nullable=False),
    sa.Column("anchor", sa.Text, nullable=False),
    sa.Column("parent_url", sa.Text),
    sa.Column("context", sa.JSON(none_as_null=True)),
    sa.Column("state", sa.Text, nullable=False),  # queued, leased, done, failed, skipped, denied; a file, missing
    sa.Column("worker_id", sa.Text),
    sa.Column("run_id", sa.ForeignKey("runs.id")),
    sa.Column("outcome", sa.Text),  # done: what the page turned out to be; failed: why
    sa.Column("relevance", sa.Double),
    sa.Column("on_topic", sa.Boolean),
    sa.Column("settled_at", UtcDateTime),
    sa.Column("lease", sa.BigInteger),  # its token
    sa.Column("owed_since", UtcDateTime),  # when it first failed for a cause that may pass
    sa.Column("tries", sa.Integer, nullable=False, server_default="0"),  # runs since, in which its host answered others
    sa.Column("so_far", sa.JSON(none_as_null=True)),  # the files of a visit that was released
    sa.Column("due_at", UtcDateTime),  # done: from when it is to be fetched again
    sa.Column("is_brought_back", sa.Boolean),  # by changed options, so that it is no news if it is kept this time
    sa.UniqueConstraint("crawl_id", "key", name="uq_frontier_key"),
)
sa.Index(
    "ix_frontier_queue",
    frontier.c.crawl_id,
    frontier.c.state,
    frontier.c.host,
    frontier.c.priority.desc(),
    frontier.c.id,
)
_IS_EVER_DUE = frontier.c.due_at.is_not(None)
sa.Index("ix_frontier_due", *frontier.c["crawl_id", "due_at"], sqlite_where=_IS_EVER_DUE, postgresql_where=_IS_EVER_DUE)
sa.Index(
    "ix_frontier_settled",
    *frontier.c["run_id", "state", "outcome", "on_topic"],
    sqlite_where=frontier.c.run_id.is_not(None),
    postgresql_where=frontier.c.run_id.is_not(None),
)
