"""Commit a page: its row, its links and its done-mark, all or none."""

from collections.abc import Sequence
from copy import copy
from typing import Any

import sqlalchemy as sa
from scrapy.exceptions import DropItem

from webclassify.dedup import Sketch
from webclassify.focus.lead import Lead
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.spiders.notice_visit import NoticeItem
from webclassify.store.documents import page_columns, save_bodies, save_document
from webclassify.store.duplicates import find_original
from webclassify.store.tracking import find_notice
from webclassify.text.keywords import top_keywords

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
            new_leads = [self._commit(connection, item, row) for item, row in zip(items, rows, strict=True)]
        self.spider.announce([lead for leads in new_leads for lead in leads])
        for item in items:
            self.spider.crawler.stats.inc_value(f"webclassify/pages/{item.outcome}")
        return [
            _readable(item, row) if row and not item.discarded_as else DropItem(item.outcome, log_level="DEBUG")
            for item, row in zip(items, rows, strict=True)
        ]

    def _commit(self, connection: sa.Connection, item: PageItem, row: dict[str, Any] | None) -> list[Lead]:
        frontier, key, document_id = self.spider.frontier, url_key(item.page.url), None
        if row and not isinstance(item, NoticeItem) and find_notice(connection, key):
            item.discarded_as = "watched notice"  # replaced, it would hide its next change from collect
        elif row:
            sketch = item.sketch or Sketch(item.page.title, item.page.text)
            if item.sketch and not item.original:
                # Its twin may have been stored since dedup looked: in this batch, or by another worker.
                item.original = find_original(connection, key, sketch)
            document_id = save_document(connection, row, sketch, item.original)
            save_bodies(connection, document_id, item.visit.bodies)
        self.spider.save_more(connection, item, document_id)
        frontier.finish_aliases(connection, set(item.visit.keys) - {key})
        frontier.finish(connection, key, item.outcome, relevance=item.relevance, on_topic=item.on_topic)
        return self.spider.queue(connection, item.leads)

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


def _readable(item: PageItem, row: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in row.items() if name not in _INTERNAL_COLUMNS} | {
        "fetched_at": item.fetched_at.isoformat(timespec="seconds"),
        "duplicate_of": item.original.url if item.original else None,
    }
