"""Choose stored pages by label, site, crawl and date, and read them.

Every condition is written as an expression, so that SQLite scans ``ix_documents_listing``, which has all of their
columns. Given a bare column it would take that column's index, and then visit each page's row.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np
import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.store.crawls import crawl_id_of, own_runs
from webclassify.store.dialects import dialect_of
from webclassify.store.facts import FactFilters
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.base import UtcDateTime
from webclassify.store.tables.crawling import runs
from webclassify.store.tables.documents import crawl_pages, documents, page_traits
from webclassify.text.symbols import Positions

LABEL = sa.func.coalesce(documents.c.corrected_label, documents.c.label)
GROUP = sa.func.coalesce(documents.c.duplicate_of_id, documents.c.id)  # the same for a page and its duplicates
PAGE_COLUMNS = (
    *("url", "title", "label", "score", "relevance", "published_at", "site", "source", "author", "keywords"),
    *("summary", "text", "duplicate_of", "fetched_at", "removed_at", "crawl", "run_id", "model_name"),
    *("model_fingerprint", "anchor", "parent_url", "media", "id", "language", "first_seen_at", "text_hash"),
)
_TYPES: dict[str, Any] = {"media": sa.JSON} | dict.fromkeys(("fetched_at", "removed_at", "first_seen_at"), UtcDateTime)
_PAGES = sa.table("pages", *(sa.column(name, _TYPES.get(name)) for name in PAGE_COLUMNS))
_NEWEST_FIRST = (documents.c.published_at.desc().nulls_last(), documents.c.id.desc())
_ROWS_AT_ONCE = 200


@dataclass(frozen=True, eq=False)
class OnSubject:
    """A subject's name and wanted words, and its pages, which only the search index can tell."""

    name: str
    words: list[str]
    ids: Positions


@dataclass(frozen=True, kw_only=True)
class Filters:
    """Pages that meet every condition given.

    ``label`` "" means pages with none. ``site`` takes in its subdomains. ``since`` and ``until`` are ISO days of
    publication, and both count; either leaves undated pages out. ``originals`` leaves one page of each group of
    duplicates: the first stored of those that meet the other conditions.
    """

    label: str | None = None
    site: str | None = None
    crawl: str | None = None
    since: str | None = None
    until: str | None = None
    originals: bool = False
    min_score: float | None = None
    language: str | None = None
    min_length: int | None = None
    since_run: int | None = None
    facts: FactFilters | None = None
    subject: OnSubject | None = None

    def conditions(self, connection: sa.Connection) -> list[sa.ColumnElement[bool]]:
        found = self._conditions_on(connection, documents)
        if not self.originals:
            return found
        is_original = sa.func.coalesce(documents.c.duplicate_of_id, 0) == 0
        if not found:
            return [is_original]
        copy, original = documents.alias(), documents.alias()
        is_chosen = sa.exists().where(
            original.c.id == copy.c.duplicate_of_id, *self._conditions_on(connection, original)
        )
        stand_ins = (
            sa.select(sa.func.min(copy.c.id))
            .where(copy.c.duplicate_of_id + 0 > 0, *self._conditions_on(connection, copy), ~is_chosen)
            .group_by(copy.c.duplicate_of_id + sa.literal_column("0"))
        )
        return [*found, is_original | (documents.c.id + 0).in_(stand_ins)]

    def _conditions_on(self, connection: sa.Connection, pages: sa.FromClause) -> list[sa.ColumnElement[bool]]:
        found: list[sa.ColumnElement[bool]] = []
        day = sa.func.substr(pages.c.published_at, 1, 10)
        if self.label is not None:
            found.append(sa.func.coalesce(pages.c.corrected_label, pages.c.label, "") == self.label)
        if self.site:
            found.append(("." + pages.c.site + ":").contains(f".{self.site}:", autoescape=True))
        if self.crawl:
            found.append(kept_by(connection, self.crawl, pages))
        if self.since:
            found.append(day >= self.since)
        if self.until:
            found.append(day <= self.until)
        if self.min_score:  # a person's label is sure
            is_sure = (documents.c.score >= self.min_score) | documents.c.corrected_label.is_not(None)
            found.append((pages.c.id + 0).in_(sa.select(documents.c.id).where(is_sure).correlate(None)))
        traits = [page_traits.c.language == self.language] if self.language else []
        traits += [page_traits.c.length >= self.min_length] if self.min_length else []
        traits += [page_traits.c.first_seen_at > _end_of_run(connection, self.since_run)] if self.since_run else []
        if traits:
            found.append((pages.c.id + 0).in_(sa.select(page_traits.c.document_id).where(*traits)))
        if self.subject:
            found.append(among(pages.c.id + 0, self.subject.ids.tolist()))
        if self.facts:
            found.append((pages.c.id + 0).in_(self.facts.page_ids()))
        return found


def among(column: sa.ColumnElement[int], numbers: Sequence[int]) -> sa.ColumnElement[bool]:
    """IN, with the numbers written out: hundreds of parameters cost psycopg more than the query does."""
    return column.in_(sa.bindparam(None, numbers, sa.BigInteger, literal_execute=True))


def kept_by(connection: sa.Connection, crawl: str, pages: sa.FromClause = documents) -> sa.ColumnElement[bool]:
    kept = crawl_pages.alias().c
    of_crawl = kept.crawl_id == crawl_id_of(connection, crawl)
    return sa.exists().where(of_crawl, kept.document_id == pages.c.id).correlate(pages)


