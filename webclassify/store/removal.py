"""Delete rows together with all that rests on them, as the declared foreign keys say."""

import importlib
import pkgutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import sqlalchemy as sa

from webclassify.store import duplicates, tables
from webclassify.store.crawls import deleted_name, own_runs
from webclassify.store.dialects import dialect_of
from webclassify.store.search_index import drop_deleted
from webclassify.store.selection import among
from webclassify.store.tables.base import metadata, now
from webclassify.store.tables.crawling import crawls, frontier, hosts, runs
from webclassify.store.tables.documents import crawl_pages, documents, owed_repairs, run_pages
from webclassify.store.tables.marks import Standing, judged_pages
from webclassify.store.tables.watching import changes, listings, notices, sources, versions

for _module in pkgutil.iter_modules(tables.__path__):
    importlib.import_module(f"{tables.__name__}.{_module.name}")

Condition = sa.ColumnElement[bool]

# What is watched outlives the crawl that read it, and keeps the runs that it names, or it would be news again.
HOLDERS_OF_RUNS = (listings.c.run_id, versions.c.run_id, changes.c.run_id, sources.c.first_run_id, documents.c.run_id)
_AT_ONCE = 5000


@contextmanager
def removing(connection: sa.Connection) -> Iterator["Removal"]:
    """Within a transaction. At the end, the indexes of duplicates and of words are put right."""
    removal = Removal(connection)
    yield removal
    removal.finish()


def delete_bare_crawl(connection: sa.Connection, crawl_id: int) -> None:
    """One that has stored nothing leaves no index to put right, and can go while others run."""
    owed = connection.scalars(sa.select(owed_repairs.c.name)).all()
    Removal(connection, builds_indexes=False).delete(crawls, crawls.c.id == crawl_id)
    connection.execute(owed_repairs.delete().where(owed_repairs.c.name.not_in(owed)))


def references(table: sa.Table) -> list[sa.ForeignKey]:
    return [key for other in metadata.sorted_tables for key in other.foreign_keys if key.column.table is table]


def in_chunks(column: sa.ColumnElement[int], ids: Sequence[int]) -> Iterator[Condition]:
    return (among(column, ids[start : start + _AT_ONCE]) for start in range(0, len(ids), _AT_ONCE))


