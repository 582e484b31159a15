"""Which of a site's columns to suggest, and which one a column has moved to."""

from collections.abc import Callable, Iterable, Sequence
from datetime import date, timedelta

from webclassify.text.folding import fold
from webclassify.watch.discovery.model import NOTICES, Column

Subject = Callable[[str], bool]  # whether a name or a headline is on it

_STALE = timedelta(2 * 365)


def any_word(words: Iterable[str]) -> Subject | None:
    """The subject that some plain words name. None without any."""
    folded = [fold(word) for word in words]
    return (lambda text: any(word in fold(text) for word in folded)) if folded else None


def suited(columns: Sequence[Column], subject: Subject | None) -> set[str]:
    """The URLs of the columns whose name or headlines are on the subject; if none is, of those that carry notices.

    One that repeats another, or fell silent two years before the site's latest news, is never among them.
    """
    latest = min(max((one.newest or "" for one in columns), default=""), date.today().isoformat())
    since = (date.fromisoformat(latest) - _STALE).isoformat() if latest else ""
    live = [one for one in columns if (one.newest or latest) >= since]
    on_subject = [one for one in live if subject and any(map(subject, (one.name, *(row.title for row in one.rows))))]
    return {one.same_as or one.url for one in on_subject or (one for one in live if NOTICES.search(one.name))}


def successor(gone: Column, columns: Sequence[Column]) -> Column | None:
    """The column that lists the headlines of one that is gone, or else the only one with its name."""
    titles = {row.title for row in gone.rows}
    shared = {one.url: len(titles & {row.title for row in one.rows}) for one in columns}
    best = max(columns, key=lambda one: (shared[one.url], one.name == gone.name), default=None)
    if best and shared[best.url] >= max(2, len(titles) / 2):
        return best
    named = [one for one in columns if one.name == gone.name]
    return named[0] if len(named) == 1 else None
