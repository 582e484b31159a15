"""From home pages to watched columns: look at sites, take or leave what they offer, and look again each month."""

import logging
import threading
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

from webclassify.actions.running import column_tasks, tasks
from webclassify.crawling.confinement import is_closed
from webclassify.crawling.seeds import checked_url, entry_url
from webclassify.entities import Source, Task
from webclassify.errors import UserError
from webclassify.files.address_lists import read_addresses
from webclassify.files.remarks import Tell, log_remark
from webclassify.names import MAX_NAME, as_one_line, checked_name
from webclassify.page.urls import host_of, url_key
from webclassify.schedules import Schedule
from webclassify.store.database import Database
from webclassify.store.digests import select_digests, update_digest
from webclassify.store.jobs import LOCK
from webclassify.store.sources import move_source
from webclassify.text.segmenters import listed_words
from webclassify.watch import sources
from webclassify.watch.discovery.choice import any_word, suited
from webclassify.watch.discovery.model import Survey
from webclassify.watch.looking import MAX_REQUESTS, MAX_SECONDS, look_at
from webclassify.watch.queries import home_pages as store
from webclassify.watch.queries.home_pages import Found, Home

__all__ = ["Found", "Home"]

logger = logging.getLogger("webclassify.scheduler")
_leaving = threading.Event()

MAX_HOMES = 500
SITES_AT_ONCE = 4


def typed_home(url: str, name: str = "") -> Home:
    source = Source(checked_url(url.strip()))
    if source.headers:
        raise UserError(f"{source.url} is given with a password. Add the columns of such a site one by one.")
    return Home(source.url, as_one_line(name)[:MAX_NAME])


def homes_in_sheet(path: Path, tell: Tell = log_remark) -> list[Home]:
    """A wrong address refuses them all. ``tell`` hears of what is skipped."""
    entries = read_addresses(path, tell, of_homes=True)
    return [typed_home(entry_url(entry), entry.options.get("name", "")) for entry in entries]


def with_options(homes: Sequence[Home], words: str, *, render: bool) -> list[Home]:
    """Each site once. ``words`` are as they were typed, between spaces or commas."""
    split = list(filter(str.isprintable, listed_words(words)))
    unique = {url_key(home.url): replace(home, words=split, render=render, public_only=is_closed()) for home in homes}
    if len(unique) > MAX_HOMES:
        raise UserError(f"Give at most {MAX_HOMES} sites at a time.")
    return list(unique.values())


def survey_all(
    homes: Sequence[Home], *, max_requests: int = MAX_REQUESTS, delay: float | None = None
) -> Iterator[tuple[Home, Survey | UserError]]:
    """In the order given, a few at a time. It needs no database."""
    stopping = threading.Event()
    turns = {host_of(home.url): threading.Lock() for home in homes}

    def look(home: Home) -> Survey | UserError:
        with turns[host_of(home.url)]:  # several sites may share a server
            return _survey(home, stopping, max_requests, delay)

    pool = ThreadPoolExecutor(SITES_AT_ONCE)
    try:
        yield from zip(homes, pool.map(look, homes), strict=True)
    finally:
        stopping.set()
        pool.shutdown(cancel_futures=True)


def ticked(home: Home) -> list[Found]:
    """Those of its offers that suit its words, and those that have moved."""
    urls = suited([found.column for found in home.found], any_word(home.words))
    return [found for found in home.offers if found.column.url in urls or found.moved_from]


def remember(database: Database, home: Home, survey: Survey | UserError) -> Home:
    """Keep the site with what a look has given, so that it is looked at again."""
    with database.write(LOCK) as connection:
        [saved] = store.list_homes(connection, [store.save_home(connection, home)])
    return _note(database, saved, survey) or saved


def ask_for_looks(database: Database, homes: Sequence[Home]) -> None:
    """Return at once. Should this process end first, a scheduler makes the looks."""
    with database.write(LOCK) as connection:
        for home in homes:
            store.save_home(connection, home)
    for _ in range(min(len(homes), SITES_AT_ONCE)):
        threading.Thread(target=look_at_due, args=(database, _leaving), daemon=True).start()


def stop_looks() -> None:
    """Call this as the process ends, which would otherwise wait for the looks that it was asked for."""
    _leaving.set()


def look_at_due(database: Database, stopping: threading.Event) -> None:
    """Until none is left. Several threads and processes may share the work."""
    while not stopping.is_set() and (home := _claim_next(database)):
        survey = _survey(home, stopping, MAX_REQUESTS, None)
        if stopping.is_set():
            with database.write(LOCK) as connection:
                store.change_home(connection, home.id, busy_until=None)
        elif after := _note(database, home, survey):
            logger.info("Looked at %s: %s", home.url, after.problem or f"columns on offer: {len(after.offers)}")


