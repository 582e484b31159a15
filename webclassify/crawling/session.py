"""One worker's front to a run: its frontier, its budget, the hosts' turns and the counts.

    next() ─► request ─► reply ─► the spider reads ─► pipelines ─► settle(visit, outcome)

Every visit ends in ``settle``, and nothing else marks a link as done, failed or queued again.
"""

import math
import time
from bisect import insort
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import sqlalchemy as sa
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.utils.defer import deferred_from_coro

from webclassify.crawling.failures import failure_of, requeue_failures, requeue_owed
from webclassify.crawling.frontier import Frontier, Head
from webclassify.crawling.hosts import Host
from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.outcomes import AlreadyFetched, Kind, Outcome, Released, VisitError
from webclassify.crawling.rules import UrlRules
from webclassify.crawling.verdict import Finding
from webclassify.crawling.visit import Visit, new_token
from webclassify.entities import Verdict
from webclassify.errors import Cause, DatabaseUnavailableError, UserError
from webclassify.page.urls import host_of, url_key
from webclassify.store.database import retry_on_clash
from webclassify.store.runs import Run

LONGEST_PAUSE = 24 * 3600  # a mistyped header must not shut a host out for good
DOWN_AFTER, DOWN_PAUSE = 5, 900  # links on end that get no answer; seconds

# It writes the rows of the visits that it is given, in the transaction that settles them, and gives their outcomes.
Writer = Callable[[sa.Connection, Sequence[Visit]], Sequence[Outcome]]


@dataclass(frozen=True)
class Policy:
    """What the session must know of the spider's."""

    seeds: Sequence[Lead]
    request_for: Callable[[Visit], Request]
    in_scope: Callable[[str], bool]
    findings: Callable[[], Sequence[Finding]]
    # The scheduler waits for a busy host rather than fetch a link worth less than this share of that host's best.
    worth_waiting_below: float | None = None
    has_topic: bool = False
    rules: UrlRules = field(default_factory=UrlRules)
    is_link: Callable[[Lead], bool] = lambda _: True  # as against a place to start from, which needs no ``allow``
    count_dead_links: Callable[[], int] = lambda: 0


