"""Keep "each URL once" and the crawl's scope when a request moves on to another URL."""

from dataclasses import replace
from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest

from webclassify.failures import AlreadyFetched
from webclassify.items import visit_of
from webclassify.page.urls import url_key
from webclassify.spiders.base import FrontierSpider, spider_of


class RedirectTargetMiddleware:
    """Lease the target of a redirect, or the next part of an article, to the visit that reached it."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_request(self, request: Request) -> None:
        visit = visit_of(request)
        if not visit or request.url == visit.lead.url or (key := url_key(request.url)) in visit.keys:
            return
        is_seed = visit.lead.depth == 0
        if not (is_seed or self._spider.in_scope(request.url)):
            raise IgnoreRequest("redirected out of scope")
        with self._spider.frontier.transaction() as connection:
            target = replace(visit.lead, url=request.url, key=key)
            leased = self._spider.frontier.lease_target(connection, target, again=is_seed)
        # An article needs its later part even if a link has led there before.
        if not (leased or visit.parts):
            raise AlreadyFetched
        visit.keys.append(key)
