"""Keep "each URL once" and the crawl's scope when a request moves on to another URL."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import Response

from webclassify.items import visit_of
from webclassify.spiders.base import FrontierSpider, spider_of


class RedirectTargetMiddleware:
    """Lease the target of a redirect, or the next part of an article, to the visit that reached it."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_request(self, request: Request) -> None:
        if visit := visit_of(request):
            self._spider.follow_on(visit, request.url)

    def process_response(self, request: Request, response: Response) -> Response:
        # A browser follows redirects by itself.
        if response.url != request.url and (visit := visit_of(request)):
            self._spider.follow_on(visit, response.url)
        return response
