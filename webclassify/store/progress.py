"""How a run stands."""

from dataclasses import dataclass

import sqlalchemy as sa

from webclassify.store.frontier import ALIAS
from webclassify.store.tables.crawling import frontier, runs
from webclassify.store.tables.documents import documents


@dataclass(frozen=True)
class Progress:
    """The counts of one run, over all its workers and all the times it was resumed."""

    fetched: int
    budget: int | None
    read: int
    on_topic: int
    kept: int
    duplicates: int
    queued: int
    labels: dict[str | None, int]
    failures: dict[str, int]

    @property
    def harvest(self) -> float:
        """The share of requests that brought an article on the topic."""
        return self.on_topic / self.fetched if self.fetched else 0.0


def progress_of(connection: sa.Connection, run_id: int) -> Progress:
    run = connection.execute(runs.select().where(runs.c.id == run_id)).one()
    count = sa.func.count()
    links = sa.select(count).select_from(frontier).where(frontier.c.crawl_id == run.crawl_id)
    settled = links.where(frontier.c.run_id == run_id)
    read, on_topic = connection.execute(
        settled.add_columns(count.filter(frontier.c.on_topic)).where(
            frontier.c.state == "done", frontier.c.outcome != ALIAS
        )
    ).one()
    failures = connection.execute(
        settled.add_columns(frontier.c.outcome)
        .where(frontier.c.state == "failed")
        .group_by(frontier.c.outcome)
        .order_by(count.desc())
    )
    label = sa.func.coalesce(documents.c.corrected_label, documents.c.label)
    labels = connection.execute(
        sa.select(label, count, sa.func.count(documents.c.duplicate_of_id))
        .where(documents.c.run_id == run_id)
        .group_by(label)
        .order_by(count.desc())
    ).all()
    return Progress(
        fetched=run.spent,
        budget=run.budget,
        read=read,
        on_topic=on_topic,
        kept=sum(rows for _, rows, _ in labels),
        duplicates=sum(copies for *_, copies in labels),
        queued=connection.execute(links.where(frontier.c.state == "queued")).scalar_one(),
        labels={name: rows for name, rows, _ in labels},
        failures={reason: number for number, reason in failures},
    )
