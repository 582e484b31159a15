"""Find the stored page that an article copies."""

from collections.abc import Sequence

from webclassify.dedup import Sketch
from webclassify.items import PageItem
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store.duplicates import OriginalFinder


class DedupPipeline(PagePipeline):
    """Read ``page``; fill ``sketch`` and ``original``."""

    gather_seconds = 0.025

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[PageItem]:
        articles = [(item, Sketch(item.page.title, item.page.text)) for item in items if item.is_article]
        with self.session.database.read() as connection:
            finder = OriginalFinder(connection, [sketch for _, sketch in articles])
            for item, sketch in articles:
                item.sketch, item.original = sketch, finder.find(url_key(item.page.url), sketch)
        return items
