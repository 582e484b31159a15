"""Measure topic crawls, compare strategies, and explain why a link was followed."""

import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.find import queries
from webclassify.find.arguments import TopicArguments
from webclassify.find.focus.curves import Curve
from webclassify.find.focus.link_scorer import explain
from webclassify.store.database import Database
from webclassify.store.named_models import open_model


def topic_runs(database: Database, crawl: str | None = None) -> list[sa.Row[*tuple[Any, ...]]]:
    """Latest first, and at least one."""
    with database.read() as connection:
        if runs := queries.topic_runs(connection, crawl):
            return runs
    raise UserError(f"There is no topic crawl{f' named {crawl!r}' if crawl else ''} in {database.location}.")


def run_curve(database: Database, crawl: str | None = None, run_id: int | None = None) -> Curve:
    """Precision and the sum of information through a run: the one with this id, or else the latest."""
    for run in topic_runs(database, crawl):
        if run_id in (None, run.id):
            with database.read() as connection:
                return Curve.of(f"{run.name} (run {run.id})", queries.fetches(connection, run.crawl_id, run.id))
    raise UserError(f"There is no run {run_id} of a topic crawl in {database.location}.")


def compare(
    given: Mapping[str, str], strategies: Sequence[str], without: Sequence[str] = (), settings: Sequence[str] = ()
) -> Iterator[Curve]:
    """Crawl once by each strategy, then best-first without each of the parts. The pages are not kept."""
    if reserved := given.keys() & {"db", "crawl", "strategy"}:
        raise UserError(f"A comparison sets {', '.join(sorted(reserved))} itself. Leave that argument out.")
    variants = {name: {**given, "strategy": name} for name in strategies}
    variants |= {f"without {part}": {**given, "without": part} for part in without}
    checked = [TopicArguments.parse(variant) for variant in variants.values()]
    if not checked[0].seeds:
        raise UserError("seeds is required: -a seeds=https://example.com/news/")
    model = open_model(checked[0].model)
    checked[0].given_topic(model)
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model")
        file.write_bytes(model.to_bytes())  # it may be in the user's database, which these crawls do not open
        for number, (name, variant) in enumerate(variants.items()):
            db = f"sqlite:///{folder}/{number}.db"
            arguments = variant | {"db": db, "model": str(file)}
            options = [f"-a{key}={value}" for key, value in arguments.items()] + [f"-s{pair}" for pair in settings]
            if subprocess.run([sys.executable, "-m", "webclassify", "crawl", "topic", *options]).returncode:
                raise UserError(f"The crawl {name!r} did not finish: see its message above.")
            with Database.open(db) as database:
                yield Curve(name, run_curve(database).points)


def why(database: Database, url: str, crawl: str | None = None) -> list[dict[str, Any]]:
    """The links from a seed to the URL, in the latest crawl that met it, each with the factors of its score."""
    names = {run.crawl_id: run.name for run in topic_runs(database, crawl)}
    shown = ("url", "anchor", "depth", "state", "outcome", "relevance", "on_topic", "priority")
    with database.read() as connection:
        for crawl_id, name in names.items():
            if path := queries.path_to(connection, crawl_id, url):
                return [
                    {"crawl": name} | {column: getattr(row, column) for column in shown} | explain(row.context)
                    for row in path
                ]
    raise UserError(f"{url} is not in the queue or among the fetches: no page linked to it, or the link was dropped.")