class Session:
    def __init__(self, crawler: Crawler, run: Run, policy: Policy) -> None:
        self.run, self.policy, self.database = run, policy, run.database
        self.error: UserError | None = None  # why the run cannot go on, or has failed
        self.is_last = False  # to have left the run
        self.on_queued: Callable[[Sequence[Lead]], None] = lambda _: None
        self.on_budget_spent: Callable[[], None] = lambda: None
        self._crawler, self._frontier = crawler, Frontier(run)
        self._max_depth = crawler.settings.getint("DEPTH_LIMIT") or math.inf
        self._max_length = crawler.settings.getint("URLLENGTH_LIMIT") or math.inf
        self._after_commit: list[Callable[[], object]] = []
        self._led_to: deque[tuple[int, int]] = deque(maxlen=1000)  # recent redirects to a taken link: target, source
        self._unanswered = Counter[str]()
        self._seeds = {lead.url for lead in policy.seeds}
        with self.transaction() as connection:
            self._frontier.hosts.forgive(connection)
            self._frontier.reclaim(connection)
            requeue_owed(connection, run.crawl_id, run.id)
            self._frontier.requeue_due(connection)
            self._frontier.revisit(connection, policy.seeds)
            if run.is_alone:
                self._readmit(connection)

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Under the crawl's lock. It may be repeated, so change what is in memory only ``after_commit``."""
        self._after_commit = []
        with self._frontier.transaction() as connection:
            yield connection
        for action in self._after_commit:
            action()

    def after_commit(self, action: Callable[[], object]) -> None:
        self._after_commit.append(action)

    # Allow and deny. A link that they rule out is set aside, and comes back when they change.

    def sift_queue(self) -> None:
        """Call it once all that earlier runs have left is queued again."""
        if self.policy.rules and self.run.is_alone:
            with self.stopping_on_database_errors(), self.transaction() as connection:
                for leads in self._frontier.walk(connection, "queued"):
                    self._frontier.forget(connection, refused := list(filter(self._refusal, leads)))
                    self._set_aside(connection, refused)

    def require_allowed(self, visit: Visit, url: str, *, is_file: bool) -> None:
        """For what is not seen as a link: a redirect's target, a later part or a file."""
        if self.policy.rules and url not in self._seeds:
            is_link = self.policy.is_link(visit.lead) and not (is_file or visit.bodies)
            if refusal := self.policy.rules.refusal(url, is_link=is_link):
                self.count(f"dropped/{refusal}")
                raise VisitError(Cause.DENIED)

    def _refusal(self, lead: Lead) -> str | None:
        if not self.policy.rules or lead.url in self._seeds:
            return None
        return self.policy.rules.refusal(lead.url, is_link=self.policy.is_link(lead))

    def _set_aside(self, connection: sa.Connection, leads: Sequence[Lead]) -> None:
        for refusal, links in Counter(map(self._refusal, self._frontier.set_aside(connection, leads))).items():
            self.after_commit(partial(self.count, f"dropped/{refusal}", links))

    def _readmit(self, connection: sa.Connection) -> None:
        rules = [list(self.policy.rules.allow), list(self.policy.rules.deny)]
        if self.run.load_state(connection).get("rules", [[], []]) != rules:
            self.run.save_state(connection, rules=rules)
            requeue_failures(connection, self.run.crawl_id, Cause.DENIED)
            for leads in self._frontier.walk(connection, "denied"):
                self._frontier.readmit(connection, [lead for lead in leads if not self._refusal(lead)])

    # From the queue to a request

    def has_work(self, within: float) -> bool:
        """Whether a link can leave in so many seconds, or another worker may yet find one."""
        with self.database.read() as connection:
            queued = self._frontier.hosts.leading(connection, time.time() + within, 1)
            return bool(queued or self._frontier.leased_elsewhere(connection))

    def leading_hosts(self, within: float, count: int) -> list[Host]:
        with self.database.read() as connection:
            return self._frontier.hosts.leading(connection, time.time() + within, count)

    def next(self, hosts: list[Host], choose: Callable[[list[Host]], Host | None], room: int) -> list[Request]:
        """Lease the best link of each host that ``choose`` picks, up to ``room``, in one transaction."""
        if not (host := choose(hosts)):
            return []
        token, chosen = new_token(), list[int]()
        heads: dict[str, deque[Head]] = {}
        with self.transaction() as connection:
            while host:
                hosts.remove(host)
                if host.name not in heads:
                    heads[host.name] = deque(self._frontier.heads(connection, host.name, room + 1))
                if queue := heads[host.name]:
                    chosen.append(queue.popleft().id)
                if queue:
                    insort(hosts, host._replace(best=queue[0].priority), key=lambda other: -other.best)
                host = choose(hosts) if len(chosen) < room else None
            visits = self._frontier.lease(connection, chosen, token)
        return [self.policy.request_for(visit) for visit in visits]

    def claim(self, visit: Visit, url: str) -> None:
        """Lease to the visit a URL that it has come to: a redirect's target, or a later part of its page."""
        key = visit.lead.key if url == visit.lead.url else url_key(url)
        if key in visit.keys or (visit.keys and not visit.leases_targets):
            return
        is_seed, is_needed = visit.lead.depth == 0, bool(visit.bodies)  # even if a link has led there before
        if not (is_seed or is_needed or self.policy.in_scope(url)):
            raise VisitError("redirected out of scope")
        with self.transaction() as connection:
            lead = replace(visit.lead, url=url, key=key)
            is_leased = self._frontier.lease_target(connection, lead, visit.token, again=is_seed)
            failure = None if is_leased else failure_of(connection, self.run.crawl_id, key)
        if is_leased:
            visit.keys.append(key)
        elif not is_needed:
            if visit.keys and not failure:
                self._led_to.append((key, visit.lead.key))
            raise failure or AlreadyFetched

    # Turns and budget. They are kept in the database, so they hold across workers and restarts.

    def wait_for(self, host: str) -> float:
        with self.database.read() as connection:
            return self._frontier.hosts.ready_at(connection, [host])[host] - time.time()

    def take_turns(self, turns: Sequence[tuple[str, float]]) -> list[float | Released]:
        """For each host and its gap between requests: take its turn and pay, or give the seconds still to wait."""
        waits: list[float | Released] = []
        with self.transaction() as connection:
            ready_at = self._frontier.hosts.ready_at(connection, {host for host, _ in turns})
            for host, gap in turns:
                wait = max(0, ready_at[host] - time.time())
                waits.append(wait if wait or self.run.spend(connection) else Released())
                if gap and waits[-1] == 0:
                    ready_at[host] = time.time() + min(gap, LONGEST_PAUSE)
                    self._frontier.hosts.pause(connection, host, ready_at[host])
        return waits

    def pause(self, host: str, seconds: float) -> None:
        with self.transaction() as connection:
            self._frontier.hosts.pause(connection, host, time.time() + min(seconds, LONGEST_PAUSE))

    # The end of a visit

    def settle(self, visits: Sequence[Visit], write: Writer) -> None:
        """Commit the visits' rows, their links and their done-marks, all or none, and set their ``outcome``.

        A visit whose lease has passed to another is not written, and counts as released.
        """
        with self.stopping_on_database_errors():
            retry_on_clash(lambda: self._settle(visits, write))
        for visit in visits:
            outcome = visit.outcome = visit.outcome or Outcome(Kind.RELEASED)
            self.count(
                f"failures/{outcome.reason}" if outcome.is_failure else f"pages/{outcome.reason or outcome.kind}"
            )
            self._watch_host(visit, outcome)
        if self.run.budget_spent:
            self.on_budget_spent()

    def _watch_host(self, visit: Visit, outcome: Outcome) -> None:
        """Pause a host that is down. Links that have failed before do not count, or a few could keep it paused."""
        host = host_of(visit.lead.url)
        if not outcome.blames_host:
            if outcome.kind is not Kind.RELEASED:
                self._unanswered.pop(host, None)
        elif not visit.was_owed:
            self._unanswered[host] += 1
            if self.is_down(host):
                with self.stopping_on_database_errors(), self.transaction() as connection:
                    self._frontier.hosts.pause(connection, host, time.time() + DOWN_PAUSE, is_down=True)

    def is_down(self, host: str) -> bool:
        return self._unanswered[host] >= DOWN_AFTER

    def _settle(self, visits: Sequence[Visit], write: Writer) -> None:
        with self.transaction() as connection:
            held = self._frontier.held(connection, visits)
            settled = list(zip(held, write(connection, held) if held else (), strict=True))
            self._frontier.settle(connection, settled, self._led_to)
            new = self._queue(connection, [outcome for _, outcome in settled])
        for visit, outcome in settled:
            visit.outcome = outcome
        self.on_queued(new)

    def _queue(self, connection: sa.Connection, outcomes: Sequence[Outcome]) -> list[Lead]:
        """Queue the leads that the rules and Scrapy's limits let in, and return those not queued before."""
        once, again, too_long, refused = list[Lead](), list[Lead](), list[Lead](), list[Lead]()
        for outcome in outcomes:
            for lead in outcome.leads:
                if lead.depth > self._max_depth:
                    self.after_commit(lambda: self.count("dropped/too deep"))
                elif self._refusal(lead):
                    refused.append(lead)
                elif len(lead.url) > self._max_length:
                    too_long.append(lead)
                else:
                    (again if outcome.leads_come_again else once).append(lead)
        self._set_aside(connection, refused)
        self._frontier.refuse(connection, too_long, f"URL longer than {self._max_length} characters")
        return self._frontier.add(connection, once) + self._frontier.revisit(connection, again)

    # The queue, for a spider that orders it

    def queued(self, count: int | None = None) -> list[Lead]:
        """The best links, first."""
        with self.database.read() as connection:
            return self._frontier.best_queued(connection, count)

    def queued_after(self, place: int, span: int) -> tuple[list[Lead], int]:
        with self.database.read() as connection:
            return self._frontier.queued_after(connection, place, span)

    def settled_keys(self, count: int) -> Sequence[int]:
        with self.database.read() as connection:
            return self._frontier.settled_keys(connection, count)

    def rescore(self, connection: sa.Connection, changes: Sequence[Change]) -> None:
        self._frontier.rescore(connection, changes)

    def take(self, lead: Lead) -> Visit:
        """A visit to a queued link that is to be settled without a request."""
        self.claim(visit := Visit(lead, new_token()), lead.url)
        return visit

    def has_untried_seed(self) -> bool:
        with self.database.read() as connection:
            return self._frontier.any_queued(connection, self.policy.seeds)

    # The worker

    def beat(self) -> None:
        """Show that this worker lives, and take over the links of dead ones."""
        with self.stopping_on_database_errors(), self.transaction() as connection:
            self.run.report_alive(connection)
            self._frontier.reclaim(connection)

    def leave(self, verdict: Verdict | None, problem: str | None = None) -> None:
        try:
            with self.transaction() as connection:
                is_last = self.run.leave(connection, verdict, problem)
                self._frontier.reclaim(connection)
            self.is_last |= is_last
        except DatabaseUnavailableError as error:
            self.error = self.error or error

    @contextmanager
    def stopping_on_database_errors(self) -> Iterator[None]:
        try:
            yield
        except DatabaseUnavailableError as error:
            self.abort(error)

    def abort(self, error: UserError) -> None:
        """Stop the crawl, resumably, with a message and a non-zero exit status."""
        if not self.error:
            self.error = error
            self.close("error")

    @property
    def is_running(self) -> bool:
        return self._crawler.engine.running

    def close(self, reason: str) -> None:
        if self.is_running and self._crawler.engine.spider:
            deferred_from_coro(self._crawler.engine.close_spider_async(reason=reason))

    def count(self, stat: str, amount: Any = 1) -> None:
        self._crawler.stats.inc_value(f"webclassify/{stat}", amount)
