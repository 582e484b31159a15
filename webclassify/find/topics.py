"""See what can be asked for, see a topic as a vector, and import a directory's concepts."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from webclassify.errors import UserError
from webclassify.files import write_bytes
from webclassify.find import judged_pages, queries
from webclassify.find.arguments import TopicArguments
from webclassify.find.focus.directories import read_dump
from webclassify.find.focus.seed_topic import Seeds
from webclassify.find.focus.taxonomy import HEADER, open_taxonomy
from webclassify.find.focus.topic import Terms, Topic, blend, heaviest, scaled
from webclassify.find.harvest import topic_runs
from webclassify.labelling import Model, starter_model
from webclassify.store import models
from webclassify.store.database import Database
from webclassify.store.named_models import STARTER, open_model
from webclassify.store.subjects import open_subject


@dataclass(frozen=True)
class TopicChoices:
    """The topics that can be picked from a list."""

    labels: dict[str, tuple[str, ...]]  # of the starter model, and of each stored model's latest version
    concepts: list[str]  # paths in the bundled tree

    def all(self) -> Iterator[tuple[str, str]]:
        """Each pair of ``model`` and ``topic`` arguments. An empty topic is taken from the seeds."""
        for model, labels in self.labels.items():
            yield from ((model, label) for label in ("", *labels))
        yield from ((STARTER, concept) for concept in self.concepts)


def topic_choices(database: Database) -> TopicChoices:
    with database.read() as connection:
        latest = {row["model"].partition("@")[0]: tuple(row["labels"]) for row in models.describe_all(connection)}
    return TopicChoices(
        latest | {STARTER: starter_model().labels}, [path for path in open_taxonomy().concepts if "/" in path]
    )


def list_topics(
    containing: str = "", reference: str | None = None, taxonomy: Path | None = None, db: str | None = None
) -> Iterator[dict[str, Any]]:
    """The values that ``-a topic=`` takes: the model's labels, then the concepts."""
    model = open_model(reference, db)
    for label in model.labels:
        if containing.lower() in label.lower():
            yield {"topic": label, "kind": "label", "words": " ".join(list(model.centroid(label))[:8])}
    for path, concept in open_taxonomy(taxonomy).concepts.items():
        if containing.lower() in path.lower():
            yield {"topic": path, "kind": "concept", "words": concept.description}


def show_topic(given: Mapping[str, str], db: str | None = None) -> list[dict[str, Any]]:
    """The terms of the topic that these spider arguments name, heaviest first, each with its sources."""
    arguments = TopicArguments.parse(given)
    if not arguments.names_a_topic:
        raise UserError("Name a topic: a label or concept, --keywords, --describe, or the --crawl that has one.")
    model = open_model(arguments.model, db)
    return _terms(model, arguments.given_topic(model), {})


def show_topic_of_crawl(database: Database, crawl: str) -> list[dict[str, Any]]:
    """Like ``show_topic``, with what the crawl took from its seeds and has learnt since."""
    with database.read() as connection:
        run = topic_runs(database, crawl)[0]
        state = queries.crawl_state(connection, run.crawl_id)
        taught = judged_pages.load_lesson(connection, run.crawl_id).lesson.weights
    arguments = TopicArguments.parse(run.arguments)
    if arguments.subject:
        arguments = arguments.steered_by(open_subject(database.url, arguments.subject))
    model = open_model(arguments.model, database.url)
    more = {"learnt": scaled((state.get("guide", {}).get("widening") or {}).get("terms", {}), 0.5)}
    more["marks"] = scaled(blend([{term: weight for term, weight in taught.items() if weight > 0}]), 0.5)
    if arguments.names_a_topic:
        return _terms(model, arguments.given_topic(model), more)
    topic = Seeds.restored(state).topic
    return _terms(model, topic, {"seeds": topic.terms} | more)


def _terms(model: Model, topic: Topic, more: Mapping[str, Terms]) -> list[dict[str, Any]]:
    sources = {f"label {label}": model.centroid(label) for label in topic.labels} | dict(topic.sources) | dict(more)
    excluded = ["".join(word) for word in topic.excluded]
    rows = [{"term": term, "weight": 0.0, "from": "excluded"} for term in excluded]
    for term, weight in blend(sources.values()).items():
        if term not in excluded:
            shares = {name: terms[term] for name, terms in sources.items() if term in terms}
            rows.append({"term": term, "weight": round(weight, 4), "from": ", ".join(heaviest(shares, len(shares)))})
    return rows


def import_directory(dump: Path, out: Path, under: str = "") -> int:
    """Write a dump's categories, or those of one branch, as a concept tree. Return their number."""
    if out.resolve() == dump.resolve():
        raise UserError(f"{out} is the dump itself. Choose another name for the tree.")
    branch = under.strip("/").removeprefix("Top/") + "/" if under else ""
    lines = [concept.line for concept in read_dump(dump) if f"{concept.path}/".startswith(branch)]
    if not lines:
        raise UserError(
            f"{dump} holds no category{f' under {under}' if under else ''}. "
            "Give the Open Directory's structure.rdf.u8, or Curlie's archive, folder or a -s.tsv file."
        )
    write_bytes(out, "\n".join([HEADER, *lines, ""]).encode())
    return len(lines)
