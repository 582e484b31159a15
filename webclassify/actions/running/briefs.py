"""A brief is a subject, a task and a digest of one name. Set one up, or read that of any recent days."""

import tempfile
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path
from typing import Any

from webclassify.actions.results import subjects
from webclassify.actions.running import digests
from webclassify.actions.running.delivery.news import gather
from webclassify.actions.running.delivery.report import Report
from webclassify.actions.running.delivery.sheet import write_sheet
from webclassify.entities import Digest, Subject, Task
from webclassify.names import NameTakenError, checked_name
from webclassify.schedules import Schedule, time_of_day
from webclassify.store.database import Database
from webclassify.store.run_pages import last_kept_before
from webclassify.store.sources import list_sources
from webclassify.store.tables.base import now
from webclassify.store.tasks import select_tasks
from webclassify.watch.queries.board import last_change_before

_HOURS_TO_CHECK = 1


def daily_times(at: str, timezone: str | None = None) -> tuple[Schedule, Schedule]:
    """When to check the columns, and when to send, for a brief that is due at this time of day."""
    hour, minute = time_of_day(at)
    check, send = (
        Schedule.parse(cron=f"{minute} {h % 24} * * *", timezone=timezone) for h in (hour - _HOURS_TO_CHECK, hour)
    )
    return check, send


def subject_named(database: Database, name: str) -> Subject:
    """The stored one, or else a new and empty one."""
    name = checked_name(name, "subject")
    return next((subject for subject in subjects.list_subjects(database) if subject.name == name), Subject(name))


def digest_named(database: Database, name: str) -> Digest:
    """The stored one, or else a new one without a target."""
    name = checked_name(name, "digest")
    return next((digest for digest in digests.list_digests(database) if digest.name == name), Digest(name, ""))


def set_up_brief(database: Database, task: Task, subject: Subject | None, **given: Any) -> Digest:
    """The digest of the task's name, with the fields that are ``given``. A new one goes out with nothing new too."""
    given |= {"subject_id": subject.id} if subject else {}
    if not (old := digest_named(database, task.name)).id:
        return digests.create_digest(database, replace(old, task_ids=[task.id], even_if_empty=True, **given))
    if task.id not in old.task_ids:
        raise NameTakenError("digest", task.name)
    return digests.edit_digest(database, task.name, lambda one: replace(one, **given))


def recent_brief(
    database: Database,
    days: int,
    language: str,
    *,
    like: Digest | None = None,
    subject: Subject | None = None,
    keywords: Sequence[str] = (),
    most_detailed: int | None = None,
) -> Report:
    """What a digest ``like`` this, or one of everything, would tell had it last gone out ``days`` ago."""
    digest, moment = like or Digest(subject.name if subject else "", ""), now() - timedelta(days)
    with database.read() as connection:
        if not like and (topics := [task.id for task in select_tasks(connection, spider="topic")]):
            tasks, sources = ([one.id for one in select(connection)] for select in (select_tasks, list_sources))
            digest = replace(
                digest, task_ids=tasks, source_ids=sources, page_positions=dict.fromkeys(map(str, topics), 0)
            )
        digest = replace(
            digest,
            id=0,
            language=language,
            reported={},
            subject_id=subject.id if subject else digest.subject_id,
            keywords=list(keywords) or digest.keywords,
            position=last_change_before(connection, moment),
            page_positions=dict.fromkeys(digest.page_positions, last_kept_before(connection, moment)),
        )
        return gather(connection, digest, most_detailed=most_detailed).report.for_a_reader()


def as_sheet(report: Report) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        write_sheet(report, Path(folder, "digest.xlsx"), now())
        return next(Path(folder).iterdir()).read_bytes()
