"""What runs write about a source: how it is doing, where its list is, and how far that has been read."""

from dataclasses import dataclass, fields
from datetime import date, datetime, timedelta
from itertools import pairwise

import sqlalchemy as sa

from webclassify.entities import Source, Status
from webclassify.errors import Cause
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import frontier, runs
from webclassify.store.tables.documents import documents
from webclassify.store.tables.watching import listings, notices, sources
from webclassify.watch.notices.rereading import RETRY_DAYS
from webclassify.watch.queries.missing import dead_links, note_missing

_RHYTHM_DAYS = range(8, 30)  # on which it published: the fewest that make a rhythm, and the most that are looked at
_SILENCE_IN_GAPS, _LEAST_SILENCE = 3, 21  # times its longest gap; days


@dataclass(frozen=True)
class ListState:
    layout: str | None = None
    first_run_id: int | None = None  # the first that tried it
    watched_since: datetime | None = None
    last_success_at: datetime | None = None
    read_to_end: bool = False
    walked_at: datetime | None = None
    walked_back_to: str = ""
    open_walk: int | None = None
    dead_page: int | None = None


def list_state(connection: sa.Connection, source_id: int) -> ListState | None:
    """None if the source has been deleted."""
    query = sa.select(*(sources.c[declared.name] for declared in fields(ListState))).where(sources.c.id == source_id)
    row = connection.execute(query).first()
    return ListState(*row) if row else None


def note_tried(connection: sa.Connection, source_id: int, run_id: int) -> None:
    first = {"first_run_id": run_id, "watched_since": now()}
    connection.execute(
        sources.update().where(sources.c.id == source_id, sources.c.first_run_id.is_(None)).values(first)
    )


def note_list_found(connection: sa.Connection, source_id: int, run_id: int, layout: str | None) -> None:
    well = {"status": Status.NOTHING_NEW.value, "problem": None, "checked_at": now(), "last_success_at": now()}
    note(connection, source_id, **well, layout=layout, open_walk=run_id)


def note_walked(connection: sa.Connection, source_id: int, back_to: str, *, to_end: bool) -> None:
    whole = {"read_to_end": True, "dead_page": None} if to_end else {}
    note(connection, source_id, walked_at=now(), walked_back_to=back_to, **whole)


def note_fault(connection: sa.Connection, source_id: int, status: Status, problem: str | None) -> None:
    note(connection, source_id, status=status.value, problem=problem, checked_at=now())


def note_news(connection: sa.Connection, source_id: int, *, is_new_record: bool) -> None:
    """A fault that the run has found stays."""
    status = sa.case((sources.c.status == Status.NOTHING_NEW.value, Status.OK.value), else_=sources.c.status)
    note(connection, source_id, status=status, **({"last_new_at": now()} if is_new_record else {}))


def forget_layout(connection: sa.Connection, source_id: int) -> None:
    note(connection, source_id, layout=None)


def note(connection: sa.Connection, source_id: int, **values: object) -> None:
    connection.execute(sources.update().where(sources.c.id == source_id).values(values))


def assess(connection: sa.Connection, source_id: int, crawl_id: int, run_id: int) -> None:
    """At a run's end, find what a source lacks, and what ails one whose list was read without fault."""
    note_missing(connection, source_id, crawl_id)
    source = connection.execute(sources.select().where(sources.c.id == source_id)).first()
    if not source or source.status not in (Status.OK, Status.NOTHING_NEW):
        return
    if problem := refusal(connection, source_id, crawl_id, run_id) or _unreadable_news(connection, source_id, crawl_id):
        note_fault(connection, source_id, Status.UNREADABLE, problem)
    elif problem := _silence(connection, source_id, source.last_new_at or source.watched_since or now()):
        note_fault(connection, source_id, Status.SILENT, problem)


def refusal(connection: sa.Connection, source_id: int, crawl_id: int, run_id: int) -> str | None:
    """Why every notice failed that the run asked for, if they were more than one. Dead links do not count."""
    tried = connection.execute(
        sa.select(listings.c.url, frontier.c.state, frontier.c.outcome)
        .join_from(frontier, listings, (listings.c.key == frontier.c.key) & (listings.c.source_id == source_id))
        .where(frontier.c.crawl_id == crawl_id, frontier.c.run_id == run_id, frontier.c.state.in_(["done", "failed"]))
    ).all()
    if len(tried) < 2 or any(link.state == "done" for link in tried):
        return None
    dead = dead_links(connection, source_id, crawl_id, run_id)
    tried = [link for link in tried if link.url not in dead]
    return f"none of {len(tried)} notices could be read: {tried[0].outcome}" if len(tried) > 1 else None


def has_given_nothing(connection: sa.Connection, source: Source, crawl_id: int, run_id: int) -> bool:
    """In this run, which has tried its list."""
    started_at = connection.execute(sa.select(runs.c.started_at).where(runs.c.id == run_id)).scalar_one()
    is_tried, is_found = (bool(at and at >= started_at) for at in (source.checked_at, source.last_success_at))
    return is_tried and (not is_found or bool(refusal(connection, source.id, crawl_id, run_id)))


def _unreadable_news(connection: sa.Connection, source_id: int, crawl_id: int) -> str | None:
    """Why all that has come since the last good notice has failed, or is empty."""
    is_empty = (documents.c.text == "") & (sa.cast(documents.c.media, sa.Text) == "[]")
    newest = connection.execute(
        sa.select(listings.c.first_seen_at, listings.c.notice_id, frontier.c.state, frontier.c.outcome, is_empty)
        .outerjoin(frontier, (frontier.c.key == listings.c.key) & (frontier.c.crawl_id == crawl_id))
        .outerjoin(notices, notices.c.id == listings.c.notice_id)
        .outerjoin(documents, documents.c.id == notices.c.document_id)
        .where(listings.c.source_id == source_id, listings.c.page.is_not(None))
        .where(listings.c.first_seen_at > now() - timedelta(RETRY_DAYS), ~listings.c.first_run | is_empty)
        .order_by(listings.c.first_seen_at.desc())
    )
    good = sa.select(sa.func.max(listings.c.first_seen_at)).select_from(listings.join(notices).join(documents))
    last_good = connection.scalar(good.where(listings.c.source_id == source_id, ~is_empty))
    causes = [
        Cause.NO_TEXT if empty else outcome
        for seen_at, notice_id, state, outcome, empty in newest.all()
        if (not last_good or seen_at > last_good) and (empty or (not notice_id and state == "failed"))
    ]
    return f"the newest notices ({len(causes)}) cannot be read: {causes[0]}" if causes else None


def _silence(connection: sa.Connection, source_id: int, since: datetime) -> str | None:
    day = sa.func.substr(listings.c.published_at, 1, 10).label("day")
    query = sa.select(day).where(listings.c.source_id == source_id, listings.c.published_at.is_not(None)).distinct()
    days = [
        date.fromisoformat(text) for text in connection.scalars(query.order_by(day.desc()).limit(_RHYTHM_DAYS.stop))
    ]
    if len(days) < _RHYTHM_DAYS.start:
        return None
    gap, silence = max((later - earlier).days for later, earlier in pairwise(days)), (now() - since).days
    is_long = silence > max(_SILENCE_IN_GAPS * gap, _LEAST_SILENCE)
    return f"{Cause.SILENCE} {silence} days, where its longest gap was {gap}" if is_long else None
