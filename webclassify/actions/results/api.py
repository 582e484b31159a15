"""What the JSON API answers. It only reads, and shows no secret."""

from dataclasses import asdict
from datetime import timedelta
from typing import Any

import numpy as np

from webclassify.actions.results.export import full_pages
from webclassify.actions.results.search import search
from webclassify.actions.running.board import watched_columns
from webclassify.store.database import Database
from webclassify.store.digests import select_digests
from webclassify.store.heartbeats import last_beat
from webclassify.store.page_details import find_page
from webclassify.store.runs import list_runs
from webclassify.store.selection import Filters
from webclassify.store.tables.base import now
from webclassify.watch.queries.changes import list_changes

Answer = dict[str, Any]

SILENT_SCHEDULER = timedelta(minutes=2)
_COLUMN = ("id", "url", "name", "status", "problem", "checked_at", "last_success_at", "last_new_at")


def pages(database: Database, words: str, filters: Filters, *, newest: bool, limit: int, offset: int) -> Answer:
    found = search(database, words, filters, newest=newest, limit=limit, offset=offset)
    rows = [
        hit.page | {"snippet": hit.snippet.text, "attachment": hit.attachment, "facts": hit.facts and hit.facts.values}
        for hit in found.hits
    ]
    return {"total": found.total, "undated_left_out": found.undated_left_out, "offset": offset, "pages": rows}


def page(database: Database, url: str) -> Answer | None:
    with database.read() as connection:
        found = find_page(connection, url)
    return next(full_pages(database, np.array([found.id]), with_texts=True), None) if found else None


def changes(database: Database, cursor: int, limit: int) -> Answer:
    with database.read() as connection:
        found = list_changes(connection, after=cursor, limit=limit + 1)
    rows = [asdict(change) for change in found[:limit]]
    return {"changes": rows, "cursor": rows[-1]["id"] if rows else cursor, "has_more": len(found) > limit}


def columns(database: Database) -> Answer:
    return {
        "columns": [
            {name: getattr(one.source, name) for name in _COLUMN}
            | {"missing": [lack._asdict() for lack in one.source.missing]}
            | {"paused": one.is_paused, "needs_attention": one.needs_attention}
            for one in sorted(watched_columns(database), key=lambda one: one.source.id)
        ]
    }


def runs(database: Database, limit: int, offset: int) -> Answer:
    with database.read() as connection:
        return {"runs": list_runs(connection, limit, offset)}


def health(database: Database) -> Answer:
    with database.read() as connection:
        seen_at, digests = last_beat(connection), select_digests(connection)
    watched = watched_columns(database)
    is_alive = bool(seen_at and now() - seen_at < SILENT_SCHEDULER)
    broken, failing = (
        sum(one.needs_attention for one in watched),
        sum(bool(one.failures or one.locked) for one in digests),
    )
    return {
        "ok": is_alive and not broken and not failing,
        "scheduler_alive": is_alive,
        "scheduler_seen_at": seen_at,
        "columns": len(watched),
        "columns_needing_attention": broken,
        "digests_failing": failing,
    }