class Removal:
    def __init__(self, connection: sa.Connection, *, builds_indexes: bool = True) -> None:
        self._connection, self._builds_indexes = connection, builds_indexes
        self._copies: set[int] = set()  # whose original has gone
        self._indexes: set[str] = set()

    def delete(self, table: sa.Table, which: Condition) -> None:
        """``which`` must not depend on the rows that refer to the table, since those go first."""
        if self._connection.scalar(sa.select(1).select_from(table).where(which).limit(1)):
            for key in references(table):
                self._index(key.parent)
                self.cut(key, key.parent.in_(sa.select(key.column).where(which).correlate(None)))
            self._connection.execute(table.delete().where(which))

    def cut(self, key: sa.ForeignKey, which: Condition) -> None:
        """Deal with these rows, whose reference is to something that goes or is gone."""
        column, table = key.parent, key.parent.table
        if column is judged_pages.c.document_id:
            return self.forget_judged(which)
        if not column.nullable or key.ondelete == "CASCADE" or column is notices.c.document_id:
            return self.delete(table, which)
        if column is documents.c.duplicate_of_id:
            copies = self._connection.scalars(sa.select(documents.c.id).where(which)).all()
            self._copies.update(copies)
            which = among(documents.c.id, copies)  # MySQL cannot update a table by a query of itself
        # A notice that is still listed is read again, and is no news then.
        as_archive = {"first_run": True, "read_at": None} if column is listings.c.notice_id else {}
        self._connection.execute(table.update().where(which).values({column.name: None, **as_archive}))
        return None

    def forget_judged(self, which: Condition) -> None:
        """A mark is a person's work, and its crawl's lesson is made of it. So it stays, without its page's text."""
        standing = judged_pages.c.standing
        unstored = sa.case((standing == Standing.SET_ASIDE.value, Standing.DISCARDED.value), else_=standing)
        self._connection.execute(judged_pages.delete().where(which, judged_pages.c.mark.is_(None)))
        self._connection.execute(
            judged_pages.update().where(which).values(document_id=None, excerpt="", standing=unstored)
        )

    def delete_crawl(self, crawl_id: int) -> None:
        """All but its pages. If what is watched names some of its runs, they stay, under another name."""
        own = own_runs(crawl_id)
        self._connection.execute(crawl_pages.delete().where(crawl_pages.c.crawl_id == crawl_id))
        self._hand_over_pages(own)
        for key in references(crawls):
            if key.parent.table is not runs:
                self.delete(key.parent.table, key.parent == crawl_id)
        for key in references(runs):
            if not any(key.parent is holder for holder in HOLDERS_OF_RUNS):
                self.cut(key, key.parent.in_(own))
        is_free = [
            runs.c.id.not_in(sa.select(holder).where(holder.is_not(None)).distinct()) for holder in HOLDERS_OF_RUNS
        ]
        for which in in_chunks(runs.c.id, self._connection.scalars(own.where(*is_free)).all()):
            self.delete(runs, which)
        this = crawls.c.id == crawl_id
        if self._connection.scalar(own.limit(1)):
            self._connection.execute(
                crawls.update().where(this).values(name=deleted_name(crawl_id), title=None, arguments={}, state={})
            )
            self._connection.execute(
                runs.update().where(runs.c.crawl_id == crawl_id, runs.c.finished_at.is_(None)).values(finished_at=now())
            )
        else:
            self.delete(crawls, this)

    def finish(self) -> None:
        connection = self._connection
        has_version = sa.exists().where(versions.c.notice_id == notices.c.id)
        self.delete(notices, ~has_version)
        has_earlier = sa.exists().where(
            versions.c.notice_id == changes.c.notice_id, versions.c.id < changes.c.version_id
        )
        self.delete(changes, (changes.c.kind == "changed") & ~has_earlier)  # there is nothing left to compare
        is_queued = (frontier.c.crawl_id == hosts.c.crawl_id) & (frontier.c.state == "queued")
        best = sa.select(sa.func.max(frontier.c.priority)).where(is_queued, frontier.c.host == hosts.c.name)
        connection.execute(hosts.update().where(hosts.c.best.is_not(None)).values(best=best.scalar_subquery()))
        for document_id in sorted(self._copies):
            duplicates.place_anew(connection, document_id)
        drop_deleted(connection)
        for name in self._indexes:
            connection.execute(sa.text(f"DROP INDEX {name}"))
        connection.execute(owed_repairs.delete())

    def _hand_over_pages(self, leaving: sa.Select[int]) -> None:
        """A page that another crawl has too counts as stored by that one. A notice stays ``collect``'s."""
        stored = sa.select(sa.func.max(run_pages.c.run_id)).where(
            run_pages.c.document_id == documents.c.id, run_pages.c.run_id.not_in(leaving)
        )
        kept = sa.select(sa.func.max(runs.c.id)).join(crawl_pages, crawl_pages.c.crawl_id == runs.c.crawl_id)
        kept = kept.where(crawl_pages.c.document_id == documents.c.id)
        is_notice = sa.exists().where(notices.c.document_id == documents.c.id)
        heir = sa.func.coalesce(stored.scalar_subquery(), kept.scalar_subquery())
        self._index(crawl_pages.c.document_id)
        pages = documents.update().where(documents.c.run_id.in_(leaving), ~is_notice)
        self._connection.execute(pages.values(run_id=heir))

    def _index(self, column: sa.Column[int]) -> None:
        """For the time being. Without one, the database would read the whole table for each row that it refers to."""
        if dialect_of(self._connection).indexes_foreign_keys:
            return
        table, name = column.table, f"removing_{column.table.name}_{column.name}"
        unique = [one for one in table.constraints if isinstance(one, sa.UniqueConstraint)]
        orders: list[Any] = [table.primary_key, *table.indexes, *unique]
        if (
            self._builds_indexes
            and name not in self._indexes
            and not any(order.columns[0] is column for order in orders)
        ):
            self._connection.execute(sa.text(f"CREATE INDEX {name} ON {table.name} ({column.name})"))
            self._indexes.add(name)
