"""Name crawls, go on with one or start afresh, and retry what one could not fetch."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import count

import sqlalchemy as sa

from webclassify.actions.results.failures import requeue_failures
from webclassify.actions.running import jobs
from webclassify.crawling.arguments import CrawlArguments
from webclassify.crawling.confinement import for_other_seeds
from webclassify.crawling.host_secrets import unlocked
from webclassify.crawling.plan import CrawlPlan, plan_crawl
from webclassify.crawling.totals import has_read
from webclassify.entities import Job
from webclassify.errors import UserError
from webclassify.names import NameTakenError, checked_name
from webclassify.store import crawls as store
from webclassify.store.crawls import Crawl
from webclassify.store.database import Database
from webclassify.store.jobs import LOCK
from webclassify.store.runs import running_crawls
from webclassify.store.secret_values import reveal


def all_crawls(database: Database) -> dict[str, Crawl]:
    """By name, oldest first."""
    with database.read() as connection:
        return store.select_crawls(connection)


def checked_title(database: Database, title: str, *holders: Crawl | None) -> str | None:
    """None for an empty one. No crawl may have it already, but for ``holders``."""
    with database.read() as connection:
        return _free_title(connection, title, *holders)


def rename_crawl(database: Database, typed: str, title: str) -> Crawl:
    """Its name goes on working. With an empty title, it is known again by what it seeks and where."""
    with database.write(LOCK) as connection:
        crawl_id = store.crawl_id_of(connection, typed)
        if not (crawl := next((one for one in store.select_crawls(connection).values() if one.id == crawl_id), None)):
            raise UserError(f"The crawl {typed!r} has been removed.")
        store.set_title(connection, crawl.id, _free_title(connection, title, crawl))
        return store.select_crawls(connection)[crawl.name]


def is_running(database: Database, crawl: Crawl) -> bool:
    """As a job, or from a terminal."""
    with database.read() as connection:
        running = running_crawls(connection)
    return crawl.name in running or bool(jobs.list_jobs(database, crawl_id=crawl.id, active=True))


def has_begun(database: Database, crawl: Crawl) -> bool:
    """One that has never read a page has nothing to go on with, and nothing to lose."""
    with database.read() as connection:
        return has_read(connection, crawl.id)


def edited(crawl: Crawl | None, changes: Mapping[str, str]) -> dict[str, str]:
    """The arguments of a crawl like this one. Cookies, headers and logins go only to the hosts that they name."""
    return (crawl.arguments if crawl else {}) | dict(changes)


def inherited_settings(database: Database, crawl: Crawl, changes: Mapping[str, str]) -> dict[str, str]:
    """Its latest job's, for a job with these changes. Refused if a secret is locked, as nothing may go without it."""
    wanted = jobs.arguments_class(crawl.spider).parse(_filled(edited(crawl, changes)))
    wanted.credentials()
    unlocked("proxy", reveal(wanted.proxy or ""))
    latest = jobs.list_jobs(database, crawl_id=crawl.id, limit=1)
    settings = jobs.unlocked_job(latest[0]).settings if latest else {}
    return settings if set(wanted.seeds) <= set(crawl.seeds) else for_other_seeds(settings)


def same_crawl(
    database: Database, spider: str, arguments: Mapping[str, str], first: Crawl | None = None
) -> Crawl | None:
    """The one that has these seeds and this topic, unless a task runs it. Of several, ``first`` or else the latest."""
    kind = jobs.arguments_class(spider)
    wanted = kind.parse(_filled(arguments))
    for crawl in filter(None, [first, *reversed(all_crawls(database).values())]):
        if crawl.spider == spider and not crawl.task and set(crawl.seeds) == set(wanted.seeds):
            with suppress(UserError):  # such as a file of its own that has gone
                if kind.parse(crawl.arguments).default_name(spider) == wanted.default_name(spider):
                    return crawl
    return None


def start_afresh(
    database: Database, spider: str, arguments: Mapping[str, str], settings: Mapping[str, str], node: str | None = None
) -> Job:
    """A new crawl, with a queue of its own, whatever crawls there are. An empty argument counts as not given."""
    plan, taken = _plan(database, spider, arguments), all_crawls(database)
    names = (plan.name if number == 1 else f"{plan.name}.{number}" for number in count(1))
    plan = replace(plan, name=next(name for name in names if name not in taken))
    return jobs.start_planned(database, plan, settings=settings, node=node)


def go_on(database: Database, crawl: Crawl, changes: Mapping[str, str], node: str | None = None) -> Job:
    """With these arguments in place of its own. An empty one is taken back, and those not named stay.

    With a new cookie, what has failed is tried again.
    """
    settings = inherited_settings(database, crawl, changes)
    plan = replace(_plan(database, crawl.spider, edited(crawl, changes)), name=crawl.name)
    if changes.get("cookies"):
        requeue_failures(database, crawl.name)
    return jobs.start_planned(database, plan, settings=settings, node=node)


def retry_failures(database: Database, job_id: int, *, with_browser: bool = False) -> Job:
    """Go on with the job's crawl, its failed addresses first. Once it has a browser, a crawl keeps to it."""
    job = jobs.resumable_job(database, job_id)
    requeue_failures(database, job.crawl)
    return jobs.resume_job(database, job.id, {"render": "yes"} if with_browser else {})


def _plan(database: Database, spider: str, arguments: Mapping[str, str]) -> CrawlPlan[CrawlArguments]:
    return plan_crawl(spider, jobs.arguments_class(spider), _filled(arguments) | {"db": database.url})


def _filled(arguments: Mapping[str, str]) -> dict[str, str]:
    return {name: text for name, text in arguments.items() if text.strip()}


def _free_title(connection: sa.Connection, title: str, *holders: Crawl | None) -> str | None:
    if not title.strip():
        return None
    title = checked_name(title, "crawl")
    others = (other for other in store.select_crawls(connection).values() if other not in holders)
    if any(title in (other.name, other.given_title) for other in others):
        raise NameTakenError("crawl", title)
    return title
