"""Fetch a whole site, then learn it."""

import shlex
import signal
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from threading import current_thread, main_thread
from typing import Any, Self, TypeVar

import sqlalchemy as sa
from scrapy import signals
from scrapy.crawler import Crawler

from webclassify.crawling.arguments import CrawlArguments
from webclassify.crawling.lead import Lead
from webclassify.errors import UserError
from webclassify.items import PageItem
from webclassify.learn.family import Family
from webclassify.learn.queries.site_graph import list_sites, save_page
from webclassify.learn.saved_pages import MAX_PAGES, linked_page
from webclassify.learn.sites import find_site, learn_site
from webclassify.page.urls import site_of, url_key
from webclassify.spiders.base import FrontierSpider

T = TypeVar("T")

_FAMILIES_TOLD = 10


class SiteSpider(FrontierSpider[CrawlArguments]):
    name = "site"
    arguments_class = CrawlArguments

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self._sites = {site_of(url) for url in self.arguments.seeds}

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._conclude, signals.engine_stopped)
        return spider

    def restore(self, state: dict[str, Any]) -> None:
        self._sites.update(state.get("sites", ()))

    def in_scope(self, url: str) -> bool:
        return site_of(url) in self._sites

    def judge(self, item: PageItem) -> None:
        page, lead = item.page, item.visit.lead
        if not lead.depth:
            self._sites.add(site_of(page.url))  # the seed may have moved to another domain
        depth = lead.depth + 1
        item.leads = [
            Lead(link.url, url_key(link.url), -depth, depth, link.anchor, page.url)
            for link in page.links
            if link.kind not in ("file", "control") and not (link.nofollow or page.nofollow) and self.in_scope(link.url)
        ]

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        visit = item.visit
        for part, body in zip(item.parts, visit.bodies, strict=True):
            is_first = part is item.parts[0]
            page = linked_page(part, visit.keys if is_first else [], is_seed=is_first and not visit.lead.depth)
            save_page(connection, self.run.crawl_id, page, body.data)
        if not visit.lead.depth:  # with those that other workers have found
            sites = self._sites.union(self.run.load_state(connection).get("sites", ()))
            self.run.save_state(connection, sites=sorted(sites))

    def _conclude(self) -> None:
        """The last worker to leave learns the site."""
        crawl, database = self.run.crawl_name, self.run.database
        options = f"--crawl {shlex.quote(crawl)}"
        if self.plan.db:
            options += " --db " + (shlex.quote(self.plan.db) if database.is_sqlite else "URL")
        if self.session.error or not self.session.is_last:
            return
        try:
            with database.read() as connection:
                if crawl not in (site.crawl for site in list_sites(connection)):
                    return
            if self.crawler.stats.get_value("finish_reason") == "shutdown":
                self.logger.info("To learn from the pages so far: webclassify site learn %s", options)
                return
            if find_site(database, crawl).pages > MAX_PAGES:
                self.logger.warning("Only the first %s pages are learned from.", f"{MAX_PAGES:,}")
            with _interruptible():
                self.logger.info("%s", _report(learn_site(database, crawl, self._tell_step), options))
        except KeyboardInterrupt:
            self.crawler.stats.set_value("finish_reason", "shutdown")
            self.logger.info("To learn from the pages so far: webclassify site learn %s", options)
        except UserError as error:
            self.session.error = error

    def _tell_step(self, steps: Iterable[T], description: str, /) -> Iterable[T]:
        self.logger.info("%s", description)
        return steps


@contextmanager
def _interruptible() -> Iterator[None]:
    """Scrapy's handlers only leave word for the event loop, which stands still while the site is learned."""
    numbers = (signal.SIGINT, signal.SIGTERM) if current_thread() is main_thread() else ()
    handlers = {number: signal.signal(number, signal.default_int_handler) for number in numbers}
    try:
        yield
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


def _report(families: Sequence[Family], options: str) -> str:
    pages, records = sum(family.pages for family in families), sum(family.records for family in families)
    lines = [f"Learned the site: pages {pages:,}, families {len(families):,}, records {records:,}"]
    lines += ["family   pages  fields  name"]
    lines += [
        f"{family.number:>6} {family.pages:>7,} {len(family.shown):>7}  {family.name}"
        for family in families[:_FAMILIES_TOLD]
    ]
    if len(families) > _FAMILIES_TOLD:
        lines.append(f"All:  webclassify site families {options}")
    if misfits := sum(family.pages - family.records for family in families if family.fields):
        lines.append(f"{misfits:,} did not fit: SELECT url, misfit FROM site_pages WHERE misfit IS NOT NULL;")
    lines.append(f"Try:  webclassify site tree {options}")
    if tabled := [family.number for family in families if family.records]:
        lines.append(f"      webclassify site table {tabled[0]} {options}")
        lines.append(f"      webclassify site export tables {options}")
    return "\n  ".join(lines)
