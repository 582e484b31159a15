import math

import pytest
import sqlalchemy as sa
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from webclassify.crawling.frontier import Frontier
from webclassify.crawling.lead import Lead
from webclassify.entities import Verdict
from webclassify.store.runs import Run


def join(database, name="crawl", budget=None):
    return Frontier(Run.join(database, name, "topic", {}, budget))


def lead(number, priority=0.5, anchor=""):
    return Lead(f"http://host{number % 3}.example/{number}", number, priority, anchor=anchor)


def drain(frontier, connection):
    taken = []
    while hosts := frontier.hosts.leading(connection, math.inf, 1):
        taken += frontier.lease(connection, [head.id for head in frontier.heads(connection, hosts[0].name, 1)], 1)
    return [visit.lead for visit in taken]


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    pages=st.lists(st.lists(st.tuples(st.integers(0, 15), st.integers(-5, 5)), max_size=8), max_size=6), data=st.data()
)
def test_each_link_comes_out_once_at_its_best_priority_best_first(database, pages, data):
    with database.write() as connection:
        name = f"crawl {connection.scalar(sa.text('SELECT count(*) FROM crawls'))}"
    workers, best = [join(database, name), join(database, name)], {}
    for page in pages:
        worker = data.draw(st.sampled_from(workers))
        with worker.transaction() as connection:
            new = worker.add(connection, [lead(*link) for link in page])
        assert {found.key for found in new} == {number for number, _ in page} - best.keys()
        for number, priority in page:
            best[number] = max(priority, best.get(number, priority))

    with workers[0].transaction() as connection:
        taken = drain(workers[0], connection)

    assert sorted((found.key, found.priority) for found in taken) == sorted(best.items())
    assert [found.priority for found in taken] == sorted(best.values(), reverse=True)


def test_link_keeps_the_anchor_of_its_best_sighting(database):
    frontier = join(database)
    with frontier.transaction() as connection:
        for priority, anchor in [(0.2, "更多"), (0.9, "决赛战报"), (0.4, "详细")]:
            frontier.add(connection, [lead(1, priority, anchor)])

        assert [found.anchor for found in drain(frontier, connection)] == ["决赛战报"]


def test_links_of_a_rolled_back_page_can_be_added_again(database):
    frontier = join(database)
    with pytest.raises(ZeroDivisionError), frontier.transaction() as connection:
        frontier.add(connection, [lead(1)])
        raise ZeroDivisionError

    with frontier.transaction() as connection:
        assert frontier.add(connection, [lead(1)]) == [lead(1)]


def test_only_a_silent_workers_links_are_taken_over(database):
    first, second = join(database), join(database)
    with first.transaction() as connection:
        first.add(connection, [lead(1)])
        drain(first, connection)
        second.reclaim(connection)
        assert second.leased_elsewhere(connection)
        assert drain(second, connection) == []

        silence = sa.text("UPDATE workers SET seen_at = '2001-01-01 00:00:00' WHERE id = :id")
        connection.execute(silence, {"id": first.run.worker_id})
        second.reclaim(connection)
        assert drain(second, connection) == [lead(1)]


def test_workers_share_a_budget_and_the_last_to_leave_ends_the_run(database):
    first, second = join(database, budget=2).run, join(database, budget=2).run
    with first.transaction() as connection:
        assert [run.spend(connection) for run in (first, second, first)] == [True, True, False]
        first.leave(connection, Verdict.COMPLETE)
        assert connection.scalar(sa.text("SELECT finished_at FROM runs")) is None
        second.leave(connection, Verdict.COMPLETE)

    assert join(database).run.id != first.id
