"""What the pipelines share."""

import time
from collections.abc import Sequence
from typing import Any, Self

from scrapy.crawler import Crawler

from webclassify.crawling._scrapy import pages_under_way
from webclassify.crawling.batching import Batcher
from webclassify.items import PageItem
from webclassify.spiders.base import FrontierSpider, spider_of


class PagePipeline:
    """One step of a ``PageItem``. Other items pass by untouched.

    Pages take a step together, which shares its fixed costs and keeps its tables in the processor's cache. The first
    pipeline gathers them: it waits for half of the pages under way, while one comes every ``gather_seconds``.
    The other half keeps the network busy meanwhile.
    """

    gather_seconds = 0.0

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self.spider = spider
        self._batcher = Batcher(self._take_step, self.gather_seconds, self._is_enough)
        self._stat = f"webclassify/seconds/{type(self).__name__.removesuffix('Pipeline').lower()}"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    async def process_item(self, item: Any) -> Any:
        return await self._batcher.submit(item) if isinstance(item, PageItem) else item

    def process_page(self, item: PageItem) -> Any:
        raise NotImplementedError

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[Any]:
        """Give each page's result, or the exception that is its result. If this raises, each page is tried alone."""
        return [self._outcome_of(item) for item in items]

    def _outcome_of(self, item: PageItem) -> Any:
        try:
            return self.process_page(item)
        except Exception as error:
            return error

    def _is_enough(self, waiting: int) -> bool:
        return bool(self.gather_seconds) and waiting >= 0.5 * pages_under_way(self.spider.crawler)

    def _take_step(self, items: Sequence[PageItem]) -> Sequence[Any]:
        started = time.thread_time()
        results = self.process_pages(items)
        self.spider.count_time(self._stat, started)
        return results
