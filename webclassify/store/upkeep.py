"""What ``delete`` and ``prune`` choose, and how it goes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from operator import itemgetter

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.page.urls import host_of
from webclassify.store.crawls import count_kept, crawl_id_of, own_runs, select_crawls
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK, select_jobs
from webclassify.store.removal import Condition, Removal, delete_bare_crawl, in_chunks, removing
from webclassify.store.runs import running_crawls
from webclassify.store.selection import Filters
from webclassify.store.tables.attachments import kept_files, page_files
from webclassify.store.tables.crawling import crawls, frontier, runs, workers
from webclassify.store.tables.documents import bodies, crawl_pages, documents, page_versions
from webclassify.store.tables.marks import IS_MARKED, Standing, judged_pages
from webclassify.store.tables.records import extracted
from webclassify.store.tables.sites import site_families, site_graph, site_tree
from webclassify.store.tables.subjects import stars
from webclassify.store.tables.tasks import digests, jobs
from webclassify.store.tables.watching import changes, listings, notices, versions

File = sa.Row[str, str, str, int]  # ``sha256``, ``folder``, ``path`` and ``size``

_FILES_AT_ONCE = 1000
_COUNT = sa.func.count()
_IS_UNMARKED, _IS_UNSTORED = judged_pages.c.mark.is_(None), judged_pages.c.document_id.is_(None)


@dataclass
class Chosen:
    """What is to go. Only this does, whatever is stored between the question and its answer."""

    rows: dict[sa.Table, Sequence[int]] = field(default_factory=dict)  # by their ids
    crawl_id: int | None = None
    raw_pages: Sequence[int] = ()
    excerpts: Sequence[tuple[int, int]] = ()  # of articles that were judged and not stored: the crawl, and the key
    has_excerpts: bool = False  # the crawl that goes
    marks: int = 0  # on what goes. They stay
    logs: Sequence[int] = ()
    files: Sequence[File] = ()
    counts: dict[str, int] = field(default_factory=dict)  # in the user's words


def choose_pages(connection: sa.Connection, filters: Filters, before: datetime | None) -> Chosen:
    """Those that meet every condition. An undated page is as old as its last fetch."""
    conditions = filters.conditions(connection)
    if before:
        is_old = sa.func.substr(documents.c.published_at, 1, 10) < before.date().isoformat()
        conditions.append(is_old | (documents.c.published_at.is_(None) & (documents.c.fetched_at < before)))
    pages = sa.select(documents.c.id).where(*conditions)
    # A learnt site's records go with its pages in ``site_graph``.
    is_own = extracted.c.url.in_(pages.with_only_columns(documents.c.url))
    records = _ids(connection, extracted, is_own, extracted.c.run_id.not_in(sa.select(site_families.c.run_id)))
    rows = {notices: _ids(connection, notices, notices.c.document_id.in_(pages)), extracted: records}
    if filters.site and not (before or filters.crawl):
        for table in (notices, extracted, site_graph):
            rows[table] = sorted({*rows.get(table, ()), *_of_site(connection, table, filters.site)})
    chosen = Chosen(rows, marks=_count(connection, IS_MARKED & judged_pages.c.document_id.in_(pages)))
    if filters.site and not before:
        query = sa.select(*judged_pages.c["crawl_id", "key", "url", "mark"]).where(
            _IS_UNSTORED, _IS_UNMARKED | (judged_pages.c.excerpt != ""), _may_be_of(judged_pages, filters.site)
        )
        if filters.crawl:
            query = query.where(judged_pages.c.crawl_id == crawl_id_of(connection, filters.crawl))
        judged = [row for row in connection.execute(query) if _is_of(row.url, filters.site)]
        chosen.excerpts = [(row.crawl_id, row.key) for row in judged]
        chosen.marks += sum(row.mark is not None for row in judged)
        chosen.counts["excerpts"] = len(judged)
    return _with_pages(connection, pages, chosen)


def choose_crawl(connection: sa.Connection, name: str) -> Chosen:
    """With the pages that only it has."""
    crawl_id = crawl_id_of(connection, name)
    pages = _only_of(connection, crawl_id)
    # A row of a list that has no page of its own is tracked too.
    is_theirs = notices.c.id.in_(sa.select(versions.c.notice_id).where(versions.c.run_id.not_in(own_runs(crawl_id))))
    is_own = notices.c.document_id.in_(pages) | (notices.c.document_id.is_(None) & ~is_theirs)
    rows = {
        notices: _ids(connection, notices, is_own),
        extracted: _ids(connection, extracted, extracted.c.run_id.in_(own_runs(crawl_id))),
        site_graph: _ids(connection, site_graph, site_graph.c.crawl_id == crawl_id),
    }
    counts = {
        "crawls": 1,
        "runs": _count(connection, runs.c.crawl_id == crawl_id),
        "jobs": _count(connection, jobs.c.crawl_id == crawl_id),
        "links": _count(connection, frontier.c.crawl_id == crawl_id),
    }
    has_excerpts = bool(_count(connection, judged_pages.c.crawl_id == crawl_id))
    return _with_pages(connection, pages, Chosen(rows, crawl_id, has_excerpts=has_excerpts, counts=counts))


def count_losses(connection: sa.Connection, name: str) -> dict[str, int]:
    """What a person would miss of all that ``choose_crawl`` chooses, in a part of its time."""
    crawl_id = crawl_id_of(connection, name)
    page = _only_of(connection, crawl_id).subquery().c.document_id
    pages = sa.select(sa.func.count(page))
    is_corrected = documents.c.corrected_label.is_not(None)
    marked = {"starred": sa.select(stars.c.document_id), "corrected": sa.select(documents.c.id).where(is_corrected)}
    queries = {"pages": pages} | {word: pages.where(page.in_(ids)) for word, ids in marked.items()}
    counts = {word: connection.execute(query).scalar_one() for word, query in queries.items()}
    is_set_aside = (judged_pages.c.standing == Standing.SET_ASIDE.value) & judged_pages.c.document_id.is_not(None)
    own = count_kept(connection, crawl_id) + _count(connection, is_set_aside & (judged_pages.c.crawl_id == crawl_id))
    return counts | {
        "spared": own - counts["pages"],
        "site_pages": _count(connection, site_graph.c.crawl_id == crawl_id),
    }


def choose_old(connection: sa.Connection, before: datetime, *, raw: bool, earlier: bool, logs: bool) -> Chosen:
    """``earlier`` means the versions of pages and files that were replaced before then."""
    chosen = Chosen()
    if raw:
        # ``collect`` tells a real change from a new reading of the same page by its bytes.
        is_watched = documents.c.removed_at.is_(None) & sa.exists().where(
            notices.c.document_id == documents.c.id, listings.c.notice_id == notices.c.id
        )
        has_bytes = sa.exists().where(bodies.c.document_id == documents.c.id)
        chosen.raw_pages = _ids(connection, documents, documents.c.fetched_at < before, has_bytes, ~is_watched)
        chosen.excerpts = _discarded_before(connection, before)
        chosen.counts |= {"raw pages": len(chosen.raw_pages), "excerpts": len(chosen.excerpts)}
    if earlier:
        chosen.rows[page_versions] = _ids(connection, page_versions, _was_replaced(before))
        chosen.rows[versions] = _ids(connection, versions, _was_superseded(before))
        chosen.counts["versions"] = sum(map(len, chosen.rows.values()))
        is_old = page_files.c.replaced_at.is_not(None) & (page_files.c.replaced_at < before)
        chosen.rows[page_files] = _ids(connection, page_files, is_old)
        chosen.files = _files_held_only_by(connection, is_old)
    if logs:
        chosen.logs = _ids(connection, jobs, jobs.c.finished_at < before, jobs.c.log.is_not(None))
        chosen.counts["logs"] = len(chosen.logs)
    return chosen


def remove(database: Database, chosen: Chosen) -> list[File]:
    """In one transaction. Return the files that no row names any more."""
    with _alone(database) as connection, removing(connection) as removal:
        if chosen.crawl_id is None:
            _keep_away(connection, chosen.rows.get(notices, ()))
        _forget_structure(connection, removal, chosen.rows.get(site_graph, ()))
        for table, ids in chosen.rows.items():
            for which in in_chunks(table.c.id, ids):
                removal.delete(table, which)
        if chosen.crawl_id:
            removal.delete_crawl(chosen.crawl_id)
        for which in in_chunks(bodies.c.document_id, chosen.raw_pages):
            removal.delete(bodies, which)
        for crawl_id, own in groupby(sorted(chosen.excerpts), itemgetter(0)):
            for which in in_chunks(judged_pages.c.key, [key for _, key in own]):
                removal.forget_judged((judged_pages.c.crawl_id == crawl_id) & which & _IS_UNSTORED)
        for which in in_chunks(jobs.c.id, chosen.logs):
            connection.execute(jobs.update().where(which).values(log=None))
        held = set(connection.scalars(sa.select(page_files.c.sha256))) if chosen.files else set()
        files = [file for file in chosen.files if file.sha256 not in held]
        for start in range(0, len(files), _FILES_AT_ONCE):
            removal.delete(kept_files, kept_files.c.sha256.in_([f.sha256 for f in files[start:][:_FILES_AT_ONCE]]))
        if files:  # a visit that a budget cut short may count on one
            connection.execute(frontier.update().where(frontier.c.so_far.is_not(None)).values(so_far=None))
    return files


def remove_if_bare(database: Database, chosen: Chosen) -> bool:
    """Whether it was a crawl that has stored nothing, as after a mistyped seed. That need not wait for the others."""
    if (crawl_id := chosen.crawl_id) is None or any(chosen.rows.values()):
        return False
    with database.write(LOCK) as connection:
        crawl = connection.execute(sa.select(crawls.c.name, crawls.c.spider).where(crawls.c.id == crawl_id)).first()
        if not crawl or crawl.spider == "collect" or crawl.name in _running(connection):
            return False
        if any(_count(connection, table.c.crawl_id == crawl_id) for table in (crawl_pages, site_graph)):
            return False
        delete_bare_crawl(connection, crawl_id)
    return True


@contextmanager
def _alone(database: Database) -> Iterator[sa.Connection]:
    """A running crawl holds the ids of pages and files in memory."""
    with database.write(LOCK) as connection:
        database.dialect.lock_tables(connection, runs, workers)  # one that starts now waits
        if names := _running(connection):
            running = [crawl for crawl in select_crawls(connection).values() if crawl.name in names]
            titles = ", ".join(crawl.title for crawl in running)
            if all(crawl.spider == "collect" for crawl in running):
                raise UserError(
                    f"Nothing is deleted while watched columns are being checked: {titles}. "
                    "Try again when the check has ended."
                )
            raise UserError(f"Nothing is deleted while a crawl runs: {titles}. Wait for it, or stop it.")
        yield connection


def _running(connection: sa.Connection) -> set[str]:
    return {*running_crawls(connection), *(job.crawl for job in select_jobs(connection, active=True))}


def _only_of(connection: sa.Connection, crawl_id: int) -> sa.Select[int]:
    """The pages that no other crawl has kept or set aside. A notice goes with no crawl but one that collected it."""
    kept, judged = crawl_pages.c, judged_pages.c
    set_aside = sa.select(judged.document_id).where(
        judged.standing == Standing.SET_ASIDE.value, judged.document_id.is_not(None)
    )
    own = (
        sa.select(kept.document_id)
        .where(kept.crawl_id == crawl_id)
        .union_all(set_aside.where(judged.crawl_id == crawl_id))
    )
    held = [sa.select(kept.document_id).where(kept.crawl_id != crawl_id), set_aside.where(judged.crawl_id != crawl_id)]
    if connection.scalar(sa.select(crawls.c.spider).where(crawls.c.id == crawl_id)) != "collect":
        held.append(sa.select(notices.c.document_id).where(notices.c.document_id.is_not(None)).correlate(None))
    page = own.subquery().c.document_id  # not by way of ``documents``, whose rows are large
    return sa.select(page).where(*map(page.not_in, held))


def _keep_away(connection: sa.Connection, notice_ids: Sequence[int]) -> None:
    for which in in_chunks(listings.c.notice_id, notice_ids):
        connection.execute(listings.update().where(which).values(is_deleted=True))


def _forget_structure(connection: sa.Connection, removal: Removal, page_ids: Sequence[int]) -> None:
    """A site's tree and families do not hold without some of its pages."""
    for which in in_chunks(site_graph.c.id, page_ids):
        for table in (site_tree, site_families):
            removal.delete(table, table.c.crawl_id.in_(sa.select(site_graph.c.crawl_id).where(which)))


