"""Record the settings that shape a run's results, for the manifest of an export."""

from typing import Self

from scrapy.crawler import Crawler

from webclassify.actions.results.manifest import without_secrets
from webclassify.spiders.base import spider_of
from webclassify.store.provenance import save_settings

# Only these, since any other setting may hold a password.
RECORDED = (
    *("AUTOTHROTTLE_ENABLED", "AUTOTHROTTLE_START_DELAY", "AUTOTHROTTLE_TARGET_CONCURRENCY", "CLOSESPIDER_ITEMCOUNT"),
    *("CLOSESPIDER_PAGECOUNT", "CLOSESPIDER_TIMEOUT", "CONCURRENT_REQUESTS", "CONCURRENT_REQUESTS_PER_DOMAIN"),
    *("DEPTH_LIMIT", "DOWNLOAD_DELAY", "DOWNLOAD_MAXSIZE", "DOWNLOAD_TIMEOUT", "REDIRECT_MAX_TIMES", "RETRY_TIMES"),
    *("ROBOTSTXT_OBEY", "SCHEDULER", "URLLENGTH_LIMIT", "USER_AGENT", "WEBCLASSIFY_MAX_WAIT", "WEBCLASSIFY_WEIGHTS"),
)


class Provenance:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = spider_of(crawler).run
        settings = {name: str(value) for name in RECORDED if (value := crawler.settings.get(name)) is not None}
        with run.transaction() as connection:
            save_settings(connection, run.id, without_secrets(settings))
        return cls()
