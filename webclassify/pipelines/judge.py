"""Let the spider decide about a page, now that it is labelled."""

from webclassify.items import PageItem
from webclassify.pipelines.base import PagePipeline


class JudgePipeline(PagePipeline):
    """Fill ``relevance``, ``on_topic``, ``discarded_as`` and ``leads``."""

    def process_page(self, item: PageItem) -> PageItem:
        if not item.is_article:
            item.discarded_as = "hub"
        elif item.page.noindex:
            item.discarded_as = "noindex"
        self.spider.judge(item)
        return item
