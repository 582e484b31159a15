"""How stored pages came to be: their crawls, runs and settings."""

from collections.abc import Collection, Mapping
from typing import Any

import sqlalchemy as sa

from webclassify import __version__
from webclassify.store.database import upsert
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.results import run_settings


def save_settings(connection: sa.Connection, run_id: int, settings: Mapping[str, Any]) -> None:
    """A run keeps the settings of the process that started or resumed it last."""
    values = {"version": __version__, "settings": dict(settings)}
    insert = upsert(connection, run_settings).values(run_id=run_id, **values)
    connection.execute(insert.on_conflict_do_update(index_elements=["run_id"], set_=values))


def describe_crawls(connection: sa.Connection, run_ids: Collection[int | None]) -> list[dict[str, Any]]:
    """The crawls that have one of these runs, each with its seeds and arguments, and with those runs."""
    query = sa.select(runs, run_settings.c.version, run_settings.c.settings).outerjoin(run_settings).order_by(runs.c.id)
    by_crawl: dict[int, list[dict[str, Any]]] = {}
    for run in connection.execute(query):
        if run.id in run_ids:
            times = {"started_at": run.started_at, "finished_at": run.finished_at}
            made_with = {"webclassify": run.version, "settings": run.settings}
            by_crawl.setdefault(run.crawl_id, []).append({"id": run.id, **times, "requests": run.spent, **made_with})
    return [
        {
            "name": crawl.name,
            "spider": crawl.spider,
            "seeds": crawl.arguments.get("seeds", "").split(),
            "arguments": {name: value for name, value in crawl.arguments.items() if name != "seeds"},
            "runs": by_crawl[crawl.id],
        }
        for crawl in connection.execute(sa.select(*crawls.c["id", "name", "spider", "arguments"]).order_by(crawls.c.id))
        if crawl.id in by_crawl
    ]