def _with_pages(connection: sa.Connection, pages: sa.Select[int], chosen: Chosen) -> Chosen:
    chosen.rows[documents] = connection.scalars(pages).all()
    chosen.files = _files_held_only_by(connection, page_files.c.document_id.in_(pages))
    words = {documents: "pages", notices: "histories", extracted: "records", site_graph: "site pages"}
    chosen.counts |= {word: len(chosen.rows.get(table, ())) for table, word in words.items()}
    chosen.counts["starred pages"] = _count(connection, stars.c.document_id.in_(pages))
    return chosen


def _files_held_only_by(connection: sa.Connection, holders: Condition) -> Sequence[File]:
    """With those that no page has any more."""
    held = set(connection.scalars(sa.select(page_files.c.sha256).where(~holders)))
    files = connection.execute(sa.select(*kept_files.c["sha256", "folder", "path", "size"]))
    return [file for file in files if file.sha256 not in held]


def _discarded_before(connection: sa.Connection, before: datetime) -> list[tuple[int, int]]:
    judged = judged_pages.c
    is_old = sa.exists().where(
        frontier.c.crawl_id == judged.crawl_id, frontier.c.key == judged.link, frontier.c.settled_at < before
    )
    which = (judged.standing == Standing.DISCARDED.value) & _IS_UNSTORED & _IS_UNMARKED & is_old
    return [(row.crawl_id, row.key) for row in connection.execute(sa.select(judged.crawl_id, judged.key).where(which))]


