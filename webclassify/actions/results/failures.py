"""See and retry the URLs that crawls gave up on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from webclassify.crawling import failures
from webclassify.errors import UserError
from webclassify.store.database import Database
from webclassify.store.runs import SavedCrawl, find_crawl


class Requeued(NamedTuple):
    crawl: str
    spider: str
    links: int


def list_failures(database: Database, crawl: str | None = None, reason: str | None = None) -> Iterator[dict[str, Any]]:
    """Those whose cause contains ``reason``."""
    crawl = crawl and _saved(database, crawl).name
    with database.read() as connection:
        yield from failures.list_failures(connection, crawl, reason)


def requeue_failures(database: Database, crawl: str | None = None, reason: str | None = None) -> Requeued | None:
    """Put a crawl's failed links at the head of its queue. The crawl need not be named if only one has any."""
    if not crawl:
        with database.read() as connection:
            names = failures.crawls_with_failures(connection, reason)
        if not names:
            return None
        if len(names) > 1:
            raise UserError(f"Several crawls have failures. Choose one with --crawl: {', '.join(names)}.")
        crawl = names[0]
    saved = _saved(database, crawl)
    with database.write(lock=saved.id) as connection:
        count = failures.requeue_failures(connection, saved.id, reason)
    return Requeued(saved.name, saved.spider, count) if count else None


def _saved(database: Database, name: str) -> SavedCrawl:
    if not (saved := find_crawl(database, name)):
        raise UserError(f"There is no crawl named {name!r} in {database.location}.")
    return saved
