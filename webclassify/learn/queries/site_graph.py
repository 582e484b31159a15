"""The pages of a site as they were fetched, with their links."""

import zlib
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import sqlalchemy as sa

from webclassify.learn.structure.site_map import LinkedPage
from webclassify.page.urls import url_key
from webclassify.store.database import upsert
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.sites import site_graph, site_tree

_KEY = np.dtype("<i8")
_BODY = sa.select(site_graph.c.compressed).where(site_graph.c.id == sa.bindparam("page"))


class Site(NamedTuple):
    crawl_id: int
    crawl: str
    pages: int
    run_id: int  # the latest


def save_page(connection: sa.Connection, crawl_id: int, page: LinkedPage, body: bytes) -> None:
    """A page that is read again replaces itself. Once a seed, it stays one."""
    values = {
        "url": page.url,
        "title": page.title,
        "aliases": page.aliases.astype(_KEY).tobytes(),
        "links": page.links.astype(_KEY).tobytes(),
        "compressed": zlib.compress(body, 3),
    }
    insert = upsert(connection, site_graph)
    newer = {name: insert.excluded[name] for name in values}
    connection.execute(
        insert.on_conflict_do_update(
            index_elements=["crawl_id", "key"],
            set_=newer | {"is_seed": site_graph.c.is_seed | insert.excluded.is_seed},
        ),
        values | {"crawl_id": crawl_id, "key": url_key(page.url), "is_seed": page.is_seed},
    )


def load_pages(connection: sa.Connection, crawl_id: int, limit: int) -> dict[int, LinkedPage]:
    """The first ``limit`` pages, by id, in the order in which they came."""
    columns = (site_graph.c[name] for name in ("id", *LinkedPage._fields))
    query = sa.select(*columns).where(site_graph.c.crawl_id == crawl_id).order_by(site_graph.c.id).limit(limit)
    return {
        page_id: LinkedPage(url, title, is_seed, np.frombuffer(aliases, _KEY), np.frombuffer(links, _KEY))
        for page_id, url, title, is_seed, aliases, links in connection.execute(query)
    }


def load_body(connection: sa.Connection, page_id: int) -> bytes:
    return zlib.decompress(connection.execute(_BODY, {"page": page_id}).scalar_one())


def keep_only(connection: sa.Connection, crawl_id: int, urls: Iterable[str]) -> None:
    kept = set(map(url_key, urls))
    stored = connection.execute(sa.select(site_graph.c.id, site_graph.c.key).where(site_graph.c.crawl_id == crawl_id))
    if gone := [{"page": page_id} for page_id, key in stored if key not in kept]:
        connection.execute(site_tree.delete().where(site_tree.c.page_id == sa.bindparam("page")), gone)
        connection.execute(site_graph.delete().where(site_graph.c.id == sa.bindparam("page")), gone)


def list_sites(connection: sa.Connection) -> list[Site]:
    """The crawls that hold a site's pages, the one that ran last first."""
    pages = sa.select(sa.func.count()).where(site_graph.c.crawl_id == crawls.c.id).scalar_subquery()
    last_run = sa.select(sa.func.max(runs.c.id)).where(runs.c.crawl_id == crawls.c.id).scalar_subquery()
    query = sa.select(crawls.c.id, crawls.c.name, pages, last_run).order_by(last_run.desc())
    return [site for site in map(Site._make, connection.execute(query)) if site.pages]
