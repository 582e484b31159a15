"""Work out which crawl a command means, and with which arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from webclassify.crawling.arguments import CrawlArguments
from webclassify.errors import UserError
from webclassify.store.database import Database
from webclassify.store.duplicates import require_scheme
from webclassify.store.runs import Run, find_crawl

Arguments = TypeVar("Arguments", bound=CrawlArguments)


@dataclass(frozen=True)
class CrawlPlan(Generic[Arguments]):
    spider: str
    name: str
    db: str | None
    arguments: Arguments
    as_text: dict[str, str]

    def join(self) -> Run:
        """Open the database, and start or resume the run."""
        database = Database.open(self.db)
        with database.write() as connection:
            require_scheme(connection)
        return Run.join(database, self.name, self.spider, self.as_text, self.arguments.max_pages)


def plan_crawl(spider: str, kind: type[Arguments], given: Mapping[str, str]) -> CrawlPlan[Arguments]:
    """Check the arguments. A named crawl keeps those it was last given, except where they are given anew."""
    text = dict(given)
    db, name = text.pop("db", None), text.pop("crawl", "").strip()
    arguments = kind.parse(text)
    if name:
        with Database.open(db) as database:
            saved = find_crawl(database, name)
        if saved:
            if saved.spider != spider:
                raise UserError(f"The crawl {name!r} belongs to the {saved.spider} spider. Choose another name.")
            text = saved.arguments | text
            arguments = kind.parse(text)
            _require_same_identity(name, kind.parse(saved.arguments), arguments)
            name = saved.name  # it may have been called by its title
    if not arguments.seeds:
        unknown = f"There is no crawl named {name!r} to resume. " if name else ""
        raise UserError(f"{unknown}seeds is required: -a seeds=https://example.com/news/ or -a seeds=urls.txt")
    return CrawlPlan(spider, name or arguments.default_name(spider), db, arguments, arguments.to_save(text))


def _require_same_identity(name: str, before: CrawlArguments, now: CrawlArguments) -> None:
    if changed := [field for field in before.IDENTITY if getattr(before, field) != getattr(now, field)]:
        raise UserError(
            f"The crawl {name!r} was started with another {changed[0]}, by which its queue is ordered. "
            f"Leave {changed[0]} out to go on with it, or choose another name."
        )
