"""Gather what a digest has not told yet."""

from collections.abc import Iterator
from itertools import chain
from urllib.parse import urlsplit

import sqlalchemy as sa

from webclassify.actions.running.delivery.report import Entry, Report, Trouble
from webclassify.entities import Digest, State, Task
from webclassify.store.digests import attached_texts, page_of_change, pages_of_task
from webclassify.store.jobs import select_jobs
from webclassify.store.sources import list_sources
from webclassify.store.tasks import select_tasks
from webclassify.text.folding import fold
from webclassify.watch.queries.changes import last_change_id, list_changes

_BATCH = 500
_Candidate = tuple[Entry, Iterator[str]]  # with the texts to find a keyword in, each read only if it is needed


def gather(connection: sa.Connection, digest: Digest) -> tuple[Report, int]:
    """The report, and the digest's position once that is delivered."""
    tasks = select_tasks(connection, **({"id": digest.task_id} if digest.task_id else {"spider": "collect"}))
    urls = [url for task in tasks for url in task.sources] if digest.task_id else None
    if tasks and tasks[0].spider == "topic":
        position, candidates = digest.position, _pages(connection, tasks[0].id, digest.position)
    else:
        position, candidates = last_change_id(connection), _changes(connection, urls, digest.position)
    keywords, entries = [fold(keyword) for keyword in digest.keywords], []
    for entry, texts in candidates:
        position = max(position, entry.id)
        wanted = entry.kind in digest.kinds and (not digest.labels or entry.label in digest.labels)
        if wanted and (not keywords or any(keyword in text for text in map(fold, texts) for keyword in keywords)):
            entries.append(entry)
    return Report(digest.name, entries, [*_failed(connection, tasks), *_broken(connection, urls)]), position


def _changes(connection: sa.Connection, urls: list[str] | None, after: int) -> Iterator[_Candidate]:
    while batch := list_changes(connection, after=after, source_urls=urls, first_runs=False, limit=_BATCH):
        for change in batch:
            source = change.source_name or urlsplit(change.url).hostname or ""
            about = (change.published_at, change.changed_at, change.label, change.summary or "")
            texts = chain((change.title, change.text), _attached_to_change(connection, change.id))
            yield Entry(change.id, change.kind, change.title, change.url, source, *about), texts
        after = batch[-1].id


def _attached_to_change(connection: sa.Connection, change_id: int) -> Iterator[str]:
    yield from attached_texts(connection, page_of_change(connection, change_id))


def _pages(connection: sa.Connection, task_id: int, after: int) -> Iterator[_Candidate]:
    while batch := pages_of_task(connection, task_id, after=after, limit=_BATCH):
        for page in batch:
            about = (page["published_at"], page["fetched_at"], page["label"], page["summary"])
            texts = chain((page["title"], page["text"]), attached_texts(connection, page["id"]))
            yield Entry(page["id"], "new", page["title"], page["url"], page["site"], *about), texts
        after = batch[-1]["id"]


def _broken(connection: sa.Connection, urls: list[str] | None) -> Iterator[Trouble]:
    for source in list_sources(connection, urls):
        if source.is_broken:
            name = source.name or source.url
            yield Trouble(name, source.url, str(source.status), source.problem or "", source.last_success_at)


def _failed(connection: sa.Connection, tasks: list[Task]) -> Iterator[Trouble]:
    """A run that fails before it reaches its sources leaves them looking well."""
    for task in tasks:
        ended = [job for job in select_jobs(connection, task_id=task.id, limit=2) if not job.is_active]
        if ended and ended[0].state is State.FAILED and not task.paused:
            successes = select_jobs(connection, task_id=task.id, state=State.FINISHED, limit=1)
            last_success = successes[0].finished_at if successes else None
            yield Trouble(task.name, None, "run failed", ended[0].problem or "", last_success)
