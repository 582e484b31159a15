"""``--workers N``: further processes on this machine that share the crawl."""

import asyncio
import os
import sys

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import DontCloseSpider

from webclassify.crawling._scrapy import Load

EXTRA_WORKER = "WEBCLASSIFY_EXTRA_WORKER"


class LocalWorkers:
    """Each runs this process's own command. This one stays until they are done, so the run cannot end before a slow
    starter has joined it, and the closing report counts everyone's work.
    """

    def __init__(self, crawler: Crawler, size: int) -> None:
        self._crawler = crawler
        self._size = size
        self._processes: list[asyncio.subprocess.Process] = []
        crawler.signals.connect(self._start, signals.spider_opened)
        crawler.signals.connect(self._stay, signals.spider_idle)
        crawler.signals.connect(self._stop, signals.spider_closed)

    async def _start(self) -> None:
        command = [sys.executable, *sys.orig_argv[1:], "-s", "LOG_FILE_APPEND=1"]
        for _ in range(self._size):
            # In a session of its own, or Ctrl-C would reach it twice, which Scrapy takes as "drop everything".
            process = await asyncio.create_subprocess_exec(
                *command, env=os.environ | {EXTRA_WORKER: "1"}, start_new_session=True
            )
            self._processes.append(process)
        self._all_done = asyncio.gather(*(process.wait() for process in self._processes))
        self._all_done.add_done_callback(lambda _: Load(self._crawler).wake())

    def _stay(self) -> None:
        if not self._all_done.done():
            raise DontCloseSpider

    async def _stop(self) -> None:
        for process in self._processes:
            if process.returncode is None:
                process.terminate()
        await self._all_done
