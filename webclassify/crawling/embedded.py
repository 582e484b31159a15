"""Run Scrapy inside another program, as often as it likes: for previews, and for ``webclassify.crawl``.

Each crawler gets a thread with an event loop of its own and no Twisted reactor, which could be started only once.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from threading import Event
from typing import Any, TypeVar

from scrapy import Spider, signals
from scrapy.crawler import Crawler
from scrapy.settings import Settings
from scrapy.spiderloader import SpiderLoader
from scrapy.utils.reactor import is_reactor_installed

from webclassify.crawling.access import Access
from webclassify.crawling.arguments import CrawlArguments
from webclassify.crawling.components import bring_settings, find, provide, require
from webclassify.crawling.fetching import Fetcher
from webclassify.crawling.progress import Progress, progress_of
from webclassify.crawling.session import Session
from webclassify.entities import Source
from webclassify.errors import UserError
from webclassify.settings import COMMANDS_MODULE, SPIDER_MODULES
from webclassify.store.runs import Run

T = TypeVar("T")

_SOMEONE_WAITS = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": False, "RETRY_ENABLED": False}


def run_crawl(
    spider: str | type[Spider],
    settings: Mapping[str, Any],
    arguments: Mapping[str, object],
    after_run: Callable[[Run], None] = lambda _: None,
) -> Progress:
    if isinstance(spider, str):
        loader = SpiderLoader(Settings({"SPIDER_MODULES": SPIDER_MODULES}))
        if spider not in loader.list():
            raise UserError(f"There is no spider {spider!r}. Name one of {', '.join(sorted(loader.list()))}.")
        spider = loader.load(spider)
    if not (isinstance(spider, type) and hasattr(spider, "arguments_class")):
        raise UserError("crawl takes a spider's name, or a subclass of one of webclassify's spiders.")
    crawler = _new_crawler(spider, {"COMMANDS_MODULE": COMMANDS_MODULE, **settings})  # we too raise the run's error
    given = {name: _as_text(value) for name, value in arguments.items() if value is not None}
    try:
        _run_to_end(crawler, **given)
        if (session := require(crawler, Session)).is_last:
            after_run(session.run)
        if session.error:
            raise session.error
        with session.database.read() as connection:
            return progress_of(connection, session.run.id)
    finally:
        if opened := find(crawler, Session):
            opened.leave(None)  # if it never began: this process lives on, and would count as a worker
            opened.database.close()


def _as_text(value: object) -> str:
    return "\n".join(map(str, value)) if isinstance(value, list | tuple | set) else str(value)


def _new_crawler(spider: type[Spider], settings: Mapping[str, Any]) -> Crawler:
    chosen = Settings({"TWISTED_REACTOR_ENABLED": is_reactor_installed(), "TWISTED_REACTOR": None})
    chosen.setdict(dict(settings), "cmdline")
    return Crawler(spider, chosen)


def _run_to_end(crawler: Crawler, **arguments: Any) -> None:
    """Ctrl-C lets the requests under way finish, and is then raised."""
    interrupted = Event()

    async def run() -> None:
        crawl = asyncio.ensure_future(crawler.crawl_async(**arguments))
        while not (await asyncio.wait([crawl], timeout=0.1))[0]:
            if interrupted.is_set() and crawler.engine.running:  # a stop before that would be lost
                await crawler.stop_async()
        crawl.result()

    with ThreadPoolExecutor(1) as thread:
        try:
            thread.submit(asyncio.run, run()).result()
        except KeyboardInterrupt:
            interrupted.set()
            raise


def with_fetcher(
    source: Source,
    work: Callable[[Fetcher], Awaitable[T]],
    settings: Mapping[str, Any] | None = None,
    on_robots: Callable[..., None] | None = None,
) -> T:
    """Do the work with the crawl's own downloader and a source's options, outside any crawl.

    ``on_robots`` gets Scrapy's signal ``robots_parsed``.
    """
    done: list[asyncio.Future[T]] = []

    class Errand(Spider):
        name = "preview"

        async def start(self) -> AsyncIterator[Any]:
            done.append(asyncio.ensure_future(work(Fetcher(self.crawler.engine.download_async))))
            await asyncio.wait(done)
            return
            yield

    crawler = _new_crawler(Errand, {**_SOMEONE_WAITS, **(settings or {})})
    if on_robots:
        crawler.signals.connect(on_robots, signals.robots_parsed)
    bring_settings(crawler.settings)
    provide(crawler, Access(crawler.settings, CrawlArguments((source.url,)), [source]))
    _run_to_end(crawler)
    return done[0].result()