def run_ids(connection: sa.Connection, crawl: str) -> list[int]:
    return list(connection.scalars(own_runs(crawl_id_of(connection, crawl))))


def has_pages(connection: sa.Connection, filters: Filters) -> bool:
    return connection.scalar(sa.select(documents.c.id).where(*filters.conditions(connection)).limit(1)) is not None


def count_pages(connection: sa.Connection, filters: Filters) -> int:
    query = sa.select(sa.func.count()).select_from(documents).where(*filters.conditions(connection))
    return connection.execute(query).scalar_one()


def newest_ids(connection: sa.Connection, filters: Filters) -> Positions:
    """By date of publication, with undated pages last."""
    return _chosen_ids(connection, sa.select(documents.c.id).order_by(*_NEWEST_FIRST), filters)


def newest_stretch(connection: sa.Connection, filters: Filters, limit: int, offset: int) -> Positions:
    """A part of ``newest_ids``, without reading the rest."""
    query = sa.select(documents.c.id).where(*filters.conditions(connection)).order_by(*_NEWEST_FIRST)
    return _as_array(connection, query.limit(limit).offset(offset))


def matching_ids(connection: sa.Connection, filters: Filters) -> Positions:
    """In no order."""
    return _chosen_ids(connection, sa.select(documents.c.id), filters)


def undated_ids(connection: sa.Connection, filters: Filters) -> Positions:
    """The pages that ``since`` or ``until`` leaves out only because they have no date, duplicates too."""
    if not (filters.since or filters.until):
        return np.empty(0, np.intp)
    undated = sa.select(documents.c.id).where(documents.c.published_at.is_(None))
    return _chosen_ids(connection, undated, replace(filters, since=None, until=None, originals=False))


def one_of_each(connection: sa.Connection, ids: Positions, preferred: Positions | None = None) -> Positions:
    """Of each group of duplicates among ``ids`` the first stored, or the first ``preferred``. The order is kept."""
    pair = sa.cast(documents.c.id, sa.Text) + " " + sa.cast(documents.c.duplicate_of_id, sa.Text)
    pairs = _as_array(connection, sa.select(pair.label("id")).where(documents.c.duplicate_of_id > 0)).reshape(-1, 2)
    if not len(pairs):
        return ids
    copies, originals = pairs[pairs[:, 0].argsort()].T
    places = copies.searchsorted(ids).clip(max=len(copies) - 1)
    groups = np.where(copies[places] == ids, originals[places], ids)
    best_first = np.lexsort((ids, ~np.isin(ids, () if preferred is None else preferred)))
    return ids[np.sort(best_first[np.unique(groups[best_first], return_index=True)[1]])]


def ids_where(connection: sa.Connection, condition: sa.ColumnElement[bool]) -> Positions:
    return _as_array(connection, sa.select(documents.c.id).where(condition))


def _chosen_ids(connection: sa.Connection, query: sa.Select[Any], filters: Filters) -> Positions:
    """Reading all of a crawl's ids takes a quarter of the time of looking each page up among them."""
    simple = replace(filters, crawl=None, subject=None, originals=False)
    ids = _as_array(connection, query.where(*simple.conditions(connection)))
    if filters.subject:
        ids = ids[np.isin(ids, filters.subject.ids)]
    if filters.crawl:
        kept = sa.select(crawl_pages.c.document_id.label("id"))
        of_crawl = crawl_pages.c.crawl_id == crawl_id_of(connection, filters.crawl)
        ids = ids[np.isin(ids, _as_array(connection, kept.where(of_crawl)))]
    return one_of_each(connection, ids) if filters.originals else ids


def read_pages(connection: sa.Connection, ids: Positions) -> Iterator[list[dict[str, Any]]]:
    """Yield the rows of the ``pages`` view in the order of ``ids``, some at a time."""
    for start in range(0, len(ids), _ROWS_AT_ONCE):
        wanted = ids[start : start + _ROWS_AT_ONCE].tolist()
        rows = {row.id: row._asdict() for row in connection.execute(_PAGES.select().where(_PAGES.c.id.in_(wanted)))}
        yield [rows[page] for page in wanted if page in rows]


def read_attachments(
    connection: sa.Connection, ids: Sequence[int], *, with_texts: bool = True
) -> dict[int, list[dict[str, Any]]]:
    """The files that each of these pages has now."""
    described = [*page_files.c["name", "url", "sha256"], *kept_files.c["kind", "size", "path", "unread"]]
    query = (
        sa.select(page_files.c.document_id, *described, *([kept_files.c.text] if with_texts else []))
        .join_from(page_files, kept_files)
        .where(among(page_files.c.document_id, ids), page_files.c.replaced_at.is_(None))
        .order_by(page_files.c.id)
    )
    found: dict[int, list[dict[str, Any]]] = {}
    for row in connection.execute(query):
        file = row._asdict()
        found.setdefault(file.pop("document_id"), []).append(file)
    return found


def _as_array(connection: sa.Connection, ids: sa.Select[Any]) -> Positions:
    return np.fromstring(dialect_of(connection).joined(connection, ids), np.intp, sep=" ")


def _end_of_run(connection: sa.Connection, run_id: int) -> datetime:
    """Of one that has not ended, its start."""
    if not (run := connection.execute(runs.select().where(runs.c.id == run_id)).first()):
        raise UserError(f"There is no run {run_id}.")
    ended: datetime = run.finished_at or run.started_at
    return ended
