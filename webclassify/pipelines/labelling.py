"""From a page's text to its label, in three steps."""

from collections.abc import Sequence

from scipy.sparse import vstack

from webclassify.items import PageItem
from webclassify.page.urls import host_of
from webclassify.pipelines.base import PagePipeline


class SegmentPipeline(PagePipeline):
    """Read ``page.fields`` and the anchor that led here; fill ``counts``."""

    def process_page(self, item: PageItem) -> PageItem:
        fields = {**item.page.fields, "anchor": item.visit.lead.anchor}
        item.counts = self.hooks.model.segment(fields, host_of(item.page.url))
        return item


class VectorisePipeline(PagePipeline):
    """Read ``counts``; fill ``vector`` with their TF-IDF."""

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[PageItem]:
        vectors = self.hooks.model.vectorise([item.counts for item in items])
        for row, item in enumerate(items):
            item.vector = vectors[row : row + 1]
        return items


class LabelPipeline(PagePipeline):
    """Read an article's ``vector``; fill ``verdict``."""

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[PageItem]:
        if articles := [item for item in items if item.is_article]:
            verdicts = self.hooks.model.predict(vstack([item.vector for item in articles], format="csr"))
            for item, verdict in zip(articles, verdicts, strict=True):
                item.verdict = verdict
        return items
