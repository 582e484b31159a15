"""Send the user's headers, cookies and passwords to the hosts that they are meant for, and to no other."""

from typing import Any, Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.defaultheaders import DefaultHeadersMiddleware
from scrapy.http import Headers, Response

from webclassify.crawling.network.credentials import is_public
from webclassify.spiders.base import FrontierSpider, spider_of


class PublicHeadersMiddleware(DefaultHeadersMiddleware):
    """Those of ``DEFAULT_REQUEST_HEADERS`` that any host may see. The others count as the seeds' credentials."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        is_ours = isinstance(crawler.spider, FrontierSpider)
        headers = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS").items()
        return cls([(name, value) for name, value in headers if value is not None and (is_public(name) or not is_ours)])


class ProxyMiddleware:
    """A source's proxy, set anew for each request, before Scrapy moves its password into a header."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_request(self, request: Request) -> None:
        if proxy := self._spider.proxy_for(request):
            request.meta["proxy"] = proxy


class CredentialsMiddleware:
    """They are on a request only while it is under way, so that no redirect, retry or queue takes them along."""

    def __init__(self, spider: FrontierSpider[Any]) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(spider_of(crawler))

    def process_request(self, request: Request) -> None:
        keyring = self._spider.keyring_for(request)
        jar = (request.headers.get("Cookie") or b"").decode(errors="replace")
        if request.meta.get("render"):
            request.meta["keyring"] = keyring  # a browser makes many requests for one page
        elif added := keyring.for_url(request.url).as_headers(jar):
            request.meta["public_headers"] = request.headers.copy()
            request.headers.update(added)

    def process_response(self, request: Request, response: Response) -> Response:
        self._take_off(request)
        return response

    def process_exception(self, request: Request, exception: Exception) -> None:
        self._take_off(request)

    @staticmethod
    def _take_off(request: Request) -> None:
        request.meta.pop("keyring", None)
        if "public_headers" in request.meta:
            request.headers = Headers(request.meta.pop("public_headers"))
