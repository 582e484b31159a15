"""Put columns on a schedule and take them off, for those who think in columns rather than in tasks."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from webclassify.actions.running import tasks
from webclassify.actions.running.board import is_paused, watched_columns
from webclassify.actions.running.digests import follow_source, list_digests
from webclassify.actions.running.jobs import AlreadyRunningError
from webclassify.actions.uploads import upload_path
from webclassify.entities import Source, Task
from webclassify.errors import UserError
from webclassify.files import is_table
from webclassify.files.address_lists import read_addresses
from webclassify.files.remarks import Tell
from webclassify.names import MAX_NAME, checked_name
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


def tasks_of(database: Database, source: Source) -> list[Task]:
    return [task for task in collect_tasks(database) if source.url in task.sources]


def schedule_source(database: Database, source: Source, when: Schedule | Task) -> Task:
    """Give the source a task of its own with this schedule, or let it join this task. It leaves any other.

    It keeps its past checks, and stays paused if it was. The digests of a task that it leaves go on covering it.
    """
    before = tasks_of(database, source)
    own = next((task for task in before if len(task.sources) == 1), None)
    stays = any(task.id == when.id for task in before) if isinstance(when, Task) else bool(own)
    if is_paused(source, before) and not stays:  # first, as a task that is new to it may be due
        set_paused(database, source, True)
    if isinstance(when, Task):
        task = tasks.edit_task(database, when.name, lambda old: replace(old, sources=(*old.sources, source.url)))
    elif own:
        task = tasks.edit_task(database, own.name, lambda old: replace(old, schedule=when))
    else:
        with database.read() as connection:
            name = sources.own_task_name(connection, source)
        like = replace(before[0], id=0, name=name, schedule=when, paused=False) if before else Task(name, when)
        task = tasks.create_task(database, replace(like, sources=(source.url,)))
    follow_source(database, source, [other.id for other in before], task.id)
    for other in before:
        if other.id != task.id:
            _leave(database, other, source, keep_jobs=True)
    return task


def set_paused(database: Database, source: Source, paused: bool) -> Source:
    """The others of its group are not touched. To resume it also resumes a task that has no other source."""
    for task in tasks_of(database, source):
        if task.paused and not paused and len(task.sources) == 1:
            tasks.resume_task(database, task.name)
    return sources.edit_source(database, source.url, lambda old: replace(old, paused=paused))


def check_now(database: Database, source: Source) -> bool:
    """Run the source's task, paused or not. One that has none is given one, which runs only on request.

    Return False if it cannot be checked yet, as it is paused and the task is running without it.
    """
    own = tasks_of(database, source)
    return start_task(database, own[0] if own else schedule_source(database, source, Schedule.parse()), source)


def start_task(database: Database, task: Task, wanted: Source | None = None) -> bool:
    """If it is running without the source that is ``wanted``, or else any that has joined it, it then runs again.

    Return False if they are not going to be checked, because of a pause.
    """
    try:
        tasks.run_task(database, task.name, wanted)
    except tasks.AllPausedError:
        return False
    except AlreadyRunningError:  # the scheduler may have been quicker, which is as good
        columns = [one for one in watched_columns(database) if any(own.id == task.id for own in one.tasks)]
        left_out = [one for one in columns if not one.running and (not wanted or one.source.id == wanted.id)]
        if all(one.is_paused for one in left_out):
            return not left_out
        tasks.run_again(database, task)
    return True


def stop_watching(database: Database, source: Source) -> None:
    """What was collected stays."""
    for task in tasks_of(database, source):
        _leave(database, task, source, keep_jobs=False)
    sources.remove_sources(database, [source.url])


def import_upload(
    database: Database, upload: IO[bytes], filename: str, group: str, schedule: Schedule, tell: Tell
) -> sources.Imported:
    """Import into the task ``group``, which is made with ``schedule`` if there is none, and run it. All or nothing."""
    with uploaded_sheet(upload, filename, tell) as (path, tell_of_sheet):
        name = checked_name(group.strip() or PurePosixPath(filename).stem[:MAX_NAME], "group")
        known = next((task for task in tasks.list_tasks(database) if task.name == name), None)
        task = known or tasks.create_task(database, Task(name, schedule))
        try:
            _refuse_server_options(path)
            imported = sources.import_sources(database, path, name, tell_of_sheet)
        except UserError:
            if not known:
                tasks.delete_task(database, name)
            raise
    if task.paused:
        tell(f"The group {name!r} is paused, so its columns are not checked until it is resumed.")
    elif not start_task(database, task):
        tell(f"No check has started, as the columns of the group {name!r} that wait for one are paused.")
    return imported


@contextmanager
def uploaded_sheet(upload: IO[bytes], filename: str, tell: Tell) -> Iterator[tuple[Path, Tell]]:
    """As a file, with a ``tell`` for its reader. Remarks and errors call it what its sender did."""
    sent = PurePosixPath(filename)
    if not is_table(Path(sent.name)) or sent.suffix.lower() == ".gz":
        raise UserError(f"{sent.name} is not a spreadsheet. Save it as .xlsx or .csv.")
    with upload_path(sent.name, tell) as (path, tell_here):
        with path.open("wb") as file:
            shutil.copyfileobj(upload, file)
        yield path, tell_here


def _refuse_server_options(path: Path) -> None:
    """Whoever uploads a sheet may not be one who may read the server's files, or send a source's cookies elsewhere."""
    for row in (entry.options for entry in read_addresses(path, tell=lambda _: None)):
        if is_template_file(template := row.get("template", "").strip()) or "/" in template or row.get("proxy"):
            raise UserError("An uploaded sheet may name a stored template, but not a template file or a proxy.")


def _leave(database: Database, task: Task, source: Source, *, keep_jobs: bool) -> None:
    """A task that is left empty goes too, unless a digest would go with it."""
    left = tasks.edit_task(
        database, task.name, lambda old: replace(old, sources=tuple(url for url in old.sources if url != source.url))
    )
    if not left.sources and all(task.id not in digest.task_ids for digest in list_digests(database)):
        tasks.delete_task(database, task.name, keep_jobs=keep_jobs)
