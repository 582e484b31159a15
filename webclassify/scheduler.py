"""Hand out the frontier's best link whose host is free."""

import asyncio
import time
from collections import defaultdict
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.crawler import Crawler

from webclassify.page.urls import host_of
from webclassify.spiders.base import SEED_PRIORITY, FrontierSpider
from webclassify.store.database import DatabaseUnavailableError
from webclassify.store.hosts import Host

HOSTS_IN_VIEW = 64  # beside the busy ones
PATIENCE_SECONDS = 5.0  # a host that is busy for longer no longer holds up the worse links
POLL_SECONDS = 0.25
SLOW_START_REQUESTS = 30  # after each so many, one more request may be under way
SLOW_START_SECONDS = 1.0  # a slower request holds up no other


class FrontierScheduler(BaseScheduler):
    """A request is built, and its link leased, only when it can leave at once.

    Requests that wait in the downloader were chosen on old knowledge, and would erode the best-first order.
    Redirects, retries and later parts belong to a link that is already leased: they wait in memory and go first.
    """

    def __init__(self, spider: FrontierSpider[Any], max_wait: float) -> None:
        self._spider = spider
        self._frontier = spider.frontier
        self._max_wait = max_wait
        self._follow_ups: list[Request] = []
        self._leased = 0
        self._alarm: asyncio.TimerHandle | None = None
        spider.scheduled_from_frontier = True

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not isinstance(crawler.spider, FrontierSpider):
            return Scheduler.from_crawler(crawler)  # for scrapy shell, and spiders of the user's own
        return cls(crawler.spider, crawler.settings.getfloat("WEBCLASSIFY_MAX_WAIT"))

    def close(self, reason: str) -> None:
        if self._alarm:
            self._alarm.cancel()

    def enqueue_request(self, request: Request) -> bool:
        self._follow_ups.append(request)
        self._spider.crawler.stats.inc_value("scheduler/enqueued")
        return True

    def has_pending_requests(self) -> bool:
        if self._spider.run.budget_spent or self._spider.error:
            return False
        try:
            with self._spider.run.database.read() as connection:
                queued = self._frontier.hosts.leading(connection, time.time() + self._max_wait, 1)
                return bool(self._follow_ups or queued or self._frontier.leased_elsewhere(connection))
        except DatabaseUnavailableError as error:
            self._spider.abort(error)
            return False

    def next_request(self) -> Request | None:
        if self._spider.run.budget_spent or self._spider.error or self._has_enough_under_way():
            return None
        busy_since = self._busy_hosts()
        try:
            request = self._next_follow_up(busy_since) or self._next_from_frontier(busy_since)
        except DatabaseUnavailableError as error:
            self._spider.abort(error)
            return None
        if request:
            request.meta["handed_out_at"] = time.time()
            self._spider.crawler.stats.inc_value("scheduler/dequeued")
        else:
            self._wake_in(POLL_SECONDS)  # other workers may add links
        return request

    def _has_enough_under_way(self) -> bool:
        """Replies that are not read yet count too: each may hold a better link than any in the queue."""
        engine = self._spider.crawler.engine
        unread = len(engine.scraper.slot.active) if engine.scraper.slot else 0
        return 0 < engine.downloader.total_concurrency <= len(engine.downloader.active) + unread

    def _next_follow_up(self, busy_since: dict[str, float]) -> Request | None:
        for request in self._follow_ups:
            if (host := host_of(request.url)) not in busy_since:
                with self._spider.run.database.read() as connection:
                    wait = self._frontier.hosts.ready_at(connection, host) - time.time()
                # A wait that is too long is for the middleware, which gives the link back.
                if not 0 < wait <= self._max_wait:
                    self._follow_ups.remove(request)
                    return request
                self._wake_in(wait)
        return None

    def _next_from_frontier(self, busy_since: dict[str, float]) -> Request | None:
        with self._spider.run.database.read() as connection:
            count = HOSTS_IN_VIEW + len(busy_since)
            hosts = self._frontier.hosts.leading(connection, time.time() + PATIENCE_SECONDS, count)
        if not (host := self._choose(hosts, busy_since)) or self._is_too_early_for(host):
            return None
        with self._frontier.transaction() as connection:
            lead = self._frontier.lease(connection, host.name)
        self._leased += 1
        return self._spider.request_for(lead) if lead else None

    def _is_too_early_for(self, host: Host) -> bool:
        """A best-first crawl starts slowly: its first pages teach the most about which link is best."""
        if not self._spider.worth_waiting_below or host.best >= SEED_PRIORITY:
            return False
        slow = time.time() - SLOW_START_SECONDS
        active = self._spider.crawler.engine.downloader.active
        overdue = sum(request.meta.get("handed_out_at", 0) < slow for request in active)
        return self._spider.pages_under_way() - overdue > self._leased // SLOW_START_REQUESTS

    def _choose(self, hosts: list[Host], busy_since: dict[str, float]) -> Host | None:
        now, share, floor = time.time(), self._spider.worth_waiting_below, None
        for host in hosts:
            if floor is not None and host.best < floor:
                break
            if host.ready_at > now:
                self._wake_in(host.ready_at - now)
            elif host.name not in busy_since:
                return host
            if floor is None and share and now - busy_since.get(host.name, now) < PATIENCE_SECONDS:
                floor = share * host.best
        return None

    def _busy_hosts(self) -> dict[str, float]:
        """The hosts that cannot take another request now, each with the time of its oldest one."""
        downloader = self._spider.crawler.engine.downloader
        active = defaultdict(list)
        for request in downloader.active:
            active[host_of(request.url)].append(request.meta.get("handed_out_at", time.time()))
        busy = {}
        for host, starts in active.items():
            slot = downloader.slots.get(host)
            if not slot or len(starts) >= slot.concurrency or (slot.delay and len(starts) > len(slot.transferring)):
                busy[host] = min(starts)
        return busy

    def _wake_in(self, seconds: float) -> None:
        """Left alone, the engine would ask again only after five seconds."""
        loop = asyncio.get_running_loop()
        if self._alarm and self._alarm.when() <= loop.time() + seconds:
            return
        if self._alarm:
            self._alarm.cancel()
        self._alarm = loop.call_later(seconds, self._wake)

    def _wake(self) -> None:
        self._alarm = None
        if slot := self._spider.crawler.engine._slot:
            slot.nextcall.schedule()
