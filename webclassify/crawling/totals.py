"""How a crawl stands, over all its runs."""

from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from webclassify.crawling.outcomes import Kind
from webclassify.store.crawls import own_runs
from webclassify.store.tables.crawling import frontier, runs
from webclassify.store.tables.documents import crawl_pages, documents

_COUNT = sa.func.count()
LABELS_COUNTED = 10_000  # each costs a look-up


@dataclass(frozen=True)
class Totals:
    runs: int
    requests: int
    on_topic: int
    queued: int
    outcomes: dict[str, int]  # what the pages that were read turned out to be

    @property
    def fetched(self) -> int:
        return sum(self.outcomes.values())

    @property
    def harvest(self) -> float:
        """The share of requests that brought an article on the topic."""
        return self.on_topic / self.requests if self.requests else 0.0


def totals_of(connection: sa.Connection, crawl_id: int) -> Totals:
    spent = connection.scalars(sa.select(runs.c.spent).where(runs.c.crawl_id == crawl_id)).all()
    # Grouped as its index is ordered, so that no row is read and nothing is sorted.
    settled = frontier.c["run_id", "state", "outcome", "on_topic"]
    done = sa.select(*settled, _COUNT.label("links"))
    done = done.where(frontier.c.run_id.in_(own_runs(crawl_id)), frontier.c.state == "done")
    outcomes, on_topic = Counter[str](), 0
    for row in connection.execute(done.group_by(*settled)):
        if row.outcome != Kind.ALIAS:
            outcomes[row.outcome] += row.links
            on_topic += row.links * bool(row.on_topic)
    queued = sa.select(_COUNT).where(frontier.c.crawl_id == crawl_id, frontier.c.state == "queued")
    return Totals(
        runs=len(spent),
        requests=sum(spent),
        on_topic=on_topic,
        queued=connection.execute(queued).scalar_one(),
        outcomes=dict(outcomes.most_common()),
    )


def has_read(connection: sa.Connection, crawl_id: int) -> bool:
    """Whether it has got anywhere. A seed that fails after it was once read leaves its links and its page behind."""
    own = sa.select(frontier.c.id).where(frontier.c.crawl_id == crawl_id)
    kept = sa.select(crawl_pages.c.document_id).where(crawl_pages.c.crawl_id == crawl_id)
    signs = (kept, own.where(frontier.c.state == "done"), own.where(frontier.c.depth > 0))
    return any(connection.execute(sign.limit(1)).first() for sign in signs)


def standing_failures(connection: sa.Connection, crawl_id: int) -> dict[str, int]:
    """How many addresses have failed for each cause, the commonest first."""
    query = sa.select(frontier.c.outcome, _COUNT).where(_has_failed(crawl_id)).group_by(frontier.c.outcome)
    return dict(connection.execute(query.order_by(_COUNT.desc(), frontier.c.outcome)).all())


def failed_links(connection: sa.Connection, crawl_id: int, count: int, offset: int = 0) -> list[sa.Row[str, str, str]]:
    """Their ``url``, ``anchor`` and ``reason``, in the order in which they were met."""
    query = sa.select(frontier.c.url, frontier.c.anchor, frontier.c.outcome.label("reason"))
    query = query.where(_has_failed(crawl_id)).order_by(frontier.c.id + 0)  # or the whole table is read in this order
    return list(connection.execute(query.limit(count).offset(offset)))


def latest_pages(connection: sa.Connection, crawl_id: int, count: int) -> list[sa.Row[str, str, str | None]]:
    """Their ``url``, ``title`` and ``label``."""
    return list(connection.execute(_latest(crawl_id, count, documents.c.url, documents.c.title)))


def latest_labels(connection: sa.Connection, crawl_id: int) -> dict[str | None, int]:
    """Of a large crawl, the latest pages stand for all."""
    label = _latest(crawl_id, LABELS_COUNTED).subquery().c.label
    return dict(connection.execute(sa.select(label, _COUNT).group_by(label).order_by(_COUNT.desc(), label)).all())


def _latest(crawl_id: int, count: int, *columns: sa.Column[str]) -> sa.Select[*tuple[str, ...]]:
    label = sa.func.coalesce(documents.c.corrected_label, documents.c.label).label("label")
    query = sa.select(*columns, label).join_from(crawl_pages, documents).where(crawl_pages.c.crawl_id == crawl_id)
    return query.order_by(crawl_pages.c.document_id.desc()).limit(count)


def _has_failed(crawl_id: int) -> sa.ColumnElement[bool]:
    """By its runs, whose index leaves out the links that were never tried. One that is owed counts while it waits."""
    is_tried = frontier.c.run_id.in_(own_runs(crawl_id)) & frontier.c.state.in_(["failed", "missing", "queued"])
    return is_tried & ((frontier.c.state != "queued") | frontier.c.owed_since.is_not(None))
