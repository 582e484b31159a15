"""Hand out the frontier's best links whose hosts are free."""

import asyncio
import time
from bisect import insort
from collections import Counter, deque
from typing import Any

from scrapy import Request
from scrapy.core.downloader import Downloader
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.crawler import Crawler

from webclassify.crawling._scrapy import pages_under_way, wake
from webclassify.crawling.frontier import Head
from webclassify.crawling.hosts import Host
from webclassify.crawling.lead import Lead
from webclassify.errors import DatabaseUnavailableError
from webclassify.page.urls import host_of
from webclassify.spiders.base import SEED_PRIORITY, FrontierSpider

HOSTS_IN_VIEW = 64  # beside those with a request under way
PATIENCE_SECONDS = 5.0  # a host that is busy for longer no longer holds up the worse links
WORTH_PATIENCE = 0.25  # the less a link promises than this, the worse the links that may pass it
POLL_SECONDS = 0.25
SLOW_START_REQUESTS = 30  # after each so many, one more request may be under way
SLOW_START_BUDGET = 300  # and one more from the start for each so many of the budget, which can afford the misses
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
        self._leaving: deque[Lead] = deque()  # leased together; the engine takes them one by one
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
        if self._follow_ups or self._leaving:
            return True
        try:
            with self._spider.run.database.read() as connection:
                queued = self._frontier.hosts.leading(connection, time.time() + self._max_wait, 1)
                return bool(queued or self._frontier.leased_elsewhere(connection))
        except DatabaseUnavailableError as error:
            self._spider.abort(error)
            return False

    def next_request(self) -> Request | None:
        if self._spider.run.budget_spent or self._spider.error or self._room() <= 0:
            return None
        try:
            request = self._next_request()
        except DatabaseUnavailableError as error:
            self._spider.abort(error)
            return None
        if request:
            request.meta["handed_out_at"] = time.time()
            self._spider.crawler.stats.inc_value("scheduler/dequeued")
        else:
            self._wake_in(POLL_SECONDS)  # other workers may add links
        return request

    def _room(self) -> int:
        """Replies that are not read yet count too: each may hold a better link than any in the queue."""
        limit = self._spider.crawler.engine.downloader.total_concurrency
        return limit - pages_under_way(self._spider.crawler) if limit else HOSTS_IN_VIEW

    def _next_request(self) -> Request | None:
        if not self._leaving:
            load = _Load(self._spider.crawler.engine.downloader)
            if follow_up := self._next_follow_up(load):
                return follow_up
            self._leaving.extend(self._lease_best(load))
        return self._spider.request_for(self._leaving.popleft()) if self._leaving else None

    def _next_follow_up(self, load: "_Load") -> Request | None:
        for request in self._follow_ups:
            if not load.is_busy(host := host_of(request.url)):
                with self._spider.run.database.read() as connection:
                    wait = self._frontier.hosts.ready_at(connection, host) - time.time()
                # A wait that is too long is for the middleware, which gives the link back.
                if not 0 < wait <= self._max_wait:
                    self._follow_ups.remove(request)
                    return request
                self._wake_in(wait)
        return None

    def _lease_best(self, load: "_Load") -> list[Lead]:
        """As many links as can leave now, best first, in one transaction."""
        with self._spider.run.database.read() as connection:
            count = HOSTS_IN_VIEW + len(load.requests)
            hosts = self._frontier.hosts.leading(connection, time.time() + PATIENCE_SECONDS, count)
        if not (host := self._choose(hosts, load)):
            return []
        room, chosen = self._room(), list[int]()
        heads: dict[str, deque[Head]] = {}
        with self._frontier.transaction() as connection:
            while host and len(chosen) < room:
                hosts.remove(host)
                if host.name not in heads:
                    heads[host.name] = deque(self._frontier.heads(connection, host.name, room + 1))
                if queue := heads[host.name]:
                    chosen.append(queue.popleft().id)
                    load.add(host.name)
                    self._leased += 1
                if queue:
                    insort(hosts, host._replace(best=queue[0].priority), key=lambda other: -other.best)
                host = self._choose(hosts, load)
            return self._frontier.lease(connection, chosen)

    def _choose(self, hosts: list[Host], load: "_Load") -> Host | None:
        now, share, floor = time.time(), self._spider.worth_waiting_below, None
        for host in hosts:
            if floor is not None and host.best < floor:
                break
            if host.ready_at > now:
                self._wake_in(host.ready_at - now)
            elif not load.is_busy(host.name):
                return None if self._is_too_early_for(host, load) else host
            if floor is None and share and now - load.busy_since(host.name) < PATIENCE_SECONDS:
                floor = share * host.best * min(1, host.best / WORTH_PATIENCE)
        return None

    def _is_too_early_for(self, host: Host, load: "_Load") -> bool:
        """A best-first crawl starts slowly: its first pages teach the most about which link is best."""
        if not self._spider.worth_waiting_below or host.best >= SEED_PRIORITY:
            return False
        under_way = pages_under_way(self._spider.crawler) + load.added - load.overdue
        return under_way >= allowed_at_once(self._leased, self._spider.arguments.max_pages or 0)

    def _wake_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._alarm and self._alarm.when() <= loop.time() + seconds:
            return
        if self._alarm:
            self._alarm.cancel()
        self._alarm = loop.call_later(seconds, self._ring)

    def _ring(self) -> None:
        self._alarm = None
        wake(self._spider.crawler)


def allowed_at_once(leased: int, budget: int) -> int:
    return 1 + leased // SLOW_START_REQUESTS + budget // SLOW_START_BUDGET


class _Load:
    """The downloader's requests by host, and those that are about to join them."""

    def __init__(self, downloader: Downloader) -> None:
        self.requests: Counter[str] = Counter()
        self.added = self.overdue = 0
        self._slots = downloader.slots
        self._now = time.time()
        self._oldest: dict[str, float] = {}
        for request in downloader.active:
            host, since = host_of(request.url), request.meta.get("handed_out_at", self._now)
            self.requests[host] += 1
            self.overdue += self._now - since > SLOW_START_SECONDS
            self._oldest[host] = min(since, self._oldest.get(host, since))

    def add(self, host: str) -> None:
        self.requests[host] += 1
        self.added += 1

    def is_busy(self, host: str) -> bool:
        if not (count := self.requests[host]):
            return False
        slot = self._slots.get(host)
        return not slot or count >= slot.concurrency or bool(slot.delay and count > len(slot.transferring))

    def busy_since(self, host: str) -> float:
        return self._oldest.get(host, self._now) if self.is_busy(host) else self._now
