"""Send a source's own headers to its own host, and to no other."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from webclassify.page.urls import host_of
from webclassify.spiders.collect import CollectSpider


class SourceOptionsMiddleware:
    """Scrapy would carry a header such as X-Api-Key along a redirect, and fetch robots.txt past the proxy."""

    def __init__(self, spider: CollectSpider) -> None:
        self._sources = spider.sources
        self._proxies: dict[str, str] = {}

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not isinstance(crawler.spider, CollectSpider):
            raise NotConfigured
        return cls(crawler.spider)

    def process_request(self, request: Request) -> None:
        host = host_of(request.url)
        if not (source := self._sources.get(request.meta.get("source", 0))):
            if proxy := self._proxies.get(host):
                request.meta.setdefault("proxy", proxy)
            return
        if source.proxy:
            self._proxies[host] = request.meta["proxy"] = source.proxy
        is_own = host == host_of(source.url)
        for name, value in source.headers.items():
            if is_own:
                request.headers[name] = value
            else:
                request.headers.pop(name, None)
        if is_own and source.cookies:
            request.cookies = [{"name": name, "value": value} for name, value in source.cookies.items()]
