"""Teaching a model in the database: a person labels the pages that it is least sure of, and it is trained again."""

from collections.abc import Collection
from typing import Any, NamedTuple

from webclassify.actions.labelling import in_database
from webclassify.actions.labelling.stored_labels import as_text
from webclassify.errors import UserError
from webclassify.labelling import Model
from webclassify.labelling.pool import MAX_CHARACTERS
from webclassify.labelling.ranking import worth_labelling
from webclassify.progress import Track
from webclassify.store import labels
from webclassify.store.database import Database

PAGES_A_ROUND = 20
_SAMPLE = 2000


class Question(NamedTuple):
    page: Any  # url, site, title, text and corrected_label
    likeliest: list[str]  # all the model's labels


def choose_pages(database: Database, model: Model, skipped: Collection[int], track: Track) -> list[int]:
    """Return the ids of the pages to ask about, out of a random sample of those that nobody has labelled."""
    with database.read() as connection:
        pages = [page for page in labels.uncorrected_pages(connection, sample=_SAMPLE) if page.id not in skipped]
    vectors = model.vectorise([_counts(model, page) for page in track(pages, "Choosing")])
    if not (rows := worth_labelling(model, vectors, PAGES_A_ROUND)):
        raise UserError("There are no more pages to label. Crawl some more.")
    return [pages[row].id for row in rows]


def question(database: Database, model: Model, page_id: int) -> Question | None:
    """Return None if the page has been deleted."""
    with database.read() as connection:
        if not (page := labels.page_with_id(connection, page_id)):
            return None
    [margins] = model.margins(model.vectorise([_counts(model, page)]))
    return Question(page, [model.labels[label] for label in (-margins).argsort(kind="stable")])


def count_labelled(database: Database, page_ids: Collection[int]) -> int:
    with database.read() as connection:
        return sum(bool((page := labels.page_with_id(connection, each)) and page.corrected_label) for each in page_ids)


def can_train_again(database: Database, model: Model) -> bool:
    """Whether the database has all that the model learnt from."""
    choices = in_database.choices_of(database, model.fingerprint)
    return choices is not None and choices.corpus_id in (None, *in_database.list_corpora(database))


def train_again(database: Database, model: Model, track: Track) -> str:
    """Train the next version in the same way, with the corrected pages. Return ``name@version``."""
    if not (can_train_again(database, model) and (choices := in_database.choices_of(database, model.fingerprint))):
        raise UserError(f"The corpus of {model.name} is not in the database, so it cannot be trained again here.")
    return in_database.train_and_test(
        database,
        model.name.partition("@")[0],
        in_database.list_corpora(database)[choices.corpus_id] if choices.corpus_id else None,
        model.recipe,
        True,
        track,
        new_labels=choices.new_labels,
        stored_pages=choices.stored_pages,
        excerpts=choices.excerpts,
    )


def _counts(model: Model, page: Any) -> dict[str, float]:
    return model.segment({name: text[:MAX_CHARACTERS] for name, text in as_text(page, "").fields.items()}, page.site)
