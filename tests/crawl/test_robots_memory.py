import asyncio
from types import SimpleNamespace

import pytest
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response
from scrapy.statscollectors import StatsCollector

from webclassify.crawling.middlewares import robots


@pytest.fixture
def asked_after(monkeypatch):
    """Request a page of each host at the given second, and return the hosts whose robots.txt was fetched."""

    def run(*visits):
        asked, clock = [], SimpleNamespace(now=0)

        async def download(request):
            asked.append(request.url.split("/")[2])
            return Response(request.url, body=b"User-agent: *\nDisallow: /private")

        monkeypatch.setattr(robots, "time", SimpleNamespace(monotonic=lambda: clock.now))
        crawler = Crawler(Spider, {"ROBOTSTXT_OBEY": True})
        crawler.stats, crawler.engine = StatsCollector(crawler), SimpleNamespace(download_async=download)
        middleware = robots.RobotsMiddleware(crawler)

        async def visit_all():
            for host, clock.now in visits:
                with pytest.raises(IgnoreRequest):
                    await middleware.process_request(Request(f"http://{host}/private"))

        asyncio.run(visit_all())
        return asked

    return run


def test_rules_are_read_again_after_a_day(asked_after):
    assert asked_after(("a", 0), ("a", 23 * 3600), ("b", 23 * 3600), ("a", 25 * 3600)) == ["a", "b", "a"]


def test_oldest_rules_make_room(asked_after, monkeypatch):
    monkeypatch.setattr(robots, "REMEMBERED_SITES", 2)

    assert asked_after(*((host, 0) for host in "abacba")) == list("abca")
