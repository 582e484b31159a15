"""A site's link graph, tree and families."""

import sqlalchemy as sa
from alembic import op

revision = "0008_sites"
down_revision = "0007_search"

BIG_ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "site_graph",
        sa.Column("id", BIG_ID, primary_key=True),
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), nullable=False),
        sa.Column("key", sa.BigInteger, nullable=False),
        sa.Column("url", sa.Text, nullable=False),
        sa.Column("title", sa.Text, nullable=False),
        sa.Column("is_seed", sa.Boolean, nullable=False),
        sa.Column("aliases", sa.LargeBinary, nullable=False),
        sa.Column("links", sa.LargeBinary, nullable=False),
        sa.Column("compressed", sa.LargeBinary, nullable=False),
        sa.UniqueConstraint("crawl_id", "key", name="uq_site_graph_key"),
    )
    op.create_table(
        "site_tree",
        sa.Column("page_id", BIG_ID, sa.ForeignKey("site_graph.id"), primary_key=True),
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), nullable=False),
        sa.Column("parent_id", BIG_ID),
        sa.Column("depth", sa.Integer, nullable=False),
        sa.Column("beneath", sa.Integer, nullable=False),
        sa.Column("family", sa.Integer, nullable=False),
        sa.Column("misfit", sa.Text),
    )
    op.create_index("ix_site_tree_parent", "site_tree", ["crawl_id", "parent_id"])
    op.create_table(
        "site_families",
        sa.Column("crawl_id", sa.Integer, sa.ForeignKey("crawls.id"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
        sa.Column("pages", sa.Integer, nullable=False),
        sa.Column("records", sa.Integer, nullable=False),
        sa.Column("fields", sa.JSON, nullable=False),
        sa.Column("example", sa.Text, nullable=False),
        sa.Column("run_id", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("template", sa.Text),
    )
    op.execute("""
        CREATE VIEW site_pages AS
        SELECT g.url, g.title, parent.url AS parent_url, t.depth, t.beneath, t.family, f.name AS template, t.misfit,
               crawls.name AS crawl
        FROM site_tree t
        JOIN site_graph g ON g.id = t.page_id
        JOIN site_families f ON f.crawl_id = t.crawl_id AND f.number = t.family
        JOIN crawls ON crawls.id = t.crawl_id
        LEFT JOIN site_graph parent ON parent.id = t.parent_id
    """)
