"""Record the settings that shape a run's results, for the manifest of an export."""

from typing import Self

from scrapy.crawler import Crawler

from webclassify.actions.results.manifest import citable_settings
from webclassify.spiders.base import spider_of
from webclassify.store.harmless import CITED_SETTINGS
from webclassify.store.provenance import save_settings


class Provenance:
    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        run = spider_of(crawler).run
        settings = {name: str(value) for name in CITED_SETTINGS if (value := crawler.settings.get(name)) is not None}
        with run.transaction() as connection:
            save_settings(connection, run.id, citable_settings(settings))
        return cls()
