"""From a page's text to its label, in three steps."""

from webclassify.items import PageItem
from webclassify.page.urls import host_of
from webclassify.pipelines.base import PagePipeline


class SegmentPipeline(PagePipeline):
    """Read ``page.fields`` and the anchor that led here; fill ``counts``."""

    def process_page(self, item: PageItem) -> PageItem:
        fields = {**item.page.fields, "anchor": item.visit.lead.anchor}
        item.counts = self.spider.model.segment(fields, host_of(item.page.url))
        return item


class VectorisePipeline(PagePipeline):
    """Read ``counts``; fill ``vector`` with their TF-IDF."""

    def process_page(self, item: PageItem) -> PageItem:
        item.vector = self.spider.model.vectorise([item.counts])
        return item


class LabelPipeline(PagePipeline):
    """Read an article's ``vector``; fill ``verdict``."""

    def process_page(self, item: PageItem) -> PageItem:
        if item.is_article:
            item.verdict = self.spider.model.predict(item.vector)[0]
        return item
