"""What the pipelines share."""

import asyncio
import time
from collections.abc import Sequence
from typing import Any, Self

from scrapy.crawler import Crawler

from webclassify.items import PageItem
from webclassify.spiders.base import FrontierSpider, spider_of


class PagePipeline:
    """One step of a ``PageItem``. Other items pass by untouched.

    Pages take a step together, which shares its fixed costs and keeps its tables in the processor's cache. The first
    pipeline gathers them: it waits up to ``gather_seconds`` for three quarters of the pages that are under way.
    """

    gather_seconds = 0.0

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self.spider = spider
        self._waiting: list[tuple[PageItem, asyncio.Future[Any]]] = []
        self._step: asyncio.TimerHandle | None = None
        self._stat = f"webclassify/seconds/{type(self).__name__.removesuffix('Pipeline').lower()}"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    async def process_item(self, item: Any) -> Any:
        if not isinstance(item, PageItem):
            return item
        loop = asyncio.get_running_loop()
        outcome = loop.create_future()
        self._waiting.append((item, outcome))
        if self.gather_seconds and len(self._waiting) >= 0.75 * self.spider.pages_under_way():
            self._take_step()
        elif not self._step:
            self._step = loop.call_later(self.gather_seconds, self._take_step)
        return await outcome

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

    def _take_step(self) -> None:
        if self._step:
            self._step.cancel()
        batch, self._waiting, self._step = self._waiting, [], None
        started = time.thread_time()
        for (_, outcome), result in zip(batch, self._results([item for item, _ in batch]), strict=True):
            if not outcome.cancelled():
                (outcome.set_exception if isinstance(result, Exception) else outcome.set_result)(result)
        self.spider.count_time(self._stat, started)

    def _results(self, items: Sequence[PageItem]) -> Sequence[Any]:
        try:
            return self.process_pages(items)
        except Exception as error:
            return [error] if len(items) == 1 else [self._results([item])[0] for item in items]
