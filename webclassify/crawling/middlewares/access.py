"""Let a request go only where it does no harm, and with the secrets that are meant for its host alone."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares.defaultheaders import DefaultHeadersMiddleware
from scrapy.http import Headers, Response

from webclassify.crawling.access import Access
from webclassify.crawling.components import find, require
from webclassify.crawling.network.credentials import is_public
from webclassify.crawling.outcomes import LeftAlone, TryLater
from webclassify.crawling.session import Session
from webclassify.crawling.visit import visit_of
from webclassify.page.controls import is_control


class AdmissionMiddleware:
    """It sees each request first, and each redirect's target: before robots.txt is asked for, by the same proxy."""

    def __init__(self, access: Access, session: Session | None) -> None:
        self._access, self._session = access, session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(require(crawler, Access), find(crawler, Session))

    def process_request(self, request: Request) -> None:
        visit, source = visit_of(request), self._access.source_of(request)
        if visit and self._session:
            self._session.require_allowed(visit, request.url, is_file=request.meta.get("is_file", False))
            if not request.meta.get("is_file"):
                self._session.claim(visit, request.url)
        # Links are judged where they are found. This holds for redirects, refreshes and what is queued already.
        if request.url not in self._access.seeds and is_control(request.url, visit.lead.anchor if visit else ""):
            raise LeftAlone("left alone: it may change something")
        if source and source.locked:
            raise TryLater(source.locked)
        if proxy := self._access.proxy_for(request):
            request.meta["proxy"] = proxy


class PublicHeadersMiddleware(DefaultHeadersMiddleware):
    """Those of ``DEFAULT_REQUEST_HEADERS`` that any host may see. The others count as the seeds' credentials."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        headers, is_ours = crawler.settings.getdict("DEFAULT_REQUEST_HEADERS").items(), find(crawler, Access)
        return cls([(name, value) for name, value in headers if value is not None and (is_public(name) or not is_ours)])


class CredentialsMiddleware:
    """They are on a request only while it is under way, so that no redirect, retry or queue takes them along."""

    def __init__(self, access: Access) -> None:
        self._access = access

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(require(crawler, Access))

    def process_request(self, request: Request) -> None:
        jar = (request.headers.get("Cookie") or b"").decode(errors="replace")
        if added := self._access.keyring_for(request).for_url(request.url).as_headers(jar):
            request.meta["public_headers"] = request.headers.copy()
            request.headers.update(added)

    def process_response(self, request: Request, response: Response) -> Response:
        self.process_exception(request)
        return response

    def process_exception(self, request: Request, exception: Exception | None = None) -> None:
        if "public_headers" in request.meta:
            request.headers = Headers(request.meta.pop("public_headers"))
