from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from webclassify.watch.notices.model import Row
from webclassify.watch.notices.rereading import Sighting, Turns

START = datetime(2031, 1, 1, 23, 50, tzinfo=UTC)


def days_read(key, days, minutes_late=0):
    """By a scheduled task, of a notice that appears on day 0."""
    seen, read = Sighting(Row("http://example.com/a", "通知"), key, START, is_read=True, read_at=START), [0]
    for day in days:
        moment = START + timedelta(day)
        if Turns(moment, frozenset(), is_scheduled=True).is_reread(seen):
            seen = replace(seen, read_at=moment + timedelta(minutes=minutes_late))
            read.append(day)
    return read


@given(st.integers(-(2**63), 2**63 - 1), st.integers(0, 120))
def test_notice_is_read_daily_in_its_first_week_and_then_monthly_at_least(key, minutes_late):
    read = days_read(key, range(1, 400), minutes_late)
    assert read[:8] == list(range(8))
    assert max(later - earlier for earlier, later in pairwise([*read, 400])) <= 31
    assert len(read) <= 25


@given(st.integers(0, 10**6), st.integers(1, 6), st.integers(1, 40))
def test_turn_that_an_outage_took_comes_right_after_it(key, start, length):
    assert start + length in days_read(key, [*range(1, start), *range(start + length, 60)])


def test_turns_of_an_archive_are_spread_over_the_month():
    old = [Sighting(Row("u", "t", "2020-01-01"), key, START, True, is_read=True, read_at=START) for key in range(600)]
    turns = Turns(START + timedelta(1), frozenset(), is_scheduled=True)
    assert sum(map(turns.is_reread, old)) == 20
