"""The pages of a site as fetched, and what was learned from them."""

import sqlalchemy as sa

from webclassify.store.tables.base import BigId, metadata

site_graph = sa.Table(
    "site_graph",
    metadata,
    sa.Column("id", BigId, primary_key=True),
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), nullable=False),
    sa.Column("key", sa.BigInteger, nullable=False),
    sa.Column("url", sa.Text, nullable=False),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("is_seed", sa.Boolean, nullable=False),
    # Keys, as little-endian 64-bit integers. A row for each link would be most of the database.
    sa.Column("aliases", sa.LargeBinary, nullable=False),
    sa.Column("links", sa.LargeBinary, nullable=False),
    sa.Column("compressed", sa.LargeBinary, nullable=False),  # last, so that SQLite reads the rest without it
    sa.UniqueConstraint("crawl_id", "key", name="uq_site_graph_key"),
)

site_tree = sa.Table(
    "site_tree",
    metadata,
    sa.Column("page_id", sa.ForeignKey("site_graph.id"), primary_key=True),
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), nullable=False),
    sa.Column("parent_id", BigId),
    sa.Column("depth", sa.Integer, nullable=False),
    sa.Column("beneath", sa.Integer, nullable=False),
    sa.Column("family", sa.Integer, nullable=False),
    sa.Column("misfit", sa.Text),  # why its family's template does not fit it
)
sa.Index("ix_site_tree_parent", site_tree.c.crawl_id, site_tree.c.parent_id)

site_families = sa.Table(
    "site_families",
    metadata,
    sa.Column("crawl_id", sa.ForeignKey("crawls.id"), primary_key=True),
    sa.Column("number", sa.Integer, primary_key=True),
    sa.Column("name", sa.Text, nullable=False),
    sa.Column("pages", sa.Integer, nullable=False),
    sa.Column("records", sa.Integer, nullable=False),
    sa.Column("fields", sa.JSON, nullable=False),
    sa.Column("example", sa.Text, nullable=False),
    sa.Column("run_id", sa.ForeignKey("runs.id"), nullable=False),  # of its records
    sa.Column("template", sa.Text),
    sa.Column("choices", sa.JSON),  # the columns that were renamed or hidden: field, name and whether it is shown
)
