"""Commit a page: its row, its links and its done-mark, all or none."""

from typing import Any

from scrapy.exceptions import DropItem

from webclassify.dedup import Sketch
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store.documents import page_columns, save_bodies, save_document
from webclassify.text.keywords import top_keywords

_INTERNAL_COLUMNS = ("key", "run_id")


class StorePipeline(PagePipeline):
    """Pass on the stored row as a dict, for feeds and later pipelines; drop every other page."""

    def process_page(self, item: PageItem) -> dict[str, Any]:
        spider, outcome = self.spider, item.discarded_as or "stored"
        row = None if item.discarded_as else self._row(item)
        with spider.frontier.transaction() as connection:
            document_id = None
            if row:
                sketch = item.sketch or Sketch(item.page.title, item.page.text)
                document_id = save_document(connection, row, sketch, item.original)
                save_bodies(connection, document_id, item.visit.bodies)
            spider.save_more(connection, item, document_id)
            key = url_key(item.page.url)
            spider.frontier.finish_aliases(connection, set(item.visit.keys) - {key})
            spider.frontier.finish(connection, key, outcome, relevance=item.relevance, on_topic=item.on_topic)
            new_leads = spider.queue(connection, item.leads)
        spider.announce(new_leads)
        spider.crawler.stats.inc_value(f"webclassify/pages/{outcome}")
        if not row:
            raise DropItem(outcome, log_level="DEBUG")
        readable = {name: value for name, value in row.items() if name not in _INTERNAL_COLUMNS}
        return readable | {
            "fetched_at": item.fetched_at.isoformat(timespec="seconds"),
            "duplicate_of": item.original.url if item.original else None,
        }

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
