"""Gather what a digest has not told yet, each story once."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import timedelta
from itertools import chain
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import numpy as np
import sqlalchemy as sa

from webclassify.actions.results.stars import current_facts
from webclassify.actions.results.story import story_of
from webclassify.actions.results.subjects import pages_on
from webclassify.actions.running.delivery.coverage import Coverage
from webclassify.actions.running.delivery.details import with_details, with_facts
from webclassify.actions.running.delivery.report import Entry, Report, Repost
from webclassify.actions.running.delivery.troubles import Reported
from webclassify.entities import Digest
from webclassify.facts.deadlines import due_at
from webclassify.page.urls import url_key
from webclassify.store import digests as store
from webclassify.store.page_details import attached_texts, copies_of, find_page, has_project_number
from webclassify.store.run_pages import pages_of_task
from webclassify.store.selection import read_pages
from webclassify.store.stars import column_of, starred_ids, starred_in
from webclassify.store.subjects import select_subjects
from webclassify.store.tables.base import now
from webclassify.text.folding import fold
from webclassify.text.query import is_in, words_of
from webclassify.watch.queries.changes import last_change_id, list_changes

NOTICE = timedelta(days=3)  # of a starred notice's deadline
_WAIT_FOR_FILES = timedelta(days=30)
_BATCH = 500


class News(NamedTuple):
    report: Report
    reached: dict[str, Any]  # the digest's positions, once the report is delivered
    reported: Reported  # of the troubles told before, those whose column or task it still covers
    pending: list[str]  # the marks of changes that a file, which is still owed, may yet bring in


class _Candidate(NamedTuple):
    entry: Entry
    text: str
    task_id: int | None = None
    lacks_files: bool = False


def gather(connection: sa.Connection, digest: Digest, *, most_detailed: int | None = None) -> News:
    """Only the first so many entries, as a reader gets them, are given their sentences and changes."""
    coverage, wanted, told = (
        Coverage.of(connection, digest),
        _Wanted(connection, digest),
        store.marks(connection, digest),
    )
    position, page_positions, entries = last_change_id(connection), dict(digest.page_positions), []
    pending: list[str] = []
    pages = (_pages(connection, task.id, page_positions.get(str(task.id), 0)) for task in coverage.topic_tasks)
    # All are read before the subject's pages are, so that none is newer than those.
    waited = [int(mark.split()[1]) for mark in told if mark.startswith("pending ")]
    changes = _changes(connection, coverage.urls, 0, waited), _changes(connection, coverage.urls, digest.position)
    for candidate in list(chain(*changes, *pages)):
        entry = candidate.entry
        if candidate.task_id:
            page_positions[str(candidate.task_id)] = entry.id
        else:
            position = max(position, entry.id)
        if entry.marks[0] in told:
            continue
        if wanted(candidate):
            entries.append(entry)
        elif candidate.lacks_files and entry.kind in digest.kinds and now() - entry.seen_at < _WAIT_FOR_FILES:
            pending.append(f"pending {entry.id}")
    entries, repeats = _folded(connection, entries, told)
    entries = [*_reminders(connection, digest, coverage, told), *with_facts(connection, entries)]
    troubles, reported = coverage.troubles(digest.reported)
    report = Report(digest.name, entries, troubles, coverage.health(repeats), digest.language, digest.zone)
    first = {entry.marks[0] for entry in report.for_a_reader().entries[:most_detailed]}
    entries = [with_details(connection, one, wanted.words) if one.marks[0] in first else one for one in entries]
    return News(
        replace(report, entries=entries), {"position": position, "page_positions": page_positions}, reported, pending
    )


class _Wanted:
    """A digest's filters."""

    def __init__(self, connection: sa.Connection, digest: Digest) -> None:
        self._connection, self._digest = connection, digest
        self._subject = next(iter(select_subjects(connection, id=digest.subject_id)), None)
        self._on_subject: set[int] | None = None
        self.words = [*digest.keywords, *(words_of(self._subject.query) if self._subject else ())]

    def __call__(self, candidate: _Candidate) -> bool:
        entry, digest = candidate.entry, self._digest
        if entry.kind not in digest.kinds or (digest.labels and entry.label not in digest.labels):
            return False
        texts = chain((entry.title, candidate.text), attached_texts(self._connection, entry.page_id))
        if digest.keywords and not any(fold(word) in text for text in map(fold, texts) for word in digest.keywords):
            return False
        return self._is_on_subject(candidate)

    def _is_on_subject(self, candidate: _Candidate) -> bool:
        """So is the rest of a project that is, or that is starred: a correction seldom repeats the words."""
        if not (subject := self._subject):
            return True
        if not (page_id := candidate.entry.page_id):  # a row without a page has neither label nor facts
            text = f"{candidate.entry.title}\n{candidate.text}"
            return not (subject.labels or subject.facts) and is_in(subject.query, text)
        if self._on_subject is None:
            self._on_subject = {*pages_on(self._connection, subject).tolist(), *starred_ids(self._connection)}
        if page_id in self._on_subject:
            return True
        story = story_of(self._connection, page_id) if has_project_number(self._connection, page_id) else None
        pages = (find_page(self._connection, notice.url or "") for notice in (story.notices if story else ()))
        return any(page and page.id in self._on_subject for page in pages)


