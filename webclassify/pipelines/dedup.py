"""Find the stored page that an article copies."""

from webclassify.dedup import Sketch
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store.duplicates import find_original


class DedupPipeline(PagePipeline):
    """Read ``page``; fill ``sketch`` and ``original``."""

    def process_page(self, item: PageItem) -> PageItem:
        if item.is_article:
            item.sketch = Sketch(item.page.title, item.page.text)
            with self.spider.run.database.read() as connection:
                item.original = find_original(connection, url_key(item.page.url), item.sketch)
        return item
