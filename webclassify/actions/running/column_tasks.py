"""Put columns on a schedule and take them off, for those who think in columns rather than in tasks."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path, PurePosixPath
from typing import IO

from webclassify.actions.running import tasks
from webclassify.actions.running.digests import follow_source, list_digests
from webclassify.actions.running.jobs import AlreadyRunningError
from webclassify.entities import Source, Task
from webclassify.errors import UserError
from webclassify.files import is_table
from webclassify.files.address_lists import read_addresses
from webclassify.names import MAX_NAME, checked_name
from webclassify.page.urls import host_of
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.store.templates import list_templates
from webclassify.watch import sources
from webclassify.watch.preview import is_template_file


def collect_tasks(database: Database) -> list[Task]:
    return [task for task in tasks.list_tasks(database) if task.spider == "collect"]


def stored_templates(database: Database) -> list[str]:
    """Their names, without any that would be taken for a file."""
    with database.read() as connection:
        return [saved.name for saved in list_templates(connection) if not is_template_file(saved.name)]


def schedule_source(database: Database, source: Source, when: Schedule | Task) -> Task:
    """Give the source a task of its own with this schedule, or let it join this task. It leaves any other.

    The digests of a task that it leaves go on covering it.
    """
    before = _tasks_of(database, source)
    own = next((task for task in before if len(task.sources) == 1), None)
    if isinstance(when, Task):
        task = tasks.edit_task(database, when.name, lambda old: replace(old, sources=(*old.sources, source.url)))
    elif own:
        task = tasks.edit_task(database, own.name, lambda old: replace(old, schedule=when))
    else:
        name = _free_name(database, source.name or host_of(source.url))
        task = tasks.create_task(database, Task(name, when, sources=(source.url,)))
    follow_source(database, source, [other.id for other in before], task.id)
    for other in before:
        if other.id != task.id:
            _leave(database, other, source)
    return task


def check_now(database: Database, source: Source) -> None:
    """Run the source's task. One that has none is given one, which runs only on request."""
    own = _tasks_of(database, source)
    start_task(database, own[0] if own else schedule_source(database, source, Schedule.parse()))


def stop_watching(database: Database, source: Source) -> None:
    """What was collected stays."""
    for task in _tasks_of(database, source):
        _leave(database, task, source)
    sources.remove_sources(database, [source.url])


def import_upload(
    database: Database, upload: IO[bytes], filename: str, group: str, schedule: Schedule
) -> sources.Imported:
    """Import into the task ``group``, which is made with ``schedule`` if there is none, and run it. All or nothing."""
    sent = PurePosixPath(filename)
    if not is_table(Path(sent.name)) or sent.suffix.lower() == ".gz":
        raise UserError("The file is not a spreadsheet. Save it as .xlsx or .csv.")
    name = checked_name(group.strip() or sent.stem[:MAX_NAME], "group")
    known = next((task for task in tasks.list_tasks(database) if task.name == name), None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"upload{sent.suffix}")
        with path.open("wb") as file:
            shutil.copyfileobj(upload, file)
        task = known or tasks.create_task(database, Task(name, schedule))
        try:
            _refuse_server_options(path)
            imported = sources.import_sources(database, path, name)
        except UserError as error:
            if not known:
                tasks.delete_task(database, name)
            raise UserError(str(error).replace(str(path), sent.name)) from None
    imported.remarks = [one.replace(str(path), sent.name) for one in imported.remarks]
    start_task(database, task)
    return imported


def start_task(database: Database, task: Task) -> None:
    """The scheduler may have been quicker, which is as good."""
    with suppress(AlreadyRunningError):
        tasks.run_task(database, task.name)


def _refuse_server_options(path: Path) -> None:
    """Whoever uploads a sheet may not be one who may read the server's files, or send a source's cookies elsewhere."""
    for row in (entry.options for entry in read_addresses(path, tell=lambda _: None)):
        if is_template_file(template := row.get("template", "").strip()) or "/" in template or row.get("proxy"):
            raise UserError("An uploaded sheet may name a stored template, but not a template file or a proxy.")


def _tasks_of(database: Database, source: Source) -> list[Task]:
    return [task for task in collect_tasks(database) if source.url in task.sources]


def _leave(database: Database, task: Task, source: Source) -> None:
    """A task that is left empty goes too, unless a digest would go with it."""
    left = tasks.edit_task(
        database, task.name, lambda old: replace(old, sources=tuple(url for url in old.sources if url != source.url))
    )
    if not left.sources and all(task.id not in digest.task_ids for digest in list_digests(database)):
        tasks.delete_task(database, task.name)


def _free_name(database: Database, wanted: str) -> str:
    stem, taken = wanted[: MAX_NAME - 10].strip(), {task.name for task in tasks.list_tasks(database)}
    return next(name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem) not in taken)
