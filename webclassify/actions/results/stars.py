"""Star a notice, to be reminded of its deadline and told of the rest of its project."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
import sqlalchemy as sa

from webclassify.actions.results.story import story_of
from webclassify.errors import UserError
from webclassify.facts.deadlines import due_at
from webclassify.store import selection, stars
from webclassify.store.database import Database
from webclassify.store.page_details import find_page
from webclassify.store.tables.base import now


def star(database: Database, url: str, is_starred: bool = True) -> str | None:
    """Return the notice's deadline, if one is known and has not passed."""
    with database.write() as connection:
        if not (page := find_page(connection, url.strip())):
            raise UserError(f"No stored page has the URL {url}.")
        stars.set_star(connection, page.id, is_starred)
        deadline: str | None = current_facts(connection, page.id).get("deadline")
    return deadline if deadline and due_at(deadline) > now() else None


def starred_pages(database: Database) -> list[dict[str, Any]]:
    with database.read() as connection:
        return [
            {
                "deadline": current_facts(connection, page["id"]).get("deadline"),
                "title": page["title"],
                "url": page["url"],
            }
            for page in _starred(connection)
        ]


def starred_urls(database: Database) -> set[str]:
    with database.read() as connection:
        return {page["url"] for page in _starred(connection)}


def _starred(connection: sa.Connection) -> Iterator[dict[str, Any]]:
    return chain.from_iterable(selection.read_pages(connection, np.array(stars.starred_ids(connection))))


def current_facts(connection: sa.Connection, document_id: int) -> dict[str, Any]:
    """The page's, as later notices of its project have corrected them."""
    story = story_of(connection, document_id)
    return story.own.facts.values | {change.name: change.after for change in story.later_changes} if story else {}
