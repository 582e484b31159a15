"""``scrapy crawl``, with a plain message and a non-zero exit status for what the user can put right."""

import argparse
import asyncio
import gc
import logging
import os
import sys
from collections import Counter
from typing import Any

from scrapy import signals
from scrapy.commands import crawl
from scrapy.exceptions import UsageError
from scrapy.settings import SETTINGS_PRIORITIES

from webclassify.cores import collect_garbage_seldom
from webclassify.crawling.components import find
from webclassify.crawling.logs import quieten_scrapy
from webclassify.crawling.sealed_settings import SEALED_SETTINGS, unpack_settings
from webclassify.crawling.workers import EXTRA_WORKER, LocalWorkers
from webclassify.errors import UserError
from webclassify.translation import in_the_locale, translate_logs

MAX_WORKERS = 64
_INTERRUPTED = 130


class Command(crawl.Command):
    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        parser.add_argument("--workers", type=int, default=1, metavar="N", help="processes that share the crawl")

    def process_options(self, args: list[str], opts: argparse.Namespace) -> None:
        # Scrapy would silently keep the last.
        for name, count in Counter(pair.partition("=")[0] for pair in opts.spargs).items():
            if count > 1:
                raise _misuse(f"{name} is given {count} times. Give it once, with commas.")
        super().process_options(args, opts)
        if "_job" in opts.spargs:  # under scrapyd. A job's last error is read from its log, and stored in English
            os.environ["LANGUAGE"] = "en"
        translate_logs()
        assert self.settings is not None
        if (self.settings.getpriority("LOG_LEVEL") or 0) <= SETTINGS_PRIORITIES["project"]:
            quieten_scrapy()
        if not 1 <= opts.workers <= MAX_WORKERS:
            raise _misuse(f"--workers must be from 1 to {MAX_WORKERS}.")
        if opts.workers > 1 and self.settings.getdict("FEEDS"):
            raise _misuse("workers cannot share a feed. Use `webclassify export` after.")
        # The spiders' libraries are loaded next. Little of them is garbage, and BLAS threads would only spin.
        gc.disable()
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if EXTRA_WORKER in os.environ:
            opts.workers = 1
            self.settings.set("LOG_LEVEL", "WARNING", priority="cmdline")

    def run(self, args: list[str], opts: argparse.Namespace) -> None:
        try:
            self._crawl(args, opts.spargs, opts.workers)
        except UserError as error:
            assert self.settings is not None
            if self.settings["LOG_FILE"]:
                logging.getLogger("webclassify").error("%s", error)
            print(in_the_locale(f"Error: {error}"), file=sys.stderr)
            self.exitcode = 1

    def _crawl(self, args: list[str], arguments: dict[str, Any], workers: int) -> None:
        from webclassify.crawling.session import Session  # with the spiders' libraries, once these may be loaded

        process = self.crawler_process
        assert process
        spiders = process.spider_loader.list()
        if not args or args[0] not in spiders:
            raise UserError(f"Name one spider: {', '.join(sorted(spiders))}.")
        if len(args) > 1:
            raise UserError(
                f"Unexpected {args[1]!r}. A spider's arguments are written -a NAME=VALUE, as in -a seeds=URL."
            )
        process.settings.setdict(unpack_settings(process.settings[SEALED_SETTINGS]), priority="cmdline")
        crawler = self._create_crawler(args[0])
        self._workers = LocalWorkers(crawler, workers - 1) if workers > 1 else None  # signals hold it only weakly
        started: Any = process.crawl(crawler, **arguments)
        outcome = started if isinstance(started, asyncio.Future) else started.asFuture(asyncio.get_event_loop())
        crawler.signals.connect(collect_garbage_seldom, signals.engine_started)
        process.start()
        if session := find(crawler, Session):
            if session.is_last and crawler.stats.get_value("finish_reason", "shutdown") != "shutdown":
                from webclassify.actions.running.delivery.sending import send_after_run

                send_after_run(session.run)
            session.database.close()  # SQLite then moves its log into the file, which can be copied alone
        if outcome.done() and not outcome.cancelled():
            outcome.result()
        if session and session.error:
            raise session.error
        if crawler.stats.get_value("finish_reason", "shutdown") == "shutdown":
            self.exitcode = _INTERRUPTED


def _misuse(cause: str) -> UsageError:
    return UsageError(in_the_locale(f"Error: {cause}"), print_help=False)
