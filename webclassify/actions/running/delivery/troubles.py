"""A lasting trouble is told when it begins, weekly while it lasts, and when it ends."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from webclassify.actions.running.delivery.report import Trouble

REMINDER = timedelta(weeks=1)
_SLACK = timedelta(hours=2)  # or a weekly delivery that comes a minute earlier than the last would skip a week

# What a digest remembers, by ``Trouble.subject``: the ``problem``, the ``statuses`` told so far, and ``told_at``.
Reported = Mapping[str, Mapping[str, Any]]


def due_troubles(
    standing: Sequence[Trouble], mended: Iterable[Trouble], reported: Reported, moment: datetime
) -> list[Trouble]:
    """A column that goes back and forth between two faults is told once for each, not at every turn."""

    def is_due(trouble: Trouble) -> bool:
        told = reported.get(trouble.subject)
        return not told or trouble.status not in told["statuses"] or moment >= _reminder(told) - _SLACK

    troubled = {trouble.subject for trouble in standing}
    return [*filter(is_due, standing), *(trouble for trouble in mended if trouble.subject not in troubled)]


def ending_of(told: Mapping[str, Any], source: str, url: str | None, last_success_at: datetime | None) -> Trouble:
    return Trouble(source, url, told["statuses"][-1], told["problem"], last_success_at, has_ended=True)


def after_telling(reported: Reported, troubles: Iterable[Trouble], moment: datetime) -> Reported:
    remembered = dict(reported)
    for trouble in troubles:
        before = remembered.pop(trouble.subject, {"statuses": []})
        if not trouble.has_ended:
            statuses = [*(status for status in before["statuses"] if status != trouble.status), trouble.status]
            told = {"statuses": statuses, "problem": trouble.problem, "told_at": moment.isoformat()}
            remembered[trouble.subject] = told
    return remembered


def next_reminder(reported: Reported, moment: datetime) -> datetime | None:
    return min((due for due in map(_reminder, reported.values()) if due > moment), default=None)


def _reminder(told: Mapping[str, Any]) -> datetime:
    return datetime.fromisoformat(told["told_at"]) + REMINDER
