"""What was learned of a site: each page's place in the tree, and the families."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.learn.columns import Column
from webclassify.learn.family import Family
from webclassify.store.crawls import own_runs
from webclassify.store.records import Record, save_records
from webclassify.store.tables.crawling import crawls
from webclassify.store.tables.records import extracted
from webclassify.store.tables.sites import site_families, site_graph, site_tree
from webclassify.templates import Template, from_text, to_text

_ROWS_AT_ONCE = 200


class Place(NamedTuple):
    page_id: int
    parent_id: int | None
    depth: int
    beneath: int
    family: int
    misfit: str | None


def replace_findings(
    connection: sa.Connection,
    crawl_id: int,
    places: Iterable[Place],
    families: Sequence[Family],
    templates: Mapping[int, Template],
    records: Iterable[Record],
) -> None:
    """All that was learned before goes, its records too: a page's family may have changed."""
    connection.execute(extracted.delete().where(extracted.c.run_id.in_(own_runs(crawl_id))))
    for table in (site_tree, site_families):
        connection.execute(table.delete().where(table.c.crawl_id == crawl_id))
    connection.execute(site_tree.insert().values(crawl_id=crawl_id), [place._asdict() for place in places])
    texts = {number: to_text(template) for number, template in templates.items()}
    rows = [family._asdict() | {"template": texts.get(family.number)} for family in families]
    connection.execute(site_families.insert().values(crawl_id=crawl_id), rows)
    remaining = iter(records)
    while batch := list(islice(remaining, _ROWS_AT_ONCE)):
        save_records(connection, batch)


def load_families(connection: sa.Connection, crawl_id: int) -> list[Family]:
    columns = (site_families.c[name] for name in Family._fields)
    query = sa.select(*columns).where(site_families.c.crawl_id == crawl_id).order_by(site_families.c.number)
    families = map(Family._make, connection.execute(query))
    return [family._replace(choices=list(map(Column._make, family.choices or ()))) for family in families]


def save_choices(connection: sa.Connection, crawl_id: int, number: int, choices: Sequence[Column]) -> None:
    family = (site_families.c.crawl_id == crawl_id) & (site_families.c.number == number)
    connection.execute(site_families.update().where(family).values(choices=choices))


def find_page_family(connection: sa.Connection, key: int | None) -> tuple[str | None, int | None]:
    """The crawl and the family of the page with this key, in the newest crawl that has learned it."""
    query = (
        sa.select(crawls.c.name, site_tree.c.family)
        .join_from(site_graph, crawls, site_graph.c.crawl_id == crawls.c.id)
        .join(site_tree, site_tree.c.page_id == site_graph.c.id)
        .where(site_graph.c.crawl_id.in_(sa.select(site_families.c.crawl_id)), site_graph.c.key == key)
        .order_by(crawls.c.id.desc())
    )
    row = connection.execute(query).first()
    return (row.name, row.family) if row else (None, None)


def load_family_template(connection: sa.Connection, crawl_id: int, number: int) -> Template:
    family = (site_families.c.crawl_id == crawl_id) & (site_families.c.number == number)
    return from_text(connection.execute(sa.select(site_families.c.template).where(family)).scalar_one())


def find_template(connection: sa.Connection, family: Family) -> Template | None:
    """None if it has none, or has been learned again meanwhile."""
    this = (site_families.c.run_id == family.run_id) & (site_families.c.number == family.number)
    text = connection.scalar(sa.select(site_families.c.template).where(this))
    return from_text(text) if text else None


def load_node(connection: sa.Connection, crawl_id: int, page_id: int) -> dict[str, Any] | None:
    query = (
        sa.select(*site_graph.c["id", "url", "title"], *site_tree.c["beneath", "family", "parent_id", "depth"])
        .join_from(site_tree, site_graph, site_tree.c.page_id == site_graph.c.id)
        .where(site_tree.c.crawl_id == crawl_id, site_tree.c.page_id == page_id)
    )
    row = connection.execute(query).mappings().first()
    return dict(row) if row else None


def count_children(connection: sa.Connection, crawl_id: int, parent_id: int | None) -> int:
    query = sa.select(sa.func.count()).where(site_tree.c.crawl_id == crawl_id, site_tree.c.parent_id == parent_id)
    return connection.execute(query).scalar_one()


def load_children(
    connection: sa.Connection, crawl_id: int, parent_id: int | None, limit: int, offset: int
) -> list[dict[str, Any]]:
    """The largest branches first. The roots are the children of None."""
    largest = (
        site_tree.select()
        .where(site_tree.c.crawl_id == crawl_id, site_tree.c.parent_id == parent_id)
        .order_by(site_tree.c.beneath.desc(), site_tree.c.page_id)
        .limit(limit)
        .offset(offset)
        .subquery()
    )
    query = (
        sa.select(site_graph.c.id, site_graph.c.url, site_graph.c.title, largest.c.beneath, largest.c.family)
        .join(largest, largest.c.page_id == site_graph.c.id)
        .order_by(largest.c.beneath.desc(), site_graph.c.id)
    )
    return [dict(row) for row in connection.execute(query).mappings()]
