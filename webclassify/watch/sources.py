"""Add, edit, import and remove the columns that are watched."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, groupby
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.arguments import yes_or_no
from webclassify.crawling.confinement import confined_task
from webclassify.crawling.network.credentials import checked_proxy, parse_cookies, parse_headers, require_sendable
from webclassify.crawling.seeds import checked_url, located
from webclassify.entities import Locked, Source, Task
from webclassify.errors import UserError
from webclassify.files.address_lists import Entry, read_addresses
from webclassify.files.paths import typed_path
from webclassify.files.remarks import Tell, log_remark
from webclassify.names import MAX_NAME, as_one_line
from webclassify.page.urls import host_of
from webclassify.store import sources as store
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK
from webclassify.store.tasks import find_task, save_task, select_tasks
from webclassify.store.templates import load_template
from webclassify.watch.notices.addresses import is_home
from webclassify.watch.preview import is_template_file, load_template_file
from webclassify.watch.queries.health import forget_layout

_MOST_ERRORS_SHOWN = 10


@dataclass
class Imported:
    added: int = 0
    known: int = 0


def add_sources(database: Database, sources: Sequence[Source], task: str | None = None) -> list[Source]:
    """All or none. One that is known stays as it is, and joins the task; other options for it are refused."""
    with database.write(LOCK) as connection:
        saved = []
        for source in (_checked(connection, source) for source in sources):
            known = store.get_source(connection, source.url)
            if known and source != Source(source.url):
                raise UserError(f"{source.url} is a source already. Edit it to change its options.")
            saved.append(known or store.save_source(connection, source))
        if task:
            _join(connection, task, [source.url for source in saved])
        return saved


def edit_source(database: Database, reference: str, edit: Callable[[Source], Source]) -> Source:
    """``reference`` is its URL, name or id. The URL is what a source is, and cannot be edited."""
    with database.write(LOCK) as connection:
        before = _find(connection, reference)
        return _save(connection, replace(edit(before), url=before.url), before)


def remove_sources(database: Database, references: Iterable[str]) -> list[Source]:
    """They leave their tasks. What was collected from them stays."""
    with database.write(LOCK) as connection:
        found = [_find(connection, reference) for reference in references]
        for source in found:
            store.delete_source(connection, source.url)
        return found


def reset_source(database: Database, reference: str) -> None:
    """Let the next run look for the source's list afresh, as after a redesign. Its history stays."""
    with database.write(LOCK) as connection:
        forget_layout(connection, _find(connection, reference).id)


def find_sources(database: Database, references: Iterable[str]) -> list[Source]:
    with database.read() as connection:
        return [_find(connection, reference) for reference in references]


def known_source(database: Database, url: str) -> Source | None:
    with database.read() as connection:
        return store.get_source(connection, url)


def list_sources(database: Database, task: str | None = None) -> list[Source]:
    with database.read() as connection:
        return store.list_sources(connection, find_task(connection, task).sources if task else None)


def import_sources(database: Database, path: Path, task: str | None = None, tell: Tell = log_remark) -> Imported:
    """All rows or none. For a known source, a filled cell replaces its option and an empty one leaves it.

    ``tell`` hears of what is skipped, renamed or in another group too, and of addresses that look like home pages.
    """
    imported, errors = Imported(), []
    entries = read_addresses(path, tell)
    members: dict[str, list[str]] = {}
    remarks: list[str] = []
    with database.write(LOCK) as connection:
        tasks = select_tasks(connection, spider="collect")
        for entry in entries:
            try:
                url = checked_url(entry.address)
                known = store.get_source(connection, url)
                saved = _save(connection, replace(known or Source(url), **_options_in(entry.options)), known)
            except UserError as error:
                errors.append(located(entry, error))
                continue
            imported.added += not known
            imported.known += bool(known)
            groups = set(filter(None, {task, entry.options.get("task")}))
            for name in groups:
                members.setdefault(name, []).append(url)
            remarks += _side_effects(entry, known, saved, groups, tasks) if known else ()
        if errors:
            listed = "".join(f"\n  {error}" for error in errors[:_MOST_ERRORS_SHOWN])
            raise UserError(f"Nothing was imported. Rows to put right: {len(errors)}.{listed}")
        for name, urls in members.items():
            _join(connection, name, urls)
    for remark in remarks:
        tell(remark)
    _tell_of_homes(entries, tell)
    return imported


