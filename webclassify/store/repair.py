"""Finish a DELETE that was made by hand.

SQLite's own shell, and most other tools, do not enforce foreign keys. What they leave behind would be taken for part of
the next row that gets the same id. Triggers note in ``owed_repairs`` which tables have lost rows.
"""

import sqlalchemy as sa

from webclassify.store.crawls import deleted_name
from webclassify.store.dialects import dialect_of
from webclassify.store.removal import HOLDERS_OF_RUNS, Removal, references, removing
from webclassify.store.tables.base import metadata, now
from webclassify.store.tables.crawling import crawls, runs


def repair(connection: sa.Connection) -> None:
    dialect = dialect_of(connection)
    if not (names := dialect.tables_that_lost_rows(connection)):
        return
    with removing(connection) as removal:
        if dialect.enforces_foreign_keys:
            return
        if not names.isdisjoint([crawls.name, runs.name]):
            _repair_crawls(connection, removal)
        for table in (table for table in metadata.sorted_tables if table.name in names):
            for key in references(table):
                removal.cut(key, _dangles(key.parent, key.column))


def _repair_crawls(connection: sa.Connection, removal: Removal) -> None:
    """Put back the rows that others need, and delete them properly."""
    gone = set(connection.scalars(sa.select(runs.c.crawl_id).where(_dangles(runs.c.crawl_id, crawls.c.id))))
    needed = sa.union(*(sa.select(holder).where(_dangles(holder, runs.c.id)) for holder in HOLDERS_OF_RUNS))
    lost_runs = connection.scalars(needed).all()
    for crawl_id in gone:
        _add_crawl(connection, crawl_id)
    if lost_runs:
        named = [crawls.c.id, *(key.parent for key in references(crawls))]
        home = 1 + max(connection.scalar(sa.select(sa.func.max(column))) or 0 for column in named)
        _add_crawl(connection, home)
        run = {"crawl_id": home, "spent": 0, "started_at": now(), "finished_at": now()}
        connection.execute(runs.insert(), [run | {"id": run_id} for run_id in lost_runs])
        gone.add(home)
    for crawl_id in gone:
        removal.delete_crawl(crawl_id)


def _add_crawl(connection: sa.Connection, crawl_id: int) -> None:
    crawl = {"name": deleted_name(crawl_id), "spider": "collect", "arguments": {}, "state": {}, "created_at": now()}
    connection.execute(crawls.insert().values(id=crawl_id, **crawl))


def _dangles(column: sa.Column[int], target: sa.Column[int]) -> sa.ColumnElement[bool]:
    return column.is_not(None) & column.not_in(sa.select(target).correlate(None))
