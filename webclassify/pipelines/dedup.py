"""Find the stored page that an article copies."""

from collections.abc import Sequence

from webclassify.dedup import Sketch
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store.duplicates import find_original


class DedupPipeline(PagePipeline):
    """Read ``page``; fill ``sketch`` and ``original``."""

    gather_seconds = 0.05

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[PageItem]:
        with self.spider.run.database.read() as connection:
            for item in items:
                if item.is_article:
                    item.sketch = Sketch(item.page.title, item.page.text)
                    item.original = find_original(connection, url_key(item.page.url), item.sketch)
        return items