def _side_effects(entry: Entry, known: Source, saved: Source, groups: set[str], tasks: Iterable[Task]) -> Iterator[str]:
    """What a row does to a source that was there before."""
    if known.name and known.name != saved.name:
        yield entry.place.remark(f"the column {known.name!r} is now called {saved.name!r}", [entry.row])
    before = {task.name for task in tasks if known.url in task.sources}
    if groups - before and (others := ", ".join(map(repr, sorted(before - groups)))):
        yield entry.place.remark(f"the column also stays in the group {others}, and each group checks it", [entry.row])


def _tell_of_homes(entries: Iterable[Entry], tell: Tell) -> None:
    """They are imported all the same, as a small site may have its one list there."""
    homes = [entry for entry in entries if is_home(checked_url(entry.address))]
    for place, some in groupby(homes, lambda entry: entry.place):
        said = "imported, but this looks like a home page. If its check finds no column, look for the site's columns"
        tell(place.remark(said, [entry.row for entry in some]))


def own_task_name(connection: sa.Connection, source: Source) -> str:
    """A free name for a task that has only this source."""
    stem, taken = _stem(source), {task.name for task in select_tasks(connection)}
    return next(name for n in count(1) if (name := f"{stem} ({n})" if n > 1 else stem) not in taken)


def _stem(source: Source) -> str:
    return (source.name or host_of(source.url))[: MAX_NAME - 10].strip()


def _save(connection: sa.Connection, source: Source, before: Source | None) -> Source:
    """A task that was named after it is renamed with it."""
    saved = store.save_source(connection, _checked(connection, source, before))
    if before and _stem(before) != _stem(saved):
        for task in select_tasks(connection):
            if task.sources == (before.url,) and re.fullmatch(rf"{re.escape(_stem(before))}( \(\d+\))?", task.name):
                save_task(connection, replace(task, name=own_task_name(connection, saved)))
    return saved


def _options_in(row: Mapping[str, str]) -> dict[str, Any]:
    def answer(text: str) -> bool:
        try:
            return yes_or_no(text)
        except ValueError:
            raise UserError(f"render is yes or no (是, 否), not {text!r}.") from None

    readers: dict[str, Callable[[str], Any]] = {
        **dict.fromkeys(("name", "template", "proxy"), str),
        "render": answer,
        "headers": lambda text: parse_headers(text.splitlines()),
        "cookies": lambda text: parse_cookies(text.splitlines()),
    }
    return {name: read(row[name]) for name, read in readers.items() if row.get(name)}


def _join(connection: sa.Connection, name: str, urls: Iterable[str]) -> None:
    task = find_task(connection, name)
    if task.spider != "collect":
        raise UserError(f"{task.name!r} is a topic task, which has seeds in place of sources.")
    save_task(connection, confined_task(replace(task, sources=(*task.sources, *urls)), task))


def _find(connection: sa.Connection, reference: str) -> Source:
    reference = reference.strip()
    found = [source for source in store.list_sources(connection) if reference in (source.name or None, str(source.id))]
    if not found and ("." in reference or "/" in reference):
        found = store.list_sources(connection, [checked_url(reference)])
    if len(found) > 1:
        raise UserError(f"Several sources are called {reference!r}. Give one's URL: {', '.join(s.url for s in found)}.")
    if not found:
        raise UserError(f"There is no source {reference!r}. See them with: webclassify source list")
    return found[0]


def _checked(connection: sa.Connection, source: Source, before: Source | None = None) -> Source:
    require_sendable(source.headers, source.cookies)
    if source.proxy and not isinstance(source.proxy, Locked):
        checked_proxy(source.proxy)
    template = source.template or None
    if template and template != (before and before.template):
        template = _template_reference(connection, template)
    name = as_one_line(source.name)
    return replace(
        source, url=checked_url(source.url.strip()), name=name, template=template, proxy=source.proxy or None
    )


def _template_reference(connection: sa.Connection, template: str) -> str:
    """A file is remembered by its whole path, so that a task finds it from any folder."""
    if is_template_file(template):
        path = typed_path(template).resolve()
        load_template_file(path)
        return str(path)
    load_template(connection, template)
    return template
