"""Tell the user how the crawl is going, and what it came to."""

import logging
import time
from typing import Any, Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from webclassify.crawling.progress import Progress, control_examples, progress_of
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.find.arguments import TopicArguments
from webclassify.spiders.base import FrontierSpider, spider_of

logger = logging.getLogger("webclassify")

_SHARE_OF_TIME = 0.01  # counting a huge frontier is slow, so there the line comes less often
_QUERY = "SELECT label, published_at, title, url FROM pages ORDER BY id DESC LIMIT 10"


class Reporting:
    def __init__(self, spider: FrontierSpider[Any], interval: float) -> None:
        self._spider = spider
        self._interval = interval
        self._clock = create_looping_call(self._log_progress)
        self._quiet_until = 0.0
        self._has_topic = isinstance(spider.arguments, TopicArguments)

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        extension = cls(spider_of(crawler), crawler.settings.getfloat("WEBCLASSIFY_PROGRESS_INTERVAL"))
        crawler.signals.connect(extension._start, signals.spider_opened)
        crawler.signals.connect(extension._conclude, signals.spider_closed)
        return extension

    def _start(self) -> None:
        run = self._spider.run
        verb = "Resuming" if run.resumed else "Starting"
        logger.info("%s crawl %s (run %d) in %s", verb, run.crawl_name, run.id, run.database.location)
        if self._interval:
            self._clock.start(self._interval, now=False)

    def _log_progress(self) -> None:
        started = time.monotonic()
        if started >= self._quiet_until and (progress := self._progress()):
            logger.info("%s", progress_line(progress, self._has_topic))
            self._quiet_until = started + (time.monotonic() - started) / _SHARE_OF_TIME

    def _conclude(self, reason: str) -> None:
        if self._clock.running:
            self._clock.stop()
        if self._spider.error or not (progress := self._progress()):
            return
        if reason == "finished" and progress.failures and not progress.read and not self._has_untried_seed():
            self._spider.error = UserError(f"No seed could be read: {_counts(progress.failures)}.")
            return
        lines = [
            f"{'Finished' if reason == 'finished' else 'Stopped'}: {progress_line(progress, self._has_topic)}",
            f"Labels:   {_counts(progress.labels)}",
            f"Failures: {_counts(progress.failures)}",
            f"Database: {self._spider.run.database.location}",
            f"Try:      {_QUERY};",
        ]
        if count := progress.watched:
            lines.insert(1, f"Watched:  {count} more were left as collect stored them, and do not count as kept")
        if progress.controls:
            lines.insert(3, f"Left alone: {progress.controls} links that may change something, as {self._a_control()}")
        if progress.queued or reason != "finished":
            lines.append("The same command goes on from here.")
        logger.info("%s", "\n  ".join(lines))

    def _a_control(self) -> str:
        with self._spider.run.database.read() as connection:
            return " ".join(control_examples(connection, self._spider.run.id, 1)[0]).strip()

    def _has_untried_seed(self) -> bool:
        """The budget may have gone on what an earlier run left queued."""
        spider = self._spider
        with spider.run.database.read() as connection:
            return spider.run.budget_spent and spider.frontier.any_queued(connection, spider.seed_leads())

    def _progress(self) -> Progress | None:
        try:
            with self._spider.run.database.read() as connection:
                return progress_of(connection, self._spider.run.id)
        except DatabaseUnavailableError:
            return None


def progress_line(progress: Progress, has_topic: bool) -> str:
    budget = f"/{progress.budget}" if progress.budget else ""
    duplicates = f" ({progress.duplicates} duplicate)" if progress.duplicates else ""
    harvest = f"harvest {progress.harvest:.0%}, " if has_topic else ""
    return f"fetched {progress.fetched}{budget}, kept {progress.kept}{duplicates}, {harvest}queue {progress.queued}"


def _counts(counts: dict[Any, int]) -> str:
    return ", ".join(f"{name or 'unknown'} ({count})" for name, count in counts.items()) or "none"
