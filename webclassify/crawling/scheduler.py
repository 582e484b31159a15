"""Hand out the frontier's best links whose hosts are free."""

import asyncio
import time
from collections import Counter, deque
from typing import Any

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler, Scheduler
from scrapy.crawler import Crawler

from webclassify.crawling._scrapy import Load
from webclassify.crawling.components import find
from webclassify.crawling.hosts import Host
from webclassify.crawling.lead import SEED_PRIORITY
from webclassify.crawling.session import Session
from webclassify.crawling.visit import last_failure
from webclassify.page.urls import host_of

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
    Redirects and retries belong to a link that is already leased: they wait in memory and go first.
    """

    def __init__(self, session: Session, load: Load, max_wait: float) -> None:
        self._session, self._load, self._max_wait = session, load, max_wait
        self._follow_ups: list[Request] = []
        self._leaving: deque[Request] = deque()  # leased together; the engine takes them one by one
        self._leased = 0
        self._alarm: asyncio.TimerHandle | None = None

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Any:
        if not (session := find(crawler, Session)):
            return Scheduler.from_crawler(crawler)  # for scrapy shell, and spiders of the user's own
        return cls(session, Load(crawler), crawler.settings.getfloat("WEBCLASSIFY_MAX_WAIT"))

    def close(self, reason: str) -> None:
        if self._alarm:
            self._alarm.cancel()

    def enqueue_request(self, request: Request) -> bool:
        self._follow_ups.append(request)
        return True

    def has_pending_requests(self) -> bool:
        if self._session.error:
            return False
        if self._session.run.budget_spent:
            return any(map(last_failure, self._follow_ups))
        with self._session.stopping_on_database_errors():
            return bool(self._follow_ups or self._leaving or self._session.has_work(self._max_wait))
        return False

    def next_request(self) -> Request | None:
        if self._session.error or self._room() <= 0:
            return None
        if self._session.run.budget_spent:  # a retry goes as far as the middleware, which records its failure
            self._follow_ups = list(filter(last_failure, self._follow_ups))
            return self._follow_ups.pop() if self._follow_ups else None
        if not self._leaving:
            with self._session.stopping_on_database_errors():
                self._leaving.extend(self._next_requests(_Traffic(self._load)))
        if not self._leaving:
            self._wake_in(POLL_SECONDS)  # other workers may add links
            return None
        self._leaving[0].meta["handed_out_at"] = time.time()
        return self._leaving.popleft()

    def _room(self) -> int:
        """Replies that are not read yet count too: each may hold a better link than any in the queue."""
        return self._load.limit - self._load.pages if self._load.limit else HOSTS_IN_VIEW

    def _next_requests(self, traffic: "_Traffic") -> list[Request]:
        for request in self._follow_ups:
            if not traffic.is_busy(host := host_of(request.url)):
                # A wait that is too long is for the middleware, which gives the link back.
                if not 0 < (wait := self._session.wait_for(host)) <= self._max_wait:
                    self._follow_ups.remove(request)
                    return [request]
                self._wake_in(wait)
        hosts = self._session.leading_hosts(PATIENCE_SECONDS, HOSTS_IN_VIEW + len(traffic.requests))
        return self._session.next(hosts, lambda left: self._choose(left, traffic), self._room())

    def _choose(self, hosts: list[Host], traffic: "_Traffic") -> Host | None:
        now, share, floor = time.time(), self._session.policy.worth_waiting_below, None
        for host in hosts:
            if floor is not None and host.best < floor:
                break
            if host.ready_at > now:
                self._wake_in(host.ready_at - now)
            elif not traffic.is_busy(host.name):
                if share and self._is_too_early_for(host, traffic):
                    return None
                traffic.add(host.name)
                self._leased += 1
                return host
            if floor is None and share and now - traffic.busy_since(host.name) < PATIENCE_SECONDS:
                floor = share * host.best * min(1, host.best / WORTH_PATIENCE)
        return None

    def _is_too_early_for(self, host: Host, traffic: "_Traffic") -> bool:
        """A best-first crawl starts slowly: its first pages teach the most about which link is best."""
        under_way = self._load.pages + traffic.added - traffic.overdue
        return host.best < SEED_PRIORITY and under_way >= allowed_at_once(self._leased, self._session.run.budget or 0)

    def _wake_in(self, seconds: float) -> None:
        loop = asyncio.get_running_loop()
        if self._alarm and self._alarm.when() <= loop.time() + seconds:
            return
        if self._alarm:
            self._alarm.cancel()
        self._alarm = loop.call_later(seconds, self._ring)

    def _ring(self) -> None:
        self._alarm = None
        self._load.wake()


def allowed_at_once(leased: int, budget: int) -> int:
    return 1 + leased // SLOW_START_REQUESTS + budget // SLOW_START_BUDGET


class _Traffic:
    """The downloader's requests by host, and those that are about to join them."""

    def __init__(self, load: Load) -> None:
        self.requests: Counter[str] = Counter()
        self.added = self.overdue = 0
        self._load, self._now = load, time.time()
        self._oldest: dict[str, float] = {}
        for request in load.downloading:
            host, since = host_of(request.url), request.meta.get("handed_out_at", self._now)
            self.requests[host] += 1
            self.overdue += self._now - since > SLOW_START_SECONDS
            self._oldest[host] = min(since, self._oldest.get(host, since))

    def add(self, host: str) -> None:
        self.requests[host] += 1
        self.added += 1

    def is_busy(self, host: str) -> bool:
        return bool(self.requests[host]) and self._load.is_full(host, self.requests[host])

    def busy_since(self, host: str) -> float:
        return self._oldest.get(host, self._now) if self.is_busy(host) else self._now
