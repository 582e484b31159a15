"""What we need of Scrapy's engine that it has no public way to ask for."""

from scrapy.crawler import Crawler


def wake(crawler: Crawler) -> None:
    """Left alone, the engine would look for work again only after five seconds."""
    if slot := crawler.engine._slot:
        slot.nextcall.schedule()


def pages_under_way(crawler: Crawler) -> int:
    """Requests that are being downloaded, and replies that are not yet stored."""
    engine = crawler.engine
    return len(engine.downloader.active) + (len(engine.scraper.slot.active) if engine.scraper.slot else 0)
