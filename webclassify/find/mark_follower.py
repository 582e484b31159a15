"""One worker's part in marks: it follows the crawl's lesson, and records each article that it judges."""

from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.session import Session
from webclassify.find import judged_pages
from webclassify.find.focus.lesson import Lesson
from webclassify.find.focus.topic import Terms
from webclassify.find.rejudging import judge_again, judge_all_again
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.store.tables.marks import Standing

_EXCERPT_CHARACTERS = 160


class MarkFollower:
    """It looks for a new lesson with each commit. Pages that were under way meanwhile are then judged again."""

    def __init__(self, session: Session, on_lesson: Callable[[Lesson], None]) -> None:
        self.lesson, self._revision = Lesson(), 0
        self._session, self._run, self._on_lesson = session, session.run, on_lesson
        self._judged: dict[int, tuple[int, dict[str, Any]]] = {}  # by the lead's key: the revision, and the row
        self._saving: dict[int, tuple[int, dict[str, Any]]] = {}  # by the page's key
        self._transaction: object = None  # the one that ``_saving`` belongs to
        judge_all_again(self._run.database, self._run.crawl_id)  # whoever marked last may have been cut short
        with self._run.database.read() as connection:
            self._take_up(connection)

    def note(self, item: PageItem, odds: float, terms: Terms, ruling: bool | None) -> None:
        page, visit = item.page, item.visit
        row = {"url": page.url, "title": page.title, "excerpt": " ".join(page.text[:_EXCERPT_CHARACTERS].split())}
        standing = Standing.DISCARDED if item.discarded_as else Standing.KEPT
        link = key if (key := url_key(page.url)) in visit.keys else visit.lead.key
        judged = {"link": link, "standing": standing.value, "odds": odds, "ruling": ruling, "terms": terms}
        self._judged[visit.lead.key] = self._revision, row | judged

    def forget(self, lead_key: int) -> None:
        self._judged.pop(lead_key, None)

    def add(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        """To what ``save`` writes in this transaction."""
        if judged := self._judged.get(lead_key := item.visit.lead.key):
            self._batch(connection)[url_key(item.page.url)] = judged[0], judged[1] | {"document_id": document_id}
            self._session.after_commit(lambda: self.forget(lead_key))

    def save(self, connection: sa.Connection) -> None:
        crawl_id = self._run.crawl_id
        if batch := self._batch(connection):
            judged_pages.save_pages(connection, crawl_id, {key: row for key, (_, row) in batch.items()})
        revision = judged_pages.revision_of(connection, crawl_id)
        stale = [key for key, (judged_by, _) in batch.items() if judged_by != revision]
        if stale or revision != self._revision:
            self._session.after_commit(lambda: self._catch_up(stale))

    def _batch(self, connection: sa.Connection) -> dict[int, tuple[int, dict[str, Any]]]:
        if connection.get_transaction() is not self._transaction:  # the one before may have been rolled back
            self._transaction, self._saving = connection.get_transaction(), {}
        return self._saving

    def _catch_up(self, stale: list[int]) -> None:
        with self._run.transaction() as connection:
            self._take_up(connection)
            judge_again(connection, self._run.crawl_id, self.lesson, stale)

    def _take_up(self, connection: sa.Connection) -> None:
        lesson, revision, _ = judged_pages.load_lesson(connection, self._run.crawl_id)
        if revision != self._revision:
            self.lesson, self._revision = lesson, revision
            self._on_lesson(lesson)
