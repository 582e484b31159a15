"""Download the media of a page that a topic crawl is about to store."""

from typing import Any

from scrapy.exceptions import DropItem

from webclassify.crawling.outcomes import Postponed
from webclassify.errors import DatabaseUnavailableError
from webclassify.items import PageItem
from webclassify.pipelines.base import PagePipeline
from webclassify.spiders.topic import TopicSpider


class MediaPipeline(PagePipeline):
    """It comes after the judge, so that no request is spent on the files of a page that is not kept."""

    async def process_item(self, item: Any) -> Any:
        spider = self.spider
        if not (isinstance(spider, TopicSpider) and isinstance(item, PageItem)) or item.discarded_as:
            return item
        if not spider.downloads.wanted(item.page):
            return item
        try:
            item.files = await spider.downloads.fetch(item.visit, item.page)
        except (Postponed, DatabaseUnavailableError) as error:
            spider.give_up(item.visit, error)  # the page waits for the next run, with its files
            raise DropItem("postponed", log_level="DEBUG") from error
        return item
