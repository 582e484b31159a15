"""Read one stored page: its attachments, its duplicates, and why it has its label."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from webclassify.actions.labelling.in_database import kept_model
from webclassify.actions.results.story import Story, story_of
from webclassify.crawling.failures import file_failures
from webclassify.entities import Missing
from webclassify.labelling import Model
from webclassify.labelling.explanation import deciding_terms, nearest_texts
from webclassify.store import page_details, selection
from webclassify.store.database import Database
from webclassify.store.stars import has_star

MAX_COPIES = 50
_EXPLAINED_CHARACTERS = 100_000


@dataclass(frozen=True)
class Explanation:
    """``label`` is the model's, or where it gave none, the one that came closest."""

    label: str
    terms: list[str]
    nearest: list[dict[str, Any]]


@dataclass(frozen=True)
class Reading:
    """``page`` is the row of the ``pages`` view. There is no ``explanation`` if the page's model is not at hand."""

    page: dict[str, Any]
    model_label: str | None
    corrected: bool
    attachments: list[dict[str, Any]]
    missing: list[Missing]  # the attachments that could not be fetched
    copy_count: int
    copies: list[Any]
    explanation: Explanation | None
    known_labels: list[str]
    story: Story | None
    is_starred: bool


def read_stored_page(database: Database, url: str) -> Reading | None:
    with database.read() as connection:
        if not (found := page_details.find_page(connection, url)):
            return None
        [[page]] = selection.read_pages(connection, np.array([found.id]))
        attachments = selection.read_attachments(connection, [found.id]).get(found.id, [])
        names = page_details.files_not_kept(connection, found.id)
        causes = file_failures(connection, names)
        copies = [copy for copy in page_details.copies_of(connection, found.id, MAX_COPIES + 1) if copy.id != found.id]
        copy_count = page_details.count_copies(connection, found.id) - 1
        labels = page_details.used_labels(connection)
        story, is_starred = story_of(connection, found.id), has_star(connection, found.id)
    model = kept_model(database, page["model_name"] or "")
    return Reading(
        page=page,
        model_label=found.label,
        corrected=found.corrected_label is not None,
        attachments=attachments,
        missing=[Missing(url, name, causes[url]) for url, name in names.items() if url in causes],
        copy_count=copy_count,
        copies=copies[:MAX_COPIES],
        explanation=_explain(model, page, found.label) if model else None,
        known_labels=sorted({*labels, *(model.labels if model else ())}),
        story=story,
        is_starred=is_starred,
    )


def filter_choices(database: Database) -> tuple[list[str], list[str]]:
    """The labels and the crawls to filter by."""
    with database.read() as connection:
        return page_details.used_labels(connection), page_details.crawl_names(connection)


def attachment_file(database: Database, sha256: str) -> Path | None:
    """None also if the file was kept on another machine, or has been deleted."""
    with database.read() as connection:
        path = page_details.kept_path(connection, sha256) if sha256.isalnum() else None
    return path if path and path.is_file() else None


def _explain(model: Model, page: dict[str, Any], label: str | None) -> Explanation | None:
    if model.fingerprint != page["model_fingerprint"]:
        return None
    fields = {"title": page["title"], "body": page["text"][:_EXPLAINED_CHARACTERS], "anchor": page["anchor"] or ""}
    vector = model.vectorise([model.segment(fields, page["site"])])
    label = label or model.predict(vector)[0].best_label
    return Explanation(label, deciding_terms(model, vector, label), nearest_texts(model, vector))
