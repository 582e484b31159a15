"""The races between workers, and what is owed, on real databases."""

import threading
from datetime import timedelta

import pytest
import sqlalchemy as sa
from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.statscollectors import StatsCollector

from tests.support.storing import select
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Kind, Outcome
from webclassify.crawling.session import Policy, Session
from webclassify.entities import Verdict
from webclassify.store.runs import Run, find_crawl
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier
from webclassify.watch.notices.diff import Version
from webclassify.watch.queries import tracking

SEED, LINK = Lead("http://a.example/", 1, 9), Lead("http://a.example/1", 2, 1, depth=1)


def join(database, budget=None, **arguments):
    crawler = Crawler(Spider)
    crawler.stats = StatsCollector(crawler)
    policy = Policy([SEED], lambda visit: Request(visit.lead.url, meta={"visit": visit}), lambda _: True, list)
    return Session(crawler, Run.join(database, "c", "topic", arguments, budget), policy)


def next_visit(session):
    requests = session.next(session.leading_hosts(0, 9), lambda hosts: next(iter(hosts), None), 1)
    return requests[0].meta["visit"] if requests else None


def settle(session, visit, kind, reason=None, **details):
    session.settle([visit], lambda *_: [Outcome(kind, reason, **details)])


def rows(database, query="SELECT state, outcome FROM frontier ORDER BY frontier.key"):
    return select(database, query)


def stall(session):
    with session.transaction() as connection:
        silence = sa.text("UPDATE workers SET seen_at = '2001-01-01 00:00:00' WHERE id = :id")
        connection.execute(silence, {"id": session.run.worker_id})


@pytest.mark.parametrize("kind", [Kind.FAILED, Kind.RELEASED, Kind.STORED])
@pytest.mark.parametrize("is_done", [False, True])
def test_stalled_worker_cannot_settle_what_another_has_taken_over(database, kind, is_done):
    stalled, other = join(database), join(database)
    stale = next_visit(stalled)
    stall(stalled)
    other.beat()
    fresh = next_visit(other)
    if is_done:
        settle(other, fresh, Kind.STORED)

    settle(stalled, stale, kind, leads=[LINK])

    assert rows(database) == [("done", "stored") if is_done else ("leased", None)]
    assert stale.outcome.kind is Kind.RELEASED


def test_worker_that_joins_leaves_the_budget_and_arguments_alone_and_has_its_own_seat(database):
    first, second = join(database, 50, keep="all"), join(database, 1000)
    assert (rows(database, "SELECT budget FROM runs"), find_crawl(database, "c").arguments) == (
        [(50,)],
        {"keep": "all"},
    )
    first.leave(None)
    third = join(database)
    assert (first.run.seat, second.run.seat, third.run.seat, third.run.budget) == (0, 1, 0, 50)

    for session in (second, third):
        session.leave(None)
    assert join(database, 70).run.budget == 70


def test_one_worker_is_the_last_even_if_a_stalled_one_leaves_after_it(database):
    sessions = [join(database) for _ in range(3)]
    stall(sessions[2])

    for session in sessions:
        session.leave(Verdict.COMPLETE)

    assert [session.is_last for session in sessions] == [False, True, False]


def test_memory_changes_once_however_often_the_transaction_is_tried(database):
    session, tries, done = join(database), [], []

    def write(connection, visits):
        tries.append(1)
        session.after_commit(lambda: done.append(len(tries)))
        if len(tries) == 1:
            raise sa.exc.IntegrityError("", None, Exception())
        return [Outcome(Kind.STORED, leads=[LINK])]

    session.settle([next_visit(session)], write)

    assert (done, rows(database)) == ([2], [("done", "stored"), ("queued", None)])


def run_with(database, kind, *, seed=Kind.LIST_PAGE):
    """A run in which the link ends so. Whether the link was asked for."""
    session = join(database)
    settle(session, next_visit(session), seed, leads=[LINK])
    if visit := next_visit(session):
        settle(session, visit, kind, "HTTP 503" if kind is Kind.TRY_LATER else None)
    assert not next_visit(session)
    session.leave(Verdict.COMPLETE)
    return bool(visit)


def age(database, days):
    with database.write() as connection:
        owed = frontier.update().where(frontier.c.owed_since.is_not(None))
        connection.execute(owed.values(owed_since=now() - timedelta(days)))


def test_what_is_owed_is_a_failure_until_a_later_run_fetches_it(database):
    owed = "SELECT url, reason FROM failures WHERE owed_since IS NOT NULL"
    run_with(database, Kind.TRY_LATER)
    join(database).leave(Verdict.COMPLETE)
    assert rows(database, owed) == [(LINK.url, "HTTP 503")]

    assert run_with(database, Kind.STORED)
    assert rows(database, "SELECT * FROM failures") == []


def test_link_is_given_up_after_five_runs_and_a_week_in_which_its_host_answered_others(database):
    assert all(run_with(database, Kind.TRY_LATER, seed=Kind.TRY_LATER) for _ in range(6))
    age(database, 8)
    assert all(run_with(database, Kind.TRY_LATER) for _ in range(5))

    assert not run_with(database, Kind.STORED)
    assert rows(database, "SELECT url, owed_since FROM failures") == [(LINK.url, None)]


def test_two_crawls_announce_one_change_once(database):
    run_id = join(database).run.id

    def track(connection, text):
        tracking.track(connection, run_id, 1, SEED.url, Version("通知", None, text))

    def rival():
        with database.write() as connection:
            track(connection, "改期。")

    with database.write() as connection:
        track(connection, "如期。")
    with database.write() as connection:
        track(connection, "改期。")
        (thread := threading.Thread(target=rival)).start()
        thread.join(0.5)  # it now waits for this transaction
    thread.join()

    assert rows(database, "SELECT kind FROM changes ORDER BY id") == [("new",), ("changed",)]
