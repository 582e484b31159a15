"""What the board of watched columns shows: counts, and changes a page at a time."""

from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

import sqlalchemy as sa

from webclassify.store.tables.watching import changes, listings, notices, sources, versions


class Headline(NamedTuple):
    """A change without its text."""

    id: int
    kind: str
    changed_at: datetime
    first_run: bool
    unsteady: bool
    url: str
    title: str
    published_at: str | None
    source_id: int | None
    source_name: str | None


_HEADLINES = (
    sa.select(
        *changes.c["id", "kind", "changed_at", "first_run", "unsteady"],
        *(notices.c.url, versions.c.title, versions.c.published_at),
        *(sources.c.id, sources.c.name),
    )
    .select_from(changes)
    .join(notices, notices.c.id == changes.c.notice_id)
    .join(versions, versions.c.id == changes.c.version_id)
    .outerjoin(sources, sources.c.id == changes.c.source_id)
    .order_by(changes.c.id.desc())
)


def headlines(
    connection: sa.Connection, limit: int, *, before: int | None = None, source_id: int | None = None, **equal: object
) -> list[Headline]:
    """Newest first. ``equal`` names columns of the changes, and None leaves one open."""
    ids = sa.select(changes.c.id).where(*(changes.c[name] == v for name, v in equal.items() if v is not None))
    if before:
        ids = ids.where(changes.c.id < before)
    if source_id:
        ids = ids.where(
            changes.c.notice_id.in_(sa.select(listings.c.notice_id).where(listings.c.source_id == source_id))
        )
    # The ids come first, so that only one page of rows is joined.
    page = list(connection.scalars(ids.order_by(changes.c.id.desc()).limit(limit)))
    return [Headline._make(row) for row in connection.execute(_HEADLINES.where(changes.c.id.in_(page)))]


def last_change_before(connection: sa.Connection, moment: datetime) -> int:
    query = sa.select(changes.c.id).where(changes.c.changed_at < moment).order_by(changes.c.id.desc()).limit(1)
    return connection.scalar(query) or 0


def count_news(connection: sa.Connection, since: datetime) -> int:
    """Changes, without what a source listed when it was first read."""
    return connection.scalar(sa.select(sa.func.count()).where(changes.c.changed_at >= since, ~changes.c.first_run)) or 0


def count_notices(connection: sa.Connection, source_ids: Collection[int]) -> dict[int, int]:
    query = sa.select(listings.c.source_id, sa.func.count(listings.c.notice_id))
    return dict(connection.execute(query.where(listings.c.source_id.in_(source_ids)).group_by("source_id")).all())
