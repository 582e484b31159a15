"""Delete pages and crawls, and drop what is old. Each is planned first, so that the user can be asked."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from pathlib import Path

from webclassify.actions.results.search import parse_filters, require_known
from webclassify.actions.running.jobs import list_jobs
from webclassify.crawling.arguments import day
from webclassify.errors import UserError
from webclassify.store import erasing, upkeep
from webclassify.store.database import Database
from webclassify.store.file_folders import files_folder
from webclassify.store.tables.base import now


@dataclass(frozen=True)
class Plan:
    chosen: upkeep.Chosen
    folder: Path  # the database's own. Files in another may be those of the database that this one is a copy of

    @property
    def counts(self) -> dict[str, int]:
        return self.chosen.counts | {"files": len(self.chosen.files)}

    @property
    def is_empty(self) -> bool:
        return not any(self.counts.values()) and not any(self.chosen.rows.values())

    @property
    def remarks(self) -> list[str]:
        own = [file.size for file in self.chosen.files if Path(file.folder) == self.folder]
        others = sorted({file.folder for file in self.chosen.files if Path(file.folder) != self.folder})
        remarks = [f"{len(own):,} files ({sum(own) / 1e6:,.1f} MB) go from {self.folder}."] * bool(own) + [
            f"Files in {folder} stay on the disk. If only this database uses it, name it in WEBCLASSIFY_FILES."
            for folder in others
        ]
        if marks := self.chosen.marks:
            remarks.append(
                f"The marks on {marks:,} of these pages stay with their crawls, each with its title and terms."
            )
        return remarks


def plan_deletion(
    database: Database, *, crawl: str | None = None, site: str | None = None, before: str | None = None
) -> Plan:
    """``crawl`` alone means the crawl itself, with the pages that only it has. Otherwise, the pages that meet all."""
    filters, moment = parse_filters(crawl=crawl, site=site), None if before is None else _moment(before)
    # A script's empty variable must not widen what goes.
    if (crawl is not None and not filters.crawl) or (site is not None and not filters.site):
        raise UserError("A crawl or site is given, but its name is empty.")
    if not (filters.crawl or filters.site or moment):
        raise UserError("Say what to delete: --crawl NAME, --site HOST or --before DATE.")
    with database.read() as connection:
        if filters.crawl and not (filters.site or moment):
            chosen = upkeep.choose_crawl(connection, filters.crawl)
        else:
            chosen = upkeep.choose_pages(connection, filters, moment)
    if not (any(chosen.rows.values()) or chosen.excerpts):
        require_known(database, filters)
    return Plan(chosen, files_folder(database))


def crawl_losses(database: Database, crawl: str) -> dict[str, int]:
    """The ``pages`` that would go with it, the ``starred`` and ``corrected`` among them, those ``spared`` as
    others have them too, and its ``site_pages``.
    """
    with database.read() as connection:
        return upkeep.count_losses(connection, crawl)


def plan_pruning(database: Database, before: str, *, raw: bool, versions: bool, logs: bool) -> Plan:
    with database.read() as connection:
        chosen = upkeep.choose_old(connection, _moment(before), raw=raw, earlier=versions, logs=logs)
    return Plan(chosen, files_folder(database))


def carry_out(database: Database, plan: Plan, *, is_patient: bool = False) -> list[UserError]:
    """The rows go, all or none. Return what could not be done after that.

    A SQLite file is then written anew. A large one takes minutes, and is left unless the user ``is_patient``.
    """
    list_jobs(database, active=True)  # records the end of any that has died
    if upkeep.remove_if_bare(database, plan.chosen):
        return _erase(database, is_patient) if plan.chosen.has_excerpts else []
    errors = []
    for file in upkeep.remove(database, plan.chosen):
        if Path(file.folder) == plan.folder and (path := plan.folder / file.path).resolve().is_relative_to(plan.folder):
            try:
                path.unlink(missing_ok=True)
            except OSError as error:
                errors.append(UserError(f"Cannot remove {path}: {error.strerror}."))
            with suppress(OSError):  # its folders, if they are empty now
                for parent in Path(file.path).parents[:-1]:
                    (plan.folder / parent).rmdir()
    return errors + _erase(database, is_patient)


def _erase(database: Database, is_patient: bool) -> list[UserError]:
    try:
        if database.is_sqlite:
            erasing.erase_deleted(database.location, is_patient=is_patient)
    except UserError as error:
        return [error]
    return []


def _moment(text: str) -> datetime:
    """The start of that day, on this machine's clock."""
    try:
        if days := re.fullmatch(r"(\d{1,4}) ?[d天]", text.strip()):
            chosen = now().astimezone().date() - timedelta(int(days[1]))
        else:
            chosen = datetime.fromisoformat(day(text)).date()
    except ValueError:
        raise UserError(f"--before is a date such as 2024-03-05, or an age such as 90d, not {text!r}.") from None
    return datetime.combine(chosen, time()).astimezone()
