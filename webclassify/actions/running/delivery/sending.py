"""Send digests, so that a delivery which fails or is stopped loses nothing."""

import logging
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sa

from webclassify.actions.running.delivery import mail
from webclassify.actions.running.delivery.atom import write_feed
from webclassify.actions.running.delivery.coverage import Coverage
from webclassify.actions.running.delivery.messages import WEBHOOKS
from webclassify.actions.running.delivery.news import gather
from webclassify.actions.running.delivery.posting import (
    address_check,
    post,
    require_allowed,
    robot_key,
)
from webclassify.actions.running.delivery.report import DeliveryError, Entry, RefusedContentError, Report, Trouble
from webclassify.actions.running.delivery.sheet import write_sheet
from webclassify.actions.running.delivery.troubles import after_telling, next_reminder
from webclassify.actions.running.digests import find_digest
from webclassify.entities import Digest
from webclassify.errors import Cause, UserError
from webclassify.store import digests as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK, select_jobs
from webclassify.store.runs import Run
from webclassify.store.tables.base import now

logger = logging.getLogger("webclassify")

LEASE = timedelta(minutes=5)
LONGEST_RETRY_MINUTES = 60
KEPT_SET_ASIDE = 50
TRIES_FOR_EVERY_RECIPIENT = 5  # then one whose mailbox stays full no longer holds up the others


class SetAsideError(DeliveryError):
    """All was delivered but what was refused for its content, or to a recipient. That is not tried again."""


class _StoppedError(Exception):
    pass


class _Part(NamedTuple):
    """Some of a report that is dealt with. If its one item was ``refused``, a stand-in went out in its place."""

    report: Report
    refused: bool = False
    problem: str | None = None  # with some of its recipients


def preview_digest(database: Database, name: str) -> Report:
    """What would be sent now."""
    with database.read() as connection:
        return gather(connection, find_digest(connection, name)).report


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
    parts = list(_send(database, digest, Report(digest.name, [entry], language=digest.language), threading.Event()))
    if problem := parts[0].problem:
        raise SetAsideError(problem)
    return len(parts)


def send_due_digests(
    database: Database,
    stopping: threading.Event | None = None,
    *,
    only: list[str] | None = None,
    patiently: bool = False,
) -> Iterator[tuple[str, int | UserError]]:
    """Yield each one's name, with the number of its entries or its error. ``stopping`` ends it between messages.

    ``patiently``, a digest on a schedule waits for its checks: after a night switched off, both are due at once.
    """
    stopping = stopping or threading.Event()
    with database.read() as connection:
        names = store.due_digest_names(connection) if only is None else only
        names = [name for name in names if not (patiently and _should_wait(connection, name))]
    for name in names:
        with database.write(LOCK) as connection:
            if stopping.is_set() or name not in store.due_digest_names(connection):
                continue
            digest = _lease(connection, name)
        try:
            yield name, _deliver(database, digest, stopping)
        except UserError as error:
            yield name, error


def send_after_run(run: Run) -> None:
    """Send the digests that follow a run by hand. Those of a job are due once its end is recorded."""
    try:
        with run.database.write(LOCK) as connection:
            is_job = select_jobs(connection, active=True, crawl_id=run.crawl_id)
            names = [] if is_job else store.make_due_after_run(connection, run.id)
        for name, outcome in send_due_digests(run.database, only=names):
            if isinstance(outcome, UserError):
                logger.warning("Digest %s: %s", name, outcome)
            elif outcome:
                logger.info("Digest %s: delivered %d", name, outcome)
    except UserError as error:
        logger.warning("No digest was sent: %s", error)


def _should_wait(connection: sa.Connection, name: str) -> bool:
    return any(
        digest.schedule and digest.due_at and Coverage.of(connection, digest).is_being_checked(digest.due_at)
        for digest in store.select_digests(connection, name=name)
    )


def _lease(connection: sa.Connection, name: str) -> Digest:
    """The next time is set now, so that a run which ends during the delivery can still make it due."""
    digest = find_digest(connection, name)
    if digest.busy_until and digest.busy_until > now():
        raise DeliveryError(f"The digest {digest.name!r} is being sent just now.")
    due_at = digest.schedule.next_after(now()) if digest.schedule else None
    store.update_digest(connection, digest.id, busy_until=now() + LEASE, due_at=due_at)
    return digest


