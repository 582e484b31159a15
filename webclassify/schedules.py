"""When something recurs: a start time, and an interval or a cron expression, in a time zone."""

import re
import unicodedata
from dataclasses import asdict, dataclass
from datetime import UTC, datetime, time, timedelta
from math import ceil
from typing import Self
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from tzlocal import get_localzone_name

from webclassify.errors import UserError
from webclassify.page.dates import find_date, has_ambiguous_date

_MINUTES_IN = {
    **dict.fromkeys(("m", "min", "mins", "minute", "minutes", "分", "分钟"), 1),
    **dict.fromkeys(("h", "hour", "hours", "小时"), 60),
    **dict.fromkeys(("d", "day", "days", "天", "日"), 24 * 60),
    **dict.fromkeys(("w", "week", "weeks", "周", "星期"), 7 * 24 * 60),
}
_INTERVAL = re.compile(r"每? ?(\d{1,6}(?:\.\d+)?)? ?个?(\D+)")
_LONGEST_INTERVAL = timedelta(days=366)
_CRON_WORDS = {"@hourly": "0 * * * *", "@daily": "0 0 * * *", "@weekly": "0 0 * * 0", "@monthly": "0 0 1 * *"}
_UP_TO_SUNDAY = re.compile(r"\b(?!(?:0+|sun)-)(\w+)-(?:0+|sun)\b")


def time_of_day(typed: str) -> tuple[int, int]:
    """The hour and the minute."""
    if not (clock := re.fullmatch(r"([01]?\d|2[0-3])[:：]([0-5]\d)", typed.strip())):
        raise UserError(f"Give a time of day such as 08:00, not {typed!r}.")
    return int(clock[1]), int(clock[2])


@dataclass(frozen=True)
class Schedule:
    """Build one with ``parse``. With a ``start`` alone it comes once; with nothing, never."""

    timezone: str
    every: str | None = None
    cron: str | None = None
    start: str | None = None  # ISO 8601, on the clock of the time zone

    @classmethod
    def parse(
        cls, *, every: str | None = None, cron: str | None = None, start: str | None = None, timezone: str | None = None
    ) -> Self:
        """From what a person typed. An interval starts now, and the zone is this machine's, unless they are given."""
        every, cron, start, timezone = (_tidy(text) for text in (every, cron, start, timezone))
        if every and cron:
            raise UserError("Give an interval or a cron expression, not both.")
        zone = _zone(timezone or get_localzone_name() or "UTC")
        now = datetime.now(zone).replace(microsecond=0)
        begins = _moment(start, now) if start else now if every else None
        schedule = cls(zone.key, every, cron, begins.replace(tzinfo=None).isoformat() if begins else None)
        if not schedule.next_after(now) and cron:
            raise UserError(f"The cron expression {cron!r} names a day that never comes.")
        return schedule

    def edited(self, **changes: str | None) -> Self:
        """As ``parse``. None keeps a part and "" clears it. An interval replaces a cron expression, and the reverse."""
        given = {name: text for name, text in changes.items() if text is not None}
        if not given:
            return self
        displaced = {"every": None, "cron": None} if given.get("every") or given.get("cron") else {}
        return self.parse(**(asdict(self) | displaced | given))

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    @property
    def starts_at(self) -> datetime | None:
        return datetime.fromisoformat(self.start).replace(tzinfo=self.zone).astimezone(UTC) if self.start else None

    def first_time(self, now: datetime) -> datetime | None:
        """A start that has passed counts as missed, and so as due, except under a cron expression."""
        return self.next_after(now) if self.cron else self.starts_at

    def next_after(self, moment: datetime) -> datetime | None:
        earliest, start = moment.astimezone(UTC).replace(microsecond=0) + timedelta(seconds=1), self.starts_at
        if self.every:
            start, interval = start or earliest, _interval(self.every)
            return start + interval * max(0, ceil((earliest - start) / interval))
        if self.cron:
            return _next_by_cron(self.cron, max(earliest, start or earliest), self.zone)
        return start if start and start >= earliest else None

    def __str__(self) -> str:
        if self.every:
            return f"every {self.every}"
        if self.cron:
            return f"{self.cron} ({self.timezone})"
        return f"once, at {self.start} ({self.timezone})" if self.start else "on request"


def _tidy(text: str | None) -> str | None:
    return " ".join(unicodedata.normalize("NFKC", text or "").split()) or None


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        if known := [known for known in available_timezones() if known.lower() == name.lower()]:
            return ZoneInfo(known[0])
        raise UserError(f"There is no time zone {name!r}. Write one such as Asia/Shanghai or UTC.") from None


def _moment(text: str, now: datetime) -> datetime:
    """A time of day alone is the next such time."""
    try:
        if clock := re.fullmatch(r"(\d\d?):(\d\d)", text):
            today = datetime.combine(now, time(int(clock[1]), int(clock[2])), now.tzinfo)
            return today if today >= now else today + timedelta(days=1)
        try:
            moment = datetime.fromisoformat(text)
        except ValueError:
            moment = datetime.fromisoformat(_spelled_date(text))
        if not 2000 <= moment.year < 2200:
            raise ValueError
    except ValueError:
        raise UserError(f"The start must be a time such as 08:00 or 2030-03-05 08:00, not {text!r}.") from None
    return (moment.astimezone(now.tzinfo) if moment.tzinfo else moment).replace(microsecond=0)


def _spelled_date(text: str) -> str:
    """A time of day that cannot be read must not pass for midnight."""
    found = find_date(text)
    has_more_than_a_day = len(re.findall(r"[\d〇零一二三四五六七八九十廿]+|[a-zA-Z]{3,}", text)) > 3
    if not found or has_ambiguous_date(text) or (has_more_than_a_day and "T" not in found):
        raise ValueError
    return found


def _interval(text: str) -> timedelta:
    if (found := _INTERVAL.fullmatch(text.lower())) and found[2] in _MINUTES_IN:
        interval = timedelta(seconds=round(60 * float(found[1] or 1) * _MINUTES_IN[found[2]]))
        if timedelta(minutes=1) <= interval <= _LONGEST_INTERVAL:
            return interval
    raise UserError(f"The interval must be from a minute to a year, such as 30m, 2h, 1d or 1w, not {text!r}.")


def _next_by_cron(expression: str, earliest: datetime, zone: ZoneInfo) -> datetime | None:
    """Times are found on the wall clock, so one in a repeated hour comes once, and one in a skipped hour comes late."""
    fields = _CRON_WORDS.get(expression.lower(), expression).lower().replace("?", "*").split()
    example = "It has five fields (minute hour day month weekday), such as '0 8 * * 1-5'."
    if len(fields) != 5:
        raise UserError(f"{expression!r} is no cron expression. {example}")
    fields[4] = _UP_TO_SUNDAY.sub(r"\1-7", fields[4])  # cronsim's Sunday ends a range only as 7
    just_before = (earliest - timedelta(seconds=1)).astimezone(zone).replace(tzinfo=None)
    try:
        clock_times = CronSim(" ".join(fields), just_before)
    except (CronSimError, ValueError) as error:
        raise UserError(f"{error} in the cron expression {expression!r}. {example}") from None
    moments = (found.replace(tzinfo=zone).astimezone(UTC) for found in clock_times)
    return next((moment for moment in moments if moment >= earliest), None)
