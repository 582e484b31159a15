"""Send digests, so that a delivery which fails or is stopped loses nothing."""

import threading
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path

import sqlalchemy as sa

from webclassify.actions.running.delivery.atom import write_feed
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.news import gather
from webclassify.actions.running.delivery.posting import post
from webclassify.actions.running.delivery.report import DeliveryError, Entry, Report
from webclassify.actions.running.delivery.sheet import write_sheet
from webclassify.actions.running.digests import find_digest
from webclassify.entities import Digest
from webclassify.errors import UserError
from webclassify.store import digests as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK
from webclassify.store.tables.base import now

LEASE = timedelta(minutes=5)
LONGEST_RETRY_MINUTES = 60


def preview_digest(database: Database, name: str) -> Report:
    """What would be sent now."""
    with database.read() as connection:
        return gather(connection, find_digest(connection, name))[0]


def send_digest(database: Database, name: str) -> int:
    """Deliver now, and return the number of entries. After an error, what did not arrive is sent the next time."""
    with database.write(LOCK) as connection:
        digest = _lease(connection, name)
    return _deliver(database, digest, threading.Event())


def send_trial(database: Database, name: str) -> int:
    """Send one made-up entry, to show that the target works. The digest's position stays."""
    with database.read() as connection:
        digest = find_digest(connection, name)
    entry = Entry(0, "new", "测试消息 (a test of this digest)", "", "webclassify", None, now(), None, "")
    return len(list(_send(digest, Report(digest.name, [entry]), threading.Event())))


def send_due_digests(
    database: Database, stopping: threading.Event | None = None
) -> Iterator[tuple[str, int | UserError]]:
    """Yield each one's name, with the number of its entries or its error. ``stopping`` ends it between messages."""
    stopping = stopping or threading.Event()
    with database.read() as connection:
        names = store.due_digest_names(connection)
    for name in names:
        with database.write(LOCK) as connection:
            if stopping.is_set() or name not in store.due_digest_names(connection):
                continue
            digest = _lease(connection, name)
        try:
            yield name, _deliver(database, digest, stopping)
        except UserError as error:
            yield name, error


def _lease(connection: sa.Connection, name: str) -> Digest:
    """The next time is set now, so that a run which ends during the delivery can still make it due."""
    digest = find_digest(connection, name)
    if digest.busy_until and digest.busy_until > now():
        raise DeliveryError(f"The digest {digest.name!r} is being sent just now.")
    due_at = digest.schedule.next_after(now()) if digest.schedule else None
    store.update_digest(connection, digest.id, busy_until=now() + LEASE, due_at=due_at)
    return digest


def _deliver(database: Database, digest: Digest, stopping: threading.Event) -> int:
    def record(**values: object) -> None:
        with database.write(LOCK) as connection:
            store.update_digest(connection, digest.id, **values)

    with database.read() as connection:
        report, position = gather(connection, digest)
    troubles, sent = [trouble.key for trouble in report.troubles], 0
    try:
        # A source that stays broken is named in every delivery, but is no reason for one.
        has_news = report.entries or not set(troubles) <= set(digest.reported)
        if has_news or (digest.format == "atom" and not Path(digest.target).exists()):
            for part in _send(digest, report, stopping):
                if part is None:
                    record(busy_until=None, due_at=now())
                    return sent
                sent += len(part.entries)
                reached = {"position": part.entries[-1].id} if part.entries else {}
                record(busy_until=now() + LEASE, delivered_at=now(), **reached)
    except UserError as error:
        wait = timedelta(minutes=min(2**digest.failures, LONGEST_RETRY_MINUTES))
        record(busy_until=None, due_at=now() + wait, failures=digest.failures + 1, problem=str(error))
        raise
    record(busy_until=None, position=position, reported=troubles, failures=0, problem=None)
    return sent


def _send(digest: Digest, report: Report, stopping: threading.Event) -> Iterator[Report | None]:
    """Yield each part once it has arrived, and None if told to stop."""
    if digest.locked:
        raise DeliveryError(f"The digest has secrets {digest.locked}.")
    if webhook := WEBHOOKS.get(digest.format):
        for number, part in enumerate(webhook.split(report)):
            if number and stopping.wait(webhook.pause_seconds):
                yield None
            post(webhook, digest, part)
            yield part
    else:
        write = write_sheet if digest.format == "xlsx" else write_feed
        try:
            write(report, Path(digest.target), now().astimezone(digest.schedule.zone if digest.schedule else None))
        except OSError as error:
            raise DeliveryError(f"Cannot write {digest.target}: {error.strerror}.") from None
        yield report
