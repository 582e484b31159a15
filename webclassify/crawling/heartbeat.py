"""This process's membership of its run."""

from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from webclassify.errors import DatabaseUnavailableError
from webclassify.spiders.base import FrontierSpider, spider_of

HEARTBEAT_SECONDS = 5


class Heartbeat:
    """Show that this worker lives, take over the links of dead ones, and give back its own when it leaves."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider
        self._heart = create_looping_call(self._beat)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls(spider_of(crawler))
        crawler.signals.connect(extension._start, signals.spider_opened)
        crawler.signals.connect(extension._leave, signals.spider_closed)
        return extension

    def _start(self) -> None:
        self._heart.start(HEARTBEAT_SECONDS, now=False)

    def _beat(self) -> None:
        try:
            with self._spider.frontier.transaction() as connection:
                self._spider.run.report_alive(connection)
                self._spider.frontier.reclaim(connection)
        except DatabaseUnavailableError as error:
            self._spider.abort(error)

    def _leave(self, reason: str) -> None:
        if self._heart.running:
            self._heart.stop()
        try:
            with self._spider.frontier.transaction() as connection:
                self._spider.run.leave(connection, finished=reason == "finished")
                self._spider.frontier.reclaim(connection)
        except DatabaseUnavailableError as error:
            self._spider.error = self._spider.error or error
