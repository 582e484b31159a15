"""Judge again, by a lesson, the articles that a crawl has seen.

One that no longer fits leaves the crawl's results and stays in the database. One that now fits is put back, or
queued if it was never stored. All of it is written under the crawl's lock, so it may go on while the crawl runs.
"""

from collections import Counter
from collections.abc import Collection
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.hosts import Hosts
from webclassify.crawling.outcomes import Kind
from webclassify.find import judged_pages
from webclassify.find.focus.lesson import Lesson
from webclassify.find.focus.rereading import RETURN_PRIORITY
from webclassify.find.judged_pages import Page
from webclassify.find.later_runs import OFF_TOPIC
from webclassify.store.database import Database
from webclassify.store.documents import note_kept
from webclassify.store.tables.crawling import frontier
from webclassify.store.tables.documents import crawl_pages, documents
from webclassify.store.tables.marks import Standing

_READ_AT_ONCE, _MOVED_AT_ONCE = 2000, 200  # the crawl's workers wait while pages are moved


def judge_all_again(database: Database, crawl_id: int) -> Counter[Standing]:
    """Count the pages by where they went. It gives way if the marks change meanwhile: who changed them goes on."""
    with database.read() as connection:
        lesson, revision, is_applied = judged_pages.load_lesson(connection, crawl_id)
    moved, last = Counter[Standing](), None
    while not is_applied:
        with database.read() as connection:
            pages = judged_pages.pages_after(connection, crawl_id, last, _READ_AT_ONCE)
        misplaced = [page.key for page in pages if _is_misplaced(page, lesson)]
        is_applied, last = len(pages) < _READ_AT_ONCE, pages[-1].key if pages else None
        starts = range(0, len(misplaced) or 1, _MOVED_AT_ONCE)
        for start in starts:
            with database.write(lock=crawl_id) as connection:
                if judged_pages.revision_of(connection, crawl_id) != revision:
                    return moved
                moved += judge_again(connection, crawl_id, lesson, misplaced[start : start + _MOVED_AT_ONCE])
                if is_applied and start == starts[-1]:
                    judged_pages.note_applied(connection, crawl_id)
    return moved


def judge_again(
    connection: sa.Connection, crawl_id: int, lesson: Lesson, keys: Collection[int], *, always: bool = False
) -> Counter[Standing]:
    """With ``always``, a page is put in its place even if it seems to be there."""
    moved = Counter[Standing]()
    for page in judged_pages.pages_with_keys(connection, crawl_id, keys):
        if always or _is_misplaced(page, lesson):
            link = _Link(connection, crawl_id, page.link)
            link.change(on_topic=lesson.is_on_topic(page.key, page.odds, page.terms))
            standing = (_take_in if _is_wanted(page, lesson) else _set_aside)(connection, page, link)
            judged_pages.change(connection, crawl_id, page.key, standing=standing.value)
            moved[standing] += standing != page.standing
    return +moved


def _is_wanted(page: Page, lesson: Lesson) -> bool:
    if page.ruling is None or page.key in lesson.marks:
        return lesson.is_on_topic(page.key, page.odds, page.terms)
    return bool(page.ruling)


def _is_misplaced(page: Page, lesson: Lesson) -> bool:
    return _is_wanted(page, lesson) != (page.standing in (Standing.KEPT, Standing.RETURNING))


class _Link:
    """A page's row in the frontier."""

    def __init__(self, connection: sa.Connection, crawl_id: int, key: int) -> None:
        self._connection, self._hosts = connection, Hosts(crawl_id)
        self._it = (frontier.c.crawl_id == crawl_id) & (frontier.c.key == key)

    def change(self, *only_if: sa.ColumnElement[bool], **values: Any) -> None:
        update = frontier.update().where(self._it, *only_if).values(values)
        if "state" in values:
            self._hosts.requeue(self._connection, update)
        else:
            self._connection.execute(update)


def _take_in(connection: sa.Connection, page: Page, link: _Link) -> Standing:
    if page.standing == Standing.KEPT:
        return Standing.KEPT
    if document_id := page.document_id or (page.standing == Standing.SET_ASIDE and _stored_id(connection, page)):
        note_kept(connection, page.crawl_id, [document_id])
        link.change(frontier.c.outcome == OFF_TOPIC, outcome=Kind.STORED.value)
        return Standing.KEPT
    link.change(frontier.c.state != "leased", state="queued", priority=RETURN_PRIORITY, is_brought_back=True)
    return Standing.RETURNING


def _set_aside(connection: sa.Connection, page: Page, link: _Link) -> Standing:
    link.change(frontier.c.state == "queued", frontier.c.priority == RETURN_PRIORITY, state="done", priority=0)
    link.change(frontier.c.outcome.in_([Kind.STORED.value, Kind.WATCHED.value]), outcome=OFF_TOPIC)
    kept = (crawl_pages.c.crawl_id == page.crawl_id) & (crawl_pages.c.document_id == _stored_id(connection, page))
    was_kept = connection.execute(crawl_pages.delete().where(kept)).rowcount
    return Standing.SET_ASIDE if was_kept or page.standing == Standing.SET_ASIDE else Standing.DISCARDED


def _stored_id(connection: sa.Connection, page: Page) -> int | None:
    """A notice that is watched is kept too, though this crawl has not stored it."""
    found: int | None = connection.scalar(sa.select(documents.c.id).where(documents.c.key == page.key))
    return found
