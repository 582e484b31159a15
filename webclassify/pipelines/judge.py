"""Let the spider decide about a page, now that it is labelled."""

from collections.abc import Sequence
from typing import Any

from webclassify.items import PageItem
from webclassify.pipelines.base import PagePipeline


class JudgePipeline(PagePipeline):
    """Fill ``relevance``, ``on_topic``, ``discarded_as`` and ``leads``."""

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[Any]:
        self.hooks.look_ahead(items)
        return super().process_pages(items)

    def process_page(self, item: PageItem) -> PageItem:
        if not item.is_article:
            item.discarded_as = "hub"
        elif item.page.noindex:
            item.discarded_as = "noindex"
        self.hooks.judge(item)
        return item