def list_homes(database: Database) -> list[Home]:
    with database.read() as connection:
        return store.list_homes(connection)


def count_offers(database: Database) -> int:
    with database.read() as connection:
        return store.count_offers(connection)


def find_home(database: Database, reference: str) -> Home:
    """By its URL, name or id."""
    key = url_key(checked_url(reference.strip())) if "." in reference else None
    for home in list_homes(database):
        if reference.strip() in (home.name or None, str(home.id)) or url_key(home.url) == key:
            return home
    raise UserError(f"There is no site {reference!r}. See them with: webclassify column sites")


def forget(database: Database, home: Home) -> None:
    """Its columns stay watched."""
    with database.write(LOCK) as connection:
        store.delete_home(connection, home.id)


def task_for(database: Database, name: str, schedule: Schedule) -> Task:
    """The task of this name, which is made with ``schedule`` if there is none."""
    name = checked_name(name, "task")
    task = next((task for task in tasks.list_tasks(database) if task.name == name), None)
    if task and task.spider != "collect":
        raise UserError(f"{name!r} is a topic task, which has seeds in place of columns.")
    return task or tasks.create_task(database, Task(name, schedule))


def adopt(database: Database, home: Home, chosen: Sequence[Found], task: Task | None = None) -> None:
    """Watch these columns in ``task``, or else in the one that the site's columns last joined.

    One that has moved takes the place of the old source, in that source's tasks and digests.
    """
    known = column_tasks.collect_tasks(database)
    task = task or next((one for one in known if one.id == home.task_id), None)
    if not task and any(not found.moved_from for found in chosen):
        raise UserError(f"Name the task that the columns of {home.url} are to join: --task NAME")
    for found in chosen:
        if old := sources.known_source(database, found.moved_from) if found.moved_from else None:
            _replace_source(database, old, found.column.url, [one for one in known if old.url in one.sources])
        elif task:
            name = f"{home.name[: MAX_NAME // 2]} {found.column.name}".strip()[:MAX_NAME]
            _add_source(database, Source(found.column.url, name, render=home.render), task)
    with database.write(LOCK) as connection:
        store.close_offers(connection, [found.id for found in chosen])
        if task:
            store.change_home(connection, home.id, task_id=task.id)


def decline(database: Database, ids: Collection[int]) -> None:
    """They are not offered again, and can still be adopted."""
    with database.write(LOCK) as connection:
        store.close_offers(connection, ids)


def _add_source(database: Database, source: Source, task: Task | None) -> Source:
    """One that is watched already keeps its own options."""
    wanted = Source(source.url) if sources.known_source(database, source.url) else source
    return sources.add_sources(database, [wanted], task.name if task else None)[0]


def _replace_source(database: Database, old: Source, url: str, its_tasks: Sequence[Task]) -> None:
    """If the new place is watched already, that source takes over."""
    if not (new := sources.known_source(database, url)):
        with database.write(LOCK) as connection:
            return move_source(connection, old.id, url)
    for task in its_tasks:
        _add_source(database, new, task)
    with database.write(LOCK) as connection:
        for digest in select_digests(connection):
            if old.id in digest.source_ids:
                update_digest(connection, digest.id, source_ids=[*digest.source_ids, new.id])
    return column_tasks.stop_watching(database, old)


def _survey(home: Home, stopping: threading.Event, max_requests: int, delay: float | None) -> Survey | UserError:
    source = Source(home.url, render=home.render)
    try:
        return look_at(source, max_requests=max_requests, delay=delay, public_only=home.public_only, stopping=stopping)
    except UserError as error:
        return error
    except Exception as error:  # one odd site must not cost the others their look
        logger.exception("The look at %s failed", home.url)
        return UserError(f"Cannot read {home.url}: {type(error).__name__}.")


def _claim_next(database: Database) -> Home | None:
    with database.read() as connection:
        due = store.due_home_ids(connection)
    for home_id in due:
        with database.write(LOCK) as connection:
            if store.claim(connection, home_id, timedelta(seconds=MAX_SECONDS + 120)):
                return store.list_homes(connection, [home_id])[0]
    return None


def _note(database: Database, home: Home, survey: Survey | UserError) -> Home | None:
    with database.write(LOCK) as connection:
        if isinstance(survey, UserError):
            store.note_failure(connection, home.id, str(survey))
        else:
            store.note_survey(connection, home, survey)
        return next(iter(store.list_homes(connection, [home.id])), None)