def _deliver(database: Database, digest: Digest, stopping: threading.Event) -> int:
    def record(told: Collection[str] = (), **values: object) -> None:
        with database.write(LOCK) as connection:
            store.add_marks(connection, digest.id, told)
            store.update_digest(connection, digest.id, **values)

    sent, refused, problem = 0, list[dict[str, str]](), None
    try:
        with database.read() as connection:
            report, reached, reported, pending = gather(connection, digest)
        if report.items or digest.even_if_empty or (digest.format == "atom" and not Path(digest.target).exists()):
            for part, is_refused, trouble in _send(database, digest, report, stopping):
                sent, problem = sent + len(part.entries) * (not is_refused), trouble or problem
                refused += map(_set_aside, part.items) if is_refused else ()
                reported = after_telling(reported, part.troubles, now())
                told = {mark for entry in part.entries for mark in entry.marks}
                set_aside = [*digest.set_aside, *refused][-KEPT_SET_ASIDE:]
                record(told, busy_until=now() + LEASE, delivered_at=now(), reported=reported, set_aside=set_aside)
    except _StoppedError:
        record(busy_until=None, due_at=now())
        return sent
    except Exception as error:
        problem = str(error) if isinstance(error, UserError) else f"A fault of webclassify: {type(error).__name__}"
        wait = timedelta(minutes=min(2**digest.failures, LONGEST_RETRY_MINUTES))
        record(busy_until=None, due_at=now() + wait, failures=digest.failures + 1, problem=problem)
        raise
    named = "; ".join(f"{item['title']} {item['url']}".strip() for item in refused)
    problem = (
        f"The {'mail server' if digest.format == 'email' else 'robot'} {Cause.SET_ASIDE}: {named}"
        if refused
        else problem
    )
    with database.write(LOCK) as connection:
        for latest in store.select_digests(connection, id=digest.id):  # an edit meanwhile may have added a task
            reached["page_positions"] = latest.page_positions | reached["page_positions"]
        done = {"reported": reported, "failures": 0, "problem": problem}
        store.update_digest(connection, digest.id, busy_until=None, **reached, **done)
        store.forget_marks(connection, digest.id)
        store.add_marks(connection, digest.id, pending)
        store.make_due_by(connection, digest.id, next_reminder(reported, now()))
    if problem:
        raise SetAsideError(f"{problem}. Entries delivered: {sent}.")
    return sent


def _send(database: Database, digest: Digest, report: Report, stopping: threading.Event) -> Iterator[_Part]:
    """Yield each part once it has arrived."""
    if digest.locked:
        raise DeliveryError(f"The digest has secrets {digest.locked}.")
    if digest.format in WEBHOOKS or digest.format == "email":
        for part in WEBHOOKS[digest.format].split(report) if digest.format in WEBHOOKS else mail.split(report):
            yield from _Poster(database, digest, stopping).deliver(part)
    else:
        write = write_sheet if digest.format == "xlsx" else write_feed
        if write is write_sheet and not digest.even_if_empty:  # a program may take each row for an entry
            report = replace(report, health=None)
        try:
            write(report, Path(digest.target), now().astimezone(digest.zone))
        except OSError as error:
            raise DeliveryError(f"Cannot write {digest.target}: {error.strerror}.") from None
        yield _Part(report)


class _Poster(NamedTuple):
    database: Database
    digest: Digest
    stopping: threading.Event

    def deliver(self, part: Report) -> Iterator[_Part]:
        """A robot or a spam filter does not say which line it refuses, so the message is halved until one is left."""
        try:
            problem = self._post(part)
        except RefusedContentError:
            if middle := len(part.items) // 2:
                yield from self.deliver(part.part(part.items[:middle]))
                yield from self.deliver(part.part(part.items[middle:], is_last=True))
            elif not part.items:
                raise
            else:
                self._post_stand_in(part)
                yield _Part(part, refused=True)
        else:
            yield _Part(part, problem=problem)

    def _post_stand_in(self, part: Report) -> str | None:
        """If even a line with no crawled text is refused, the fault is not the item's, and it stays owed."""
        [item] = part.items
        title, hint = "有一条内容被机器人拒收", "见 webclassify digest list 或“简报推送”页"
        if isinstance(item, Entry):
            item = replace(item.bare, title=title, source=hint, published_at=None)
        else:
            item = replace(item, source=title, problem=hint)
        if item.url:
            with suppress(RefusedContentError):
                return self._post(part.part([item], is_last=True))
        return self._post(part.part([replace(item, url="")], is_last=True))

    def _post(self, part: Report) -> str | None:
        """Return what went wrong for some of its recipients."""
        digest, webhook, wait = self.digest, WEBHOOKS.get(self.digest.format), 0.0
        if webhook and webhook.pause_seconds:
            with self.database.write(LOCK) as connection:
                wait = store.take_turn(connection, robot_key(digest.target), webhook.pause_seconds)
        if self.stopping.wait(wait):
            raise _StoppedError
        if webhook:
            post(webhook, digest, part)
            return None
        require_allowed(digest)
        account, to = mail.Account.parse(digest.secret or ""), mail.recipients_in(digest.target)
        is_patient = digest.failures < TRIES_FOR_EVERY_RECIPIENT
        refused = mail.send_mail(part, account, to, address_check(digest), is_patient=is_patient)
        return (
            f"{account.host} {Cause.NO_SUCH_RECIPIENT}: {'; '.join(map(': '.join, refused.items()))}"
            if refused
            else None
        )


def _set_aside(item: Entry | Trouble) -> dict[str, str]:
    title = item.title if isinstance(item, Entry) else f"{item.source}: {item.status}"
    return {"title": title, "url": item.url or "", "refused_at": now().isoformat(timespec="seconds")}
