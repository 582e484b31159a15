"""The years of rows that show only a month and a day."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise
from statistics import median_low

from webclassify.watch.notices.model import Row

_YEAR, _HALF_A_YEAR, _LONGEST_SILENCE = 365, 183, 300
_MOST_PINNED = 5


def with_years(rows: Sequence[Row], above: str | None = None) -> list[Row]:
    """Rows come dated in the last twelve months. In a list that is newest first, each goes back below the one above.

    ``above`` is the last date on the page before. A row that is a little out of order, or pinned, turns no year.
    """
    days = {index: date.fromisoformat(row.published_at[:10]) for index, row in enumerate(rows) if row.published_at}
    gaps = [(upper - lower).days for upper, lower in pairwise(days.values())]
    if 2 * sum(gap < 0 for gap in gaps) > len(gaps) + 1:  # in no order, or oldest first
        return list(rows)
    usual = 3 * median_low([gap % _YEAR for gap in gaps] or [0])
    plausible = min(max(usual, _HALF_A_YEAR), _LONGEST_SILENCE)
    dated, last = list(rows), date.fromisoformat(above[:10]) if above else None
    for place, (index, day) in enumerate(days.items()):
        if last and rows[index].lacks_year:
            gap = (last - _last_such(day, last)).days
            may_follow_pinned = not above and place <= _MOST_PINNED and gap > max(usual, 31)
            # One that is a little newer than the row above belongs to that row's year.
            latest = last if gap <= plausible and not may_follow_pinned else _in_year(last, last.year + 1)
            day = min(day, _last_such(day, latest))
            dated[index] = replace(rows[index], published_at=f"{day}{(rows[index].published_at or '')[10:]}")
        is_stray = (
            last and abs((last - day).days) > plausible and place < len(gaps) and gaps[place] % _YEAR > plausible / 4
        )
        last = last if is_stray else day
    return dated


def _last_such(day: date, latest: date) -> date:
    same_year = _in_year(day, latest.year)
    return same_year if same_year <= latest else _in_year(day, latest.year - 1)


def _in_year(day: date, year: int) -> date:
    try:
        return day.replace(year=year)
    except ValueError:  # 29 February
        return date(year, 2, 28)
