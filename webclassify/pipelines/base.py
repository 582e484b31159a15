"""What the pipelines share."""

import time
from collections.abc import Sequence
from typing import Any, Protocol, Self

from scrapy.crawler import Crawler

from webclassify.crawling._scrapy import Load
from webclassify.crawling.batching import Batcher
from webclassify.crawling.components import require
from webclassify.crawling.session import Session, Writer
from webclassify.crawling.visit import Visit
from webclassify.items import Hooks, PageItem
from webclassify.store.database import Database
from webclassify.store.runs import Run


class Books(Protocol):
    """What the pipelines need of a ``Session``. An import of archives, which has no frontier, keeps its own."""

    run: Run
    database: Database

    def settle(self, visits: Sequence[Visit], write: Writer) -> None: ...

    def count(self, stat: str, amount: Any = 1) -> None: ...


class PagePipeline:
    """One step of a ``PageItem``. Other items pass by untouched.

    Pages take a step together, which shares its fixed costs and keeps its tables in the processor's cache. The first
    pipeline gathers them: it waits for half of the pages under way, while one comes every ``gather_seconds``.
    The other half keeps the network busy meanwhile.
    """

    gather_seconds = 0.0

    def __init__(self, session: Books, hooks: Hooks, load: Load | None = None) -> None:
        self.session, self.hooks, self._load = session, hooks, load
        self._batcher = Batcher(self._take_step, self.gather_seconds, self._is_enough)
        self._stat = f"seconds/{type(self).__name__.removesuffix('Pipeline').lower()}"

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(require(crawler, Session), require(crawler, Hooks), Load(crawler))

    async def process_item(self, item: Any) -> Any:
        if item is None:
            raise TypeError("A pipeline before webclassify's own has returned None. It must return the item.")
        return await self._batcher.submit(item) if isinstance(item, PageItem) else item

    def process_page(self, item: PageItem) -> Any:
        raise NotImplementedError

    def process_pages(self, items: Sequence[PageItem]) -> Sequence[Any]:
        """Give each page's result, or the exception that is its result. If this raises, each page is tried alone."""
        return [self._result_of(item) for item in items]

    def _result_of(self, item: PageItem) -> Any:
        try:
            return self.process_page(item)
        except Exception as error:
            return error

    def _is_enough(self, waiting: int) -> bool:
        return bool(self.gather_seconds and self._load and waiting >= 0.5 * self._load.pages)

    def _take_step(self, items: Sequence[PageItem]) -> Sequence[Any]:
        started = time.thread_time()
        results = self.process_pages(items)
        self.session.count(self._stat, time.thread_time() - started)
        return results
