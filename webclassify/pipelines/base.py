"""What the pipelines share."""

from typing import Any, Self

from scrapy.crawler import Crawler

from webclassify.items import PageItem
from webclassify.spiders.base import FrontierSpider, spider_of


class PagePipeline:
    """One step of a ``PageItem``. Other items pass by untouched."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self.spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_item(self, item: Any) -> Any:
        return self.process_page(item) if isinstance(item, PageItem) else item

    def process_page(self, item: PageItem) -> Any:
        raise NotImplementedError
