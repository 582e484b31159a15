"""Scrapy's cookies, without its download of the public suffix list."""

from typing import Self

from scrapy.crawler import Crawler
from scrapy.downloadermiddlewares import cookies

from webclassify.page.urls import suffix_list


class CookiesMiddleware(cookies.CookiesMiddleware):
    """At the first cookie Scrapy would fetch that list, blocking the crawl, and past its proxy and address rules."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        cookies._split_domain = suffix_list()
        return super().from_crawler(crawler)
