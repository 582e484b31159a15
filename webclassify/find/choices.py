"""The topics that can be picked from a list."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from webclassify.find.focus.taxonomy import open_taxonomy
from webclassify.labelling import starter_model
from webclassify.store import models
from webclassify.store.database import Database
from webclassify.store.named_models import STARTER


@dataclass(frozen=True)
class TopicChoices:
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
        latest | {STARTER: _starter_labels()}, [path for path in open_taxonomy().concepts if "/" in path]
    )


@cache
def _starter_labels() -> tuple[str, ...]:
    return starter_model().labels
