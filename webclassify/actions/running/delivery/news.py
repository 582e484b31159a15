"""Gather what a digest has not told yet."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple
from urllib.parse import urlsplit

import sqlalchemy as sa

from webclassify.actions.running.delivery.report import Entry, Report, Trouble
from webclassify.actions.running.delivery.troubles import Reported, due_troubles, ending_of
from webclassify.entities import Digest, Source, State, Task
from webclassify.errors import Cause
from webclassify.store.digests import attached_texts, further_urls, is_being_read, page_of_change
from webclassify.store.jobs import select_jobs
from webclassify.store.run_pages import pages_of_task
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.text.folding import fold
from webclassify.watch.queries.changes import last_change_id, list_changes

_BATCH = 500
_Candidate = tuple[Entry, Iterator[str]]  # with the texts to find a keyword in, each read only if it is needed


class News(NamedTuple):
    report: Report
    position: int  # the digest's, once the report is delivered
    reported: Reported  # of the troubles told before, those whose column or task it still covers


def gather(connection: sa.Connection, digest: Digest) -> News:
    tasks, urls = _covered(connection, digest)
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
    standing, sources = [*_failed(connection, tasks), *_broken(connection, urls)], list_sources(connection, urls)
    # What is removed or paused has not recovered, and is forgotten in silence.
    subjects = {*(source.url for source in sources), *(task.name for task in tasks if not task.paused)}
    subjects |= {trouble.subject for trouble in standing}
    reported = {subject: told for subject, told in digest.reported.items() if subject in subjects}
    troubles = due_troubles(standing, _mended(connection, tasks, sources, reported), reported, now())
    return News(Report(digest.name, entries, troubles), position, reported)


def _covered(connection: sa.Connection, digest: Digest) -> tuple[list[Task], list[str] | None]:
    """Its tasks, its own first, and its sources' URLs. None means every source."""
    collecting = select_tasks(connection, spider="collect")
    if not digest.task_id:
        return collecting, None
    own, further = select_tasks(connection, id=digest.task_id), further_urls(connection, digest)
    others = [task for task in collecting if task.id != digest.task_id and not set(task.sources).isdisjoint(further)]
    return [*own, *others], [*(url for task in own for url in task.sources), *further]


def _mended(
    connection: sa.Connection, tasks: list[Task], sources: list[Source], reported: Reported
) -> Iterator[Trouble]:
    """The ends of the reported troubles, unless they still stand. Until its run is over, any column looks well."""
    for source in sources:
        if source.url in reported and source.status and not is_being_read(connection, source.id):
            yield ending_of(reported[source.url], source.name or source.url, source.url, source.last_success_at)
    for task in tasks:
        if task.name in reported:
            ended = [job for job in select_jobs(connection, task_id=task.id, limit=2) if not job.is_active]
            if ended and ended[0].state is State.FINISHED:
                yield ending_of(reported[task.name], task.name, None, ended[0].finished_at)


def _changes(connection: sa.Connection, urls: list[str] | None, after: int) -> Iterator[_Candidate]:
    while batch := list_changes(connection, after=after, source_urls=urls, first_runs=False, limit=_BATCH):
        for change in batch:
            source = change.source_name or urlsplit(change.url).hostname or ""
            about = (change.published_at, change.changed_at, change.label, change.summary or "", change.unsteady)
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
            yield Entry(page["kept_id"], "new", page["title"], page["url"], page["site"], *about), texts
        after = batch[-1]["kept_id"]


def _broken(connection: sa.Connection, urls: list[str] | None) -> Iterator[Trouble]:
    for source in list_sources(connection, urls):
        if source.is_broken:
            name = source.name or source.url
            yield Trouble(name, source.url, str(source.status), source.problem or "", source.last_success_at)


def _failed(connection: sa.Connection, tasks: list[Task]) -> Iterator[Trouble]:
    """A run that fails before it reaches its sources leaves them looking well."""
    for task in tasks:
        ended = [job for job in select_jobs(connection, task_id=task.id, limit=3) if not job.is_active]
        is_killed = [job.state for job in ended[:2]] == [State.INTERRUPTED] * 2
        if (is_killed or (ended and ended[0].state in (State.FAILED, State.PARTIAL))) and not task.paused:
            successes = select_jobs(connection, task_id=task.id, state=State.FINISHED, limit=1)
            last_success = successes[0].finished_at if successes else None
            status, problem = f"run {ended[0].verdict or State.FAILED}", Cause.KILLED if is_killed else ended[0].problem
            yield Trouble(task.name, None, status, problem or "", last_success)
