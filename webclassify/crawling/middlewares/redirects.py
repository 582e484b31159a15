"""Keep "each URL once" and the crawl's scope when a request moves on to another URL."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler

from webclassify.crawling.outcomes import LeftAlone
from webclassify.items import visit_of
from webclassify.page.controls import is_control
from webclassify.spiders.base import FrontierSpider, spider_of


class RedirectTargetMiddleware:
    """Lease the target of a redirect, or the next part of an article, to the visit that reached it."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider
        self._seeds = set(spider.arguments.seeds)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_request(self, request: Request) -> None:
        if visit := visit_of(request):
            # Links are judged where they are found. This holds for redirects, refreshes and what is queued already.
            if request.url not in self._seeds and is_control(request.url, visit.lead.anchor):
                raise LeftAlone
            self._spider.follow_on(visit, request.url)
