"""When a listed notice is read, and read again to see whether it was edited or withdrawn."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta

from webclassify.watch.notices.model import Row

FIRST_WEEK = 8  # days; an edit on the seventh is seen on the eighth
FIFTH_WEEK, FORTNIGHT, MONTH = 36, 14, 30
TOP_ROWS = 2  # are read daily however old, which shows whether a quiet column's notices can still be read
RETRY_DAYS = 30  # for so long, each run tries a notice that has never been read
_NEARLY_A_DAY = timedelta(hours=18)


@dataclass(frozen=True)
class Sighting:
    """A row of a source's list, against what is known of it."""

    row: Row
    key: int
    first_seen_at: datetime
    is_archive: bool = False  # it was there before the source was watched
    is_listed: bool = True  # on a page that this run has read
    is_new: bool = False
    has_moved: bool = False  # to another address
    is_repeat: bool = False  # this run has seen it already, as it does a pinned row
    former_page: int | None = None  # of the list, where it was last seen; None if it is new or had left
    is_deleted: bool = False  # by the user
    is_read: bool = False  # ever
    read_at: datetime | None = None  # None if it is to be read at once: it is new or retitled, or has left the list
    media: frozenset[str] = frozenset()  # the kinds of its files that have been asked for

    @property
    def is_known(self) -> bool:
        """A row without a page is never: only its list can tell what has become of it."""
        return bool(self.row.url) and not self.is_new

    @property
    def day(self) -> str:
        """From which its age counts. News may come with an old date."""
        seen, published = self.first_seen_at.date().isoformat(), (self.row.published_at or "")[:10]
        return published if published and self.is_archive else seen


@dataclass(frozen=True)
class Turns:
    now: datetime
    media: frozenset[str]
    is_scheduled: bool = False
    is_quick: bool = False
    reread_days: int | None = None

    def is_owed(self, seen: Sighting) -> bool:
        """It has not been read as it is now listed, or as it is now asked for."""
        if not seen.read_at:
            return True
        if not seen.is_read:
            return self.is_young(seen) or (seen.is_listed and self._has_turn(seen))
        return not self.media <= seen.media

    def is_reread(self, seen: Sighting, place: int | None = None) -> bool:
        """``place`` is that of a row on the list's first page, from 0."""
        if self.is_quick or not seen.is_read or self.is_too_old(seen):
            return False
        if not self.is_scheduled and (place is not None or self.is_in_view(seen)):
            return True  # someone who runs it by hand wants to know how things stand now
        return self._has_turn(seen, is_daily=place is not None and place < TOP_ROWS)

    def is_in_view(self, seen: Sighting) -> bool:
        """It is in its first week; or, for a run by hand, in the first week that it is watched."""
        is_lately_seen = self.now - seen.first_seen_at < timedelta(FIRST_WEEK)
        return self._age(seen, seen.read_at) < FIRST_WEEK or (is_lately_seen and not self.is_scheduled)

    def is_young(self, seen: Sighting) -> bool:
        return self.now - seen.first_seen_at < timedelta(RETRY_DAYS)

    def is_too_old(self, seen: Sighting) -> bool:
        return self.reread_days is not None and self._age(seen) > self.reread_days

    def _has_turn(self, seen: Sighting, *, is_daily: bool = False) -> bool:
        """By its age when it was last read, so that no turn is lost in an outage.

        The key spreads the turns over the period, so that an archive is not re-read in a day.
        """
        age = self._age(seen, seen.read_at)
        if is_daily or age < FIRST_WEEK:
            return not seen.read_at or self.now - seen.read_at > _NEARLY_A_DAY
        period = FORTNIGHT if age < FIFTH_WEEK else MONTH
        last, today = ((moment.toordinal() + seen.key) // period for moment in (seen.read_at or datetime.min, self.now))
        return last != today

    def _age(self, seen: Sighting, at: datetime | None = None) -> int:
        return ((at or self.now).date() - date.fromisoformat(seen.day)).days
