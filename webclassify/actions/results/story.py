"""A page's story: the other notices of its project, and the documents that it is linked with by 文号."""

from dataclasses import dataclass, field
from datetime import datetime
from itertools import pairwise
from typing import Literal

import sqlalchemy as sa

from webclassify.actions.results.fact_filters import unread_sentences
from webclassify.errors import UserError
from webclassify.facts import KINDS, Facts
from webclassify.facts.doc_numbers import doc_number, number_key
from webclassify.facts.procurement import project_key
from webclassify.facts.stories import (
    Change,
    Notice,
    changes_along,
    changes_between,
    differ,
    is_same_project,
    project_stem,
)
from webclassify.store import stories
from webclassify.store.database import Database
from webclassify.store.facts import load_facts
from webclassify.store.page_details import find_page

Relation = Literal["this page", "same project", "cites", "repeals", "cited by", "repealed by"]

_ORDER_IN_A_DAY = dict.fromkeys(KINDS, 2) | {"tender": 0, "correction": 1}
_FROM_AFAR: dict[str, Relation] = {"cites": "cited by", "repeals": "repealed by"}


@dataclass(frozen=True)
class Entry:
    """``changes`` are those against the project's earlier notices. A document that is not stored has no ``url``."""

    relation: Relation
    number: str | None
    url: str | None = None
    title: str | None = None
    published_at: str | None = None
    facts: Facts = field(default_factory=Facts)
    changes: list[Change] = field(default_factory=list)
    passage: str | None = None  # that cites or repeals


@dataclass(frozen=True)
class Story:
    """``notices`` are the project's, oldest first, this page too. ``edits`` were made in the page itself."""

    notices: list[Entry]
    documents: list[Entry]
    edits: list[tuple[datetime, Change]]
    is_cut: bool  # more pages are linked than are given

    @property
    def own(self) -> Entry:
        return next(entry for entry in self.notices if entry.relation == "this page")

    @property
    def later_changes(self) -> list[Change]:
        """What this page says that no longer holds, and what holds instead."""
        now = dict(said := self.own.facts.values)
        for entry in self.notices[self.notices.index(self.own) + 1 :]:
            now |= {one.name: one.after for one in entry.changes if not differ(one.name, now.get(one.name), one.before)}
        return [Change(name, value, now[name]) for name, value in said.items() if differ(name, value, now[name])]


def find_story(database: Database, asked: str) -> Story:
    """For the URL of a stored page, a project number or a 文号."""
    if not asked.isprintable():
        raise UserError(f"{asked!r} has characters that cannot be printed.")
    with database.read() as connection:
        asked = asked.strip()
        page = find_page(connection, asked) if "://" in asked else _page_numbered(connection, asked)
        if page and (story := story_of(connection, page.id)):
            return story
    missing = [] if page else [f"No stored page has the {'URL' if '://' in asked else 'number'} {asked}."]
    raise UserError(" ".join(missing + unread_sentences(database)))


def story_of(connection: sa.Connection, document_id: int) -> Story | None:
    """None if the page has not been read for facts."""
    if not (facts := load_facts(connection, [document_id]).get(document_id)):
        return None
    page = stories.page_row(connection, document_id)
    project = _project_pages(connection, facts)
    own = [number.key for number in facts.numbers if number.role == "own"]
    citing = [
        *stories.pages_with(connection, ["repeals"], own),  # apart, so that no crowd of citations hides one
        *stories.pages_with(connection, ["cites"], own),
    ]
    versions = stories.versions_read(connection, document_id)
    return Story(
        _notices(connection, page, facts, project),
        _documents(connection, page, facts, citing),
        [(at, change) for (_, before), (at, after) in pairwise(versions) for change in changes_between(before, after)],
        max(len(project), len(citing)) >= stories.MAX_LINKED,
    )


def _page_numbered(connection: sa.Connection, asked: str) -> stories.Row | None:
    """The first that was stored with this number."""
    keys = {project_key(asked), number_key(doc_number(asked) or asked)}
    return next(reversed(stories.pages_with(connection, ["project", "own"], keys)), None)


def _project_pages(connection: sa.Connection, facts: Facts) -> list[stories.Row]:
    """Numbers that differ in a suffix are of one project only if some notice has the number without it."""
    keys = {number.key for number in facts.numbers if number.role == "project"}
    stems = set(filter(None, map(project_stem, facts.numbers)))
    pages = stories.pages_with(connection, ["project"], keys | stems)
    return [*pages, *stories.pages_with(connection, ["project"], {page.key for page in pages}, as_stem=True)]


def _notices(connection: sa.Connection, page: stories.Row, facts: Facts, project: list[stories.Row]) -> list[Entry]:
    read = load_facts(connection, [row.id for row in project]) | {page.id: facts}
    this = Notice(page.title, page.site, facts)
    rows = [row for row in project if is_same_project(row.key, this, Notice(row.title, row.site, read[row.id]))]
    rows = sorted(
        _without_reposts([page, *reversed(rows)]),
        key=lambda row: (_day(row), _ORDER_IN_A_DAY[read[row.id].kind], row.published_at or "", row.id),
    )
    changes = changes_along([Notice(row.title, row.site, read[row.id]) for row in rows])
    return [
        Entry(
            "this page" if row.id == page.id else "same project",
            read[row.id].values.get("project_number") or read[row.id].values.get("doc_number"),
            *(row.url, row.title, row.published_at, read[row.id], changed),
        )
        for row, changed in zip(rows, changes, strict=True)
    ]


def _documents(connection: sa.Connection, page: stories.Row, facts: Facts, citing: list[stories.Row]) -> list[Entry]:
    named = [number for number in facts.numbers if number.role in _FROM_AFAR]
    stored = {row.key: row for row in stories.pages_with(connection, ["own"], [number.key for number in named])}
    citing = _without_reposts([page, *citing])[1:]
    read = load_facts(connection, [row.id for row in (*stored.values(), *citing)])

    def entry(relation: Relation, number: str | None, row: stories.Row | None, passage: str) -> Entry:
        if not row:
            return Entry(relation, number, passage=passage)
        return Entry(relation, number, row.url, row.title, row.published_at, read[row.id], passage=passage)

    entries = [entry(_FROM_AFAR[row.role], read[row.id].values.get("doc_number"), row, row.passage) for row in citing]
    entries += [
        entry("repeals" if number.role == "repeals" else "cites", number.key, stored.get(number.key), number.passage)
        for number in named
    ]
    return sorted(entries, key=lambda one: ("repealed by", "repeals", "cites", "cited by").index(one.relation))


def _without_reposts(rows: list[stories.Row]) -> list[stories.Row]:
    """The first of each group of duplicates."""
    groups: dict[int, stories.Row] = {}
    for row in rows:
        groups.setdefault(row.duplicate_of_id or row.id, row)
    return list(groups.values())


def _day(row: stories.Row) -> str:
    return str(row.published_at or row.fetched_at)[:10]
