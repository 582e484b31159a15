"""Download the files of a page that is about to be stored."""

from collections.abc import Callable
from typing import Any, Self

from scrapy.crawler import Crawler
from scrapy.exceptions import DropItem

from webclassify.crawling.components import require
from webclassify.crawling.fetching import FileFetcher
from webclassify.crawling.visit import Visit
from webclassify.errors import UserError
from webclassify.items import Hooks, PageItem


class MediaPipeline:
    """Fill ``files``. It comes after the judge, so that no request is spent on a page that is not kept."""

    def __init__(self, files: FileFetcher, fail: Callable[[Visit, BaseException], None]) -> None:
        self._files, self._fail = files, fail

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(require(crawler, FileFetcher), require(crawler, Hooks).fail)

    async def process_item(self, item: Any) -> Any:
        if (
            isinstance(item, PageItem)
            and item.files is None
            and not item.discarded_as
            and self._files.has_work(item.page)
        ):
            try:
                item.files = await self._files.fetch(item.visit, item.page)
            except UserError as error:  # the page waits for the next run, with the files so far
                self._fail(item.visit, error)
                raise DropItem("released", log_level="DEBUG") from error
        return item