def _changes(
    connection: sa.Connection, urls: list[str] | None, after: int, ids: list[int] | None = None
) -> Iterator[_Candidate]:
    while batch := list_changes(connection, after=after, ids=ids, source_urls=urls, first_runs=False, limit=_BATCH):
        for change in batch:
            source = change.source_name or urlsplit(change.url).hostname or ""
            about = (change.published_at, change.changed_at, change.label, change.summary or "", change.unsteady)
            marks = [f"change {change.id}", *[f"notice {url_key(change.url)}"] * (change.kind == "new")]
            entry = Entry(change.id, change.kind, change.title, change.url, source, *about)
            lacks_files = any(not file["sha256"] and file.get("kind") == "attachment" for file in change.files)
            yield _Candidate(replace(entry, page_id=change.page_id, marks=marks), change.text, None, lacks_files)
        after = batch[-1].id


def _pages(connection: sa.Connection, task_id: int, after: int) -> Iterator[_Candidate]:
    while batch := pages_of_task(connection, task_id, after=after, limit=_BATCH):
        for page in batch:
            about = (page["published_at"], page["fetched_at"], page["label"], page["summary"])
            marks = [f"kept {page['kept_id']}", f"page {url_key(page['url'])}"]
            entry = Entry(page["kept_id"], "new", page["title"], page["url"], page["site"], *about)
            yield _Candidate(replace(entry, page_id=page["id"], marks=marks), page["text"], task_id)
        after = batch[-1]["kept_id"]


def _folded(connection: sa.Connection, entries: Iterable[Entry], told: set[str]) -> tuple[list[Entry], int]:
    """Reposts become one entry. Those of what was told before are only counted, unless that has been withdrawn."""
    folded: dict[object, Entry] = {}
    latest: dict[object, str] = {}  # the kind of each story's last entry: only what follows one of its kind is folded
    repeats, turns = 0, dict[object, int]()
    for entry in entries:
        copies = copies_of(connection, entry.page_id) if entry.page_id else []
        standing = {f"{way} {copy.key}" for copy in copies if not copy.removed_at for way in ("notice", "page")}
        standing -= {mark for mark in entry.marks if mark.startswith("notice")}  # one that is back is news again
        if entry.kind == "new" and not standing.isdisjoint(told):
            repeats += 1
            continue
        story = min((copy.id for copy in copies), default=entry.marks[0])
        first = folded.get((story, turns.get(story)))
        is_again = first and entry.kind != "new" and entry.url in (first.url, *(other.url for other in first.also))
        if not first or latest[story] != entry.kind or is_again:
            turns[story], latest[story] = len(folded), entry.kind
            folded[story, turns[story]] = entry
        else:
            head, other = sorted([first, entry], key=_seniority)
            also = sorted([*first.also, *[Repost(other.source, other.url)] * (other.url != head.url)])
            folded[story, turns[story]] = replace(head, also=also, marks=[*first.marks, *entry.marks])
    return list(folded.values()), repeats


def _seniority(entry: Entry) -> tuple[str, str, str]:
    """The original leads. Within a day the address decides, as the order in which replies come is chance."""
    return (entry.published_at or "9")[:10], entry.url, entry.source


def _reminders(connection: sa.Connection, digest: Digest, coverage: Coverage, told: set[str]) -> Iterator[Entry]:
    """Once for each deadline: three days before, or sooner if the next delivery would come too late."""
    sources, tasks = ([one.id for one in covered] for covered in (coverage.sources, coverage.topic_tasks))
    ids = starred_ids(connection) if digest.covers_all else starred_in(connection, sources, tasks)
    schedules = [digest.schedule] if digest.schedule else [task.schedule for task in coverage.tasks if not task.paused]
    following = min(filter(None, (schedule.next_after(now()) for schedule in schedules)), default=now())
    horizon = max(now() + NOTICE, following + timedelta(days=1))
    for page in chain.from_iterable(read_pages(connection, np.array(ids))):
        facts = {} if page["removed_at"] else current_facts(connection, page["id"])
        mark = f"due {url_key(page['url'])} {facts.get('deadline')}"
        if "deadline" in facts and now() < due_at(facts["deadline"]) <= horizon and mark not in told:
            about = (
                column_of(connection, page["id"]) or page["site"],
                page["published_at"],
                now(),
                page["label"],
                page["summary"],
            )
            entry = Entry(page["id"], "due", page["title"], page["url"], *about)
            yield replace(entry, facts=facts, page_id=page["id"], marks=[mark])
