"""How a run stands."""

import math
from collections import Counter
from dataclasses import dataclass

import sqlalchemy as sa

from webclassify.crawling.hosts import Hosts
from webclassify.crawling.outcomes import Kind
from webclassify.store.run_pages import stored_in
from webclassify.store.tables.crawling import frontier, runs
from webclassify.store.tables.documents import documents

_LISTS = ("hub", "feed", Kind.LIST_PAGE)


@dataclass(frozen=True)
class Progress:
    """The counts of one run, over all its workers and all the times it was resumed."""

    requests: int  # as the budget counts them: with redirects, retries, files and failures
    budget: int | None
    fetched: int  # pages, each once
    articles: int  # those of them that are no lists
    on_topic: int
    kept: int
    duplicates: int
    watched: int  # left as ``collect`` stored them
    controls: int  # links that were left alone
    denied: int  # links that ``allow`` or ``deny`` ruled out
    queued: int
    labels: dict[str | None, int]
    failures: dict[str, int]
    owed: dict[str, int]  # those of the failures that the next run asks for again

    @property
    def harvest(self) -> float:
        """The share of requests that brought an article on the topic."""
        return self.on_topic / self.requests if self.requests else 0.0


def progress_of(connection: sa.Connection, run_id: int) -> Progress:
    run = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    count = sa.func.count()
    # Grouped as its index is ordered, so that no row is read and nothing is sorted.
    settled = frontier.c.state, frontier.c.outcome, frontier.c.on_topic
    read, on_topic, controls, denied, failures = Counter[str](), 0, 0, 0, Counter[str]()
    for state, outcome, fits, links in connection.execute(
        sa.select(*settled, count).where(frontier.c.run_id == run_id).group_by(*settled)
    ):
        if state in ("failed", "missing"):
            failures[outcome] += links
        elif state == "skipped":
            controls += links
        elif state == "denied":
            denied += links
        elif state == "done" and outcome != Kind.ALIAS:
            read[outcome] += links
            on_topic += links * bool(fits)
    labelled = documents.c.label, documents.c.corrected_label
    labels, duplicates = Counter[str | None](), 0
    for label, corrected, rows, copies in connection.execute(
        stored_in(run_id, *labelled, count, sa.func.count(documents.c.duplicate_of_id)).group_by(*labelled)
    ):
        labels[corrected or label] += rows
        duplicates += copies
    queued = sa.select(count).where(frontier.c.crawl_id == run.crawl_id, frontier.c.state == "queued")
    is_owed = frontier.c.state.in_(["failed", "missing"]) & frontier.c.owed_since.is_not(None)
    owed = sa.select(frontier.c.outcome, count).where(frontier.c.run_id == run_id, is_owed).group_by(frontier.c.outcome)
    return Progress(
        requests=run.spent,
        budget=run.budget,
        fetched=read.total(),
        articles=sum(pages for outcome, pages in read.items() if outcome not in _LISTS),
        on_topic=on_topic,
        kept=labels.total(),
        duplicates=duplicates,
        watched=read[Kind.WATCHED],
        controls=controls,
        denied=denied,
        queued=connection.execute(queued).scalar_one(),
        labels=dict(labels.most_common()),
        failures=dict(failures.most_common()),
        owed=dict(connection.execute(owed.order_by(count.desc())).all()),
    )


def queue_head(connection: sa.Connection, crawl_id: int, count: int) -> list[sa.Row[str, str, float]]:
    """``url``, ``anchor`` and ``priority`` of the best queued links. They lie on the best hosts: no sort is needed."""
    queued = sa.select(frontier.c.url, frontier.c.anchor, frontier.c.priority).where(
        frontier.c.crawl_id == crawl_id, frontier.c.state == "queued"
    )
    links = [
        link
        for host in Hosts(crawl_id).leading(connection, math.inf, count)
        for link in connection.execute(
            queued.where(frontier.c.host == host.name).order_by(frontier.c.priority.desc()).limit(count)
        )
    ]
    return sorted(links, key=lambda link: -link.priority)[:count]


def control_example(connection: sa.Connection, run_id: int) -> str:
    """The label and the URL of a link that the run left alone."""
    skipped = (frontier.c.run_id == run_id) & (frontier.c.state == "skipped")
    return " ".join(
        connection.execute(sa.select(frontier.c.anchor, frontier.c.url).where(skipped).limit(1)).one()
    ).strip()
