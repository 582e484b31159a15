from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webclassify.errors import UserError
from webclassify.schedules import Schedule

SHANGHAI = ZoneInfo("Asia/Shanghai")
FRIDAY_NOON = datetime(2030, 3, 1, 12, tzinfo=SHANGHAI)


def times(schedule, count, after=FRIDAY_NOON):
    found = []
    for _ in range(count):
        after = schedule.next_after(after)
        found.append(f"{after.astimezone(schedule.zone):%a %m-%d %H:%M}")
    return found


@pytest.mark.parametrize(
    ("cron", "expected"),
    [
        ("0 8 * * 0", ["Sun 03-03 08:00", "Sun 03-10 08:00"]),
        ("0 8 * * 7", ["Sun 03-03 08:00", "Sun 03-10 08:00"]),
        ("30 8,17 * * 1-5", ["Fri 03-01 17:30", "Mon 03-04 08:30"]),
        ("0 8 * * SAT-SUN", ["Sat 03-02 08:00", "Sun 03-03 08:00", "Sat 03-09 08:00"]),
        ("0 8 * * */3", ["Sat 03-02 08:00", "Sun 03-03 08:00", "Wed 03-06 08:00"]),
        ("0 8 5 * 1", ["Mon 03-04 08:00", "Tue 03-05 08:00", "Mon 03-11 08:00"]),
        ("０　８　２９　feb　＊", ["Sun 02-29 08:00"]),
        ("0 8 ? * 6-0", ["Sat 03-02 08:00", "Sun 03-03 08:00"]),
        ("0 8 * * 0-0", ["Sun 03-03 08:00", "Sun 03-10 08:00"]),
        ("0 8 L * *", ["Sun 03-31 08:00"]),
        ("0 8 * * 1#2", ["Mon 03-11 08:00"]),
        ("@daily", ["Sat 03-02 00:00"]),
    ],
)
def test_cron_expression_means_what_it_means_to_cron(cron, expected):
    assert times(Schedule.parse(cron=cron, timezone="asia/shanghai"), len(expected)) == expected


@given(st.sets(st.integers(0, 7), min_size=1), st.integers(0, 23), st.integers(0, 10_000))
def test_next_time_is_the_first_hour_that_matches(weekdays, hour, offset):
    after = FRIDAY_NOON + timedelta(hours=offset)
    hours = (after + timedelta(hours=ahead) for ahead in range(1, 200))
    first = next(at for at in hours if at.hour == hour and at.isoweekday() % 7 in {day % 7 for day in weekdays})

    assert Schedule("Asia/Shanghai", cron=f"0 {hour} * * {','.join(map(str, weekdays))}").next_after(after) == first


def test_cron_keeps_to_the_local_clock_when_summer_time_begins():
    schedule = Schedule.parse(cron="0 8 * * *", timezone="Europe/Berlin")
    saturday = schedule.next_after(datetime(2030, 3, 30, tzinfo=UTC))

    assert schedule.next_after(saturday) - saturday == timedelta(hours=23)


@pytest.mark.parametrize(
    ("cron", "after", "expected"),
    [
        ("30 2 * * *", "2030-10-27T00:00Z", ["Sun 10-27 02:30", "Mon 10-28 02:30"]),
        ("30 * * * *", "2030-10-27T00:00Z", ["Sun 10-27 02:30", "Sun 10-27 03:30"]),
        ("30 2 * * *", "2030-10-27T01:10Z", ["Mon 10-28 02:30"]),
        ("30 2 * * *", "2030-03-31T00:00Z", ["Sun 03-31 03:30", "Mon 04-01 02:30"]),
    ],
)
def test_time_in_a_repeated_or_skipped_hour_comes_once(cron, after, expected):
    schedule = Schedule("Europe/Berlin", cron=cron)

    assert times(schedule, len(expected), datetime.fromisoformat(after)) == expected


@pytest.mark.parametrize("every", ["90m", "1.5 Hours", "每90分钟"])
def test_interval_counts_from_the_start(every):
    schedule = Schedule.parse(every=every, start="2030年3月1日 08:00", timezone="Asia/Shanghai")

    assert times(schedule, 2) == ["Fri 03-01 12:30", "Fri 03-01 14:00"]


def test_cron_waits_for_the_start():
    schedule = Schedule.parse(cron="0 8 * * *", start="2030-04-01T00:00Z", timezone="Asia/Shanghai")

    assert times(schedule, 1) == ["Mon 04-01 08:00"]


@pytest.mark.parametrize(
    ("typed", "start"),
    [
        ("2030年3月5日", "2030-03-05T00:00:00"),
        ("March 5, 2030", "2030-03-05T00:00:00"),
        ("2030/3/5 下午3:30", "2030-03-05T15:30:00"),
    ],
)
def test_start_is_read_as_people_spell_it(typed, start):
    assert Schedule.parse(start=typed).start == start


def test_start_alone_comes_once():
    schedule = Schedule.parse(start="2030-03-02 09:00", timezone="Asia/Shanghai")

    assert times(schedule, 1) == ["Sat 03-02 09:00"]
    assert schedule.next_after(schedule.starts_at) is None


def test_cron_expression_replaces_the_interval_and_keeps_the_zone():
    edited = Schedule.parse(every="1h", timezone="Asia/Tokyo").edited(cron="@daily", every=None, timezone=None)

    assert str(edited) == "@daily (Asia/Tokyo)"


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"every": "30"}, "such as 30m"),
        ({"every": "0m"}, "from a minute"),
        ({"every": "999999w"}, "to a year"),
        ({"every": "1h", "cron": "@daily"}, "not both"),
        ({"cron": "0 0 8 * * ?"}, "five fields"),
        ({"cron": "0 24 * * *"}, "Bad hour in the cron expression"),
        ({"cron": "*/0 * * * *"}, "Bad minute"),
        ({"cron": "0 8 * * 5-1"}, "day-of-week"),
        ({"cron": "0 8 30 2 *"}, "day-of-month"),
        ({"cron": "0 8 */31 2 1#2"}, "never comes"),
        ({"start": "25:00"}, "such as 08:00"),
        ({"start": "2030-03-05 25:00"}, "such as 08:00"),
        ({"start": "2030年3月5日8点"}, "such as 08:00"),
        ({"start": "01/02/2030 08:00"}, "such as 08:00"),
        ({"start": "soon"}, "such as 08:00"),
        ({"timezone": "Beijing"}, "Asia/Shanghai"),
        ({"timezone": "Asia"}, "Asia/Shanghai"),
    ],
)
def test_bad_schedule_is_refused_with_an_example(typed, message):
    with pytest.raises(UserError, match=message):
        Schedule.parse(**typed)