def _was_replaced(before: datetime) -> Condition:
    """A version's own time is when it was last fetched, so the time of its successor tells."""
    later = page_versions.alias()
    is_followed = (later.c.document_id == page_versions.c.document_id) & (later.c.id > page_versions.c.id)
    is_stored_since = sa.exists().where(documents.c.id == page_versions.c.document_id, documents.c.fetched_at < before)
    return is_stored_since | sa.exists().where(is_followed, later.c.seen_at < before)


def _was_superseded(before: datetime) -> Condition:
    """A notice keeps all its versions while a digest has yet to tell of one."""
    later, told = versions.alias(), sa.select(sa.func.min(digests.c.position))
    is_waiting = sa.exists().where(changes.c.notice_id == versions.c.notice_id, changes.c.id > told.scalar_subquery())
    is_followed = (later.c.notice_id == versions.c.notice_id) & (later.c.id > versions.c.id)
    return sa.exists().where(is_followed, later.c.seen_at < before) & ~is_waiting


def _of_site(connection: sa.Connection, table: sa.Table, site: str) -> list[int]:
    rows = connection.execute(sa.select(table.c.id, table.c.url).where(_may_be_of(table, site)))
    return [row.id for row in rows if _is_of(row.url, site)]


def _may_be_of(table: sa.Table, site: str) -> Condition:
    return table.c.url.icontains(site, autoescape=True)


def _is_of(url: str, site: str) -> bool:
    """As ``Filters.site`` has it: with its subdomains, and on any port unless it names one."""
    return f".{site}:" in f".{host_of(url)}:"


def _ids(connection: sa.Connection, table: sa.Table, *conditions: Condition) -> Sequence[int]:
    return connection.scalars(sa.select(table.c.id).where(*conditions)).all()


def _count(connection: sa.Connection, condition: Condition) -> int:
    return connection.execute(sa.select(_COUNT).where(condition)).scalar_one()
