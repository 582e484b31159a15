"""What changed in the watched columns, and how."""

from itertools import pairwise
from typing import Any

from webclassify.crawling.seeds import checked_url
from webclassify.errors import UserError
from webclassify.page.urls import url_key
from webclassify.store.database import Database
from webclassify.watch.notices.diff import Edit, Version, compare
from webclassify.watch.queries import changes, tracking
from webclassify.watch.queries.changes import Change
from webclassify.watch.sources import find_sources

_NOTHING = Version("", None, "")


def recent_changes(
    database: Database, *, source: str | None = None, run_id: int | None = None, limit: int | None = 50
) -> list[Change]:
    """Newest first. ``source`` is its URL, name or id."""
    urls = [find_sources(database, [source])[0].url] if source else None
    with database.read() as connection:
        return changes.list_changes(connection, source_urls=urls, run_id=run_id, newest_first=True, limit=limit)


def diff_of_change(database: Database, change_id: int) -> list[Edit]:
    """A new notice is all insertions, and a removed one all deletions."""
    with database.read() as connection:
        around = tracking.versions_around(connection, change_id) if 0 < change_id < 2**63 else None
    if not around:
        raise UserError(f"There is no change {change_id}. See them with: webclassify changes")
    return compare(around[0] or _NOTHING, around[1] or _NOTHING)


def notice_history(database: Database, url: str) -> list[dict[str, Any]]:
    """A notice's versions and removals, oldest first. A version has its ``edits`` against the one before."""
    with database.read() as connection:
        if not (notice := tracking.find_notice(connection, url_key(checked_url(url.strip())))):
            raise UserError(f"{url} is not a collected notice. See them with: webclassify changes")
        seen, removals = tracking.history(connection, notice.id), tracking.removals(connection, notice.id)
    events: list[dict[str, Any]] = []
    for before, one in pairwise([seen[0], *seen]):
        kind = "new" if before is one or before.id in removals else "changed"
        event = {"run_id": one.run_id, "seen_at": one.seen_at, "kind": kind, "title": one.version.title}
        events.append(event | {"edits": [] if before is one else compare(before.version, one.version)})
        if one.id in removals:
            run_id, removed_at = removals[one.id]
            events.append(event | {"run_id": run_id, "seen_at": removed_at, "kind": "removed", "edits": []})
    return events
