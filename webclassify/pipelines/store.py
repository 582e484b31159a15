"""Commit a page: its row, its links and its done-mark, all or none."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import sqlalchemy as sa
from scrapy.exceptions import DropItem

from webclassify.crawling.frontier import ALIAS, WATCHED, Outcome
from webclassify.crawling.lead import Lead
from webclassify.dedup import Sketch
from webclassify.errors import Cause
from webclassify.items import PageItem
from webclassify.page.stand_ins import stands_in_for
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store.documents import keep_version, note_kept, page_columns, save_document, stored_pages
from webclassify.store.duplicates import OriginalFinder
from webclassify.text.keywords import top_keywords
from webclassify.watch.notice_visit import NoticeItem
from webclassify.watch.notices.diff import Version, says_the_same
from webclassify.watch.queries.tracking import watched_among

_INTERNAL_COLUMNS = ("key", "run_id")


class StorePipeline(PagePipeline):
    """Pass on the stored row as a dict, for feeds and later pipelines; drop every other page."""

    def process_pages(self, items: Sequence[PageItem]) -> list[dict[str, Any] | DropItem]:
        try:
            return self._store(items)
        except (sa.exc.IntegrityError, sa.exc.OperationalError):
            return self._store(items)  # another crawl stored one of these URLs at the same moment

    def _store(self, given: Sequence[PageItem]) -> list[dict[str, Any] | DropItem]:
        items = [copy(item) for item in given]  # what is learnt in the transaction must go if it is rolled back
        rows = [None if item.discarded_as else self._row(item) for item in items]
        with self.spider.frontier.transaction() as connection:
            new_leads = self._commit(connection, items, rows)
        self.spider.announce(new_leads)
        for item in items:
            self.spider.crawler.stats.inc_value(f"webclassify/pages/{item.outcome}")
        return [
            _readable(item, row) if row and not item.discarded_as else DropItem(item.outcome, log_level="DEBUG")
            for item, row in zip(items, rows, strict=True)
        ]

    def _commit(
        self, connection: sa.Connection, items: Sequence[PageItem], rows: Sequence[dict[str, Any] | None]
    ) -> list[Lead]:
        due = [item for item, row in zip(items, rows, strict=True) if row]
        stored = stored_pages(connection, [url_key(item.page.url) for item in items])
        watched = watched_among(connection, [url_key(item.page.url) for item in due])
        finder = OriginalFinder(connection, [item.sketch for item in due if item.sketch and not item.original])
        outcomes, kept = [], []
        for item, row in zip(items, rows, strict=True):
            key, document_id = url_key(item.page.url), None
            before, is_notice = stored.get(key), isinstance(item, NoticeItem)
            if before and not is_notice and (trouble := _reason_to_keep(before.text, item)):
                item.discarded_as, item.leads = "failed", []
                for failed in {key, *item.visit.keys}:
                    self.spider.frontier.fail(connection, failed, trouble)
                continue
            controls = {link.url: link.anchor for link in item.page.links if link.kind == "control"}
            self.spider.leave_alone(connection, item.page.url, controls)
            if row and key in watched and not is_notice:
                item.discarded_as = WATCHED  # replaced, it would hide its next change from collect
                kept.append(watched[key])
            elif row:
                if before:
                    self._carry_over(before, row)
                if before and key not in watched and not says_the_same(*map(_version, (before, item.page))):
                    keep_version(connection, before)
                sketch = item.sketch or Sketch(item.page.title, item.page.text)
                if item.sketch and not item.original:
                    # Its twin may have been stored since dedup looked: in this batch, or by another worker.
                    item.original = finder.find(key, sketch)
                document_id = save_document(connection, row, sketch, item.original, item.visit.bodies)
                finder.expect(sketch)
                kept.append(document_id)
            self.spider.save_more(connection, item, document_id)
            outcomes += [Outcome(alias, ALIAS) for alias in set(item.visit.keys) - {key}]
            outcomes.append(Outcome(key, item.outcome, item.relevance, item.on_topic))
        note_kept(connection, self.spider.run.crawl_id, kept)
        self.spider.frontier.finish_all(connection, outcomes)
        new_leads = self.spider.queue(connection, [lead for item in items for lead in item.leads])
        self.spider.save_learning(connection)
        return new_leads

    def _carry_over(self, before: Any, row: dict[str, Any]) -> None:
        """What this crawl has no opinion on stays, and so do the labels of a model that the user chose."""
        names = [name for name in ("relevance", "published_at") if row[name] is None]
        if not self.spider.arguments.model and before.model_name not in (None, row["model_name"]):
            names += ["label", "score", "model_name", "model_fingerprint"]
        row.update((name, getattr(before, name)) for name in names)

    def _row(self, item: PageItem) -> dict[str, Any]:
        model, lead = self.spider.model, item.visit.lead
        return page_columns(item.page) | {
            "label": item.verdict.label if item.verdict else None,
            "score": item.verdict.score if item.verdict else None,
            "relevance": item.relevance,
            "keywords": " ".join(top_keywords(item.counts)),
            "anchor": lead.anchor,
            "parent_url": lead.parent_url,
            "model_name": model.name,
            "model_fingerprint": model.fingerprint,
            "fetched_at": item.fetched_at,
            "run_id": self.spider.run.id,
        }


def _reason_to_keep(stored_text: str, item: PageItem) -> str | None:
    """Why the reply must not take the place of the article that is stored."""
    if item.visit.lacks_a_part and len(item.page.text) < len(stored_text):
        return "a later part of the stored article is missing"
    return Cause.STAND_IN if stands_in_for(item.page, stored_text) else None


def _version(page: Any) -> Version:
    return Version(page.title, None, page.text)


def _readable(item: PageItem, row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _INTERNAL_COLUMNS} | {
        "fetched_at": item.fetched_at.isoformat(timespec="seconds"),
        "duplicate_of": item.original.url if item.original else None,
    }
