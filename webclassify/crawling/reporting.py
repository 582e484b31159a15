"""Accompany a run from its start to its end: keep the worker's heartbeat, and tell the user how the run is going."""

import logging
import time
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.utils.asyncio import create_looping_call

from webclassify.crawling.components import require
from webclassify.crawling.progress import Progress, control_example, progress_of
from webclassify.crawling.session import Session
from webclassify.crawling.verdict import counts, judge_run
from webclassify.entities import Verdict
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.settings import COMMANDS_MODULE
from webclassify.store.harmless import CITED_SETTINGS
from webclassify.store.provenance import save_settings

logger = logging.getLogger("webclassify")

HEARTBEAT_SECONDS = 5
_SHARE_OF_TIME = 0.01  # counting a huge frontier is slow, so there the line comes less often
_HEADINGS = {Verdict.COMPLETE: "Finished", Verdict.PARTIAL: "Partial", None: "Stopped"}
_QUERY = "SELECT label, published_at, title, url FROM pages ORDER BY id DESC LIMIT 10"


class Reporting:
    def __init__(self, session: Session, interval: float, cited: dict[str, str]) -> None:
        self._session, self._run, self._interval, self._cited = session, session.run, interval, cited
        self._heart, self._clock = create_looping_call(session.beat), create_looping_call(self._log_progress)
        self._quiet_until = 0.0

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        settings = crawler.settings
        cited = {name: str(value) for name in CITED_SETTINGS if (value := settings.get(name)) is not None}
        extension = cls(require(crawler, Session), settings.getfloat("WEBCLASSIFY_PROGRESS_INTERVAL"), cited)
        crawler.signals.connect(extension._start, signals.spider_opened)
        crawler.signals.connect(extension._conclude, signals.spider_closed)
        if settings["COMMANDS_MODULE"] != COMMANDS_MODULE:  # whose ``crawl`` prints the error, and exits with 1
            crawler.signals.connect(extension._log_error, signals.engine_stopped)
        return extension

    def _log_error(self) -> None:
        if self._session.error:
            logger.error("%s", self._session.error)

    def _start(self) -> None:
        run = self._run
        verb = "Joining" if not run.is_alone else "Resuming" if run.resumed else "Starting"
        logger.info("%s crawl %s (run %d) in %s", verb, run.crawl_name, run.id, run.database.location)
        if run.is_alone:
            with self._session.stopping_on_database_errors(), self._session.transaction() as connection:
                save_settings(connection, run.id, self._cited)  # for the manifest of an export
        self._heart.start(HEARTBEAT_SECONDS, now=False)
        if self._interval:
            self._clock.start(self._interval, now=False)

    def _log_progress(self) -> None:
        started = time.monotonic()
        if started >= self._quiet_until and (progress := self._progress()):
            logger.info("%s", self._line(progress))
            self._quiet_until = started + (time.monotonic() - started) / _SHARE_OF_TIME

    def _conclude(self, reason: str) -> None:
        session, is_finished = self._session, reason == "finished"
        for clock in (self._heart, self._clock):
            if clock.running:
                clock.stop()
        verdict, problem, progress = None, None, self._progress() if is_finished and not session.error else None
        with session.stopping_on_database_errors():
            if progress:
                # The budget may have gone on what an earlier run left queued.
                has_untried_seed = self._run.budget_spent and session.has_untried_seed()
                findings, dead = session.policy.findings(), session.policy.count_dead_links()
                verdict, problem = judge_run(progress, findings, has_untried_seed=has_untried_seed, dead_links=dead)
        session.leave(verdict, problem)
        if verdict is Verdict.FAILED:
            session.error = session.error or UserError(problem or "")
        if not session.error and (progress := progress or self._progress()):
            logger.info("%s", "\n  ".join(self._closing_lines(progress, verdict, problem)))

    def _closing_lines(self, progress: Progress, verdict: Verdict | None, problem: str | None) -> list[str]:
        lines = [f"{_HEADINGS[verdict]}: {self._line(progress)}", *([f"Owed:     {problem}"] if problem else [])]
        if progress.watched:
            lines += [f"Watched:  {progress.watched} more were left as collect stored them, and do not count as kept"]
        lines += [f"Labels:   {counts(progress.labels)}" if progress.labels else "Labels:   none"]
        lines += [f"Failures: {counts(progress.failures)}"]
        if progress.controls:
            with self._run.database.read() as connection:
                example = control_example(connection, self._run.id)
            lines += [f"Left alone: {progress.controls} links that may change something, as {example}"]
        if progress.denied:
            lines += [f"Ruled out: {progress.denied} links, by allow or deny. They come back if the rules change"]
        lines += [f"Database: {self._run.database.location}", f"Try:      {_QUERY};"]
        return lines + ["The same command goes on from here."] * bool(progress.queued or not verdict)

    def _progress(self) -> Progress | None:
        try:
            with self._run.database.read() as connection:
                return progress_of(connection, self._run.id)
        except DatabaseUnavailableError:
            return None

    def _line(self, progress: Progress) -> str:
        budget = f"/{progress.budget}" if progress.budget else ""
        copies = f" ({progress.duplicates} duplicate)" if progress.duplicates else ""
        harvest = f"harvest {progress.harvest:.0%}, " if self._session.policy.has_topic else ""
        return (
            f"fetched {progress.fetched}, requests {progress.requests}{budget}, kept {progress.kept}{copies}, "
            f"{harvest}queue {progress.queued}"
        )
