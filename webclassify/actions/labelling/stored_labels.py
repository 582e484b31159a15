"""Correcting stored pages' labels, and taking stored pages as training texts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.labelling.corpus import Text
from webclassify.names import alternatives
from webclassify.store import counts, labels
from webclassify.store.database import Database
from webclassify.store.labels import LeftOut, PageChoice
from webclassify.store.named_models import open_model
from webclassify.store.selection import Filters

STORED_PAGES = "stored pages"  # as a source of unlabelled texts
_LONGEST_LABEL = 60


def check_label(label: str) -> None:
    if not (0 < len(label) <= _LONGEST_LABEL and label.isprintable()):
        raise UserError(f"A label is 1 to {_LONGEST_LABEL} printable characters, not {label[:80]!r}.")


def correct_labels(
    database: Database, corrections: Mapping[str, str | None], *, new_labels: bool = True, duplicates: bool = False
) -> list[dict[str, Any]]:
    """Set each URL's corrected label, or with ``None`` go back to the model's: all of them, or none.

    Without ``new_labels``, a label that neither the page's model nor any stored page has is refused.
    With ``duplicates``, the pages with the same text are corrected too.
    """
    cleaned = {url: None if label is None else label.strip() for url, label in corrections.items()}
    for label in cleaned.values():
        if label is not None:
            check_label(label)
    if not new_labels:
        _require_known(database, cleaned)
    with database.write() as connection:
        for url, label in cleaned.items():
            labels.set_corrected_label(connection, url, label, duplicates=duplicates)
        pages = [labels.chosen_pages(connection, PageChoice(urls=[url]))[0] for url in cleaned]
        totals = {label: labels.count_labelled(connection, label) for label in {page.label for page in pages}}
    return [{"url": page.url, "label": page.label, "pages_with_label": totals[page.label]} for page in pages]


def count_duplicates_left(database: Database, urls: Sequence[str], label: str) -> int:
    """The pages with the same text as one of these that have another label."""
    with database.read() as connection:
        return len({page for url in urls for page in labels.duplicates_without(connection, url, label.strip())})


def stored_texts(database: Database, under: str | None = None, **choice: Any) -> tuple[list[Text], LeftOut]:
    """Return the pages of a ``PageChoice`` that suit a corpus, ``under`` a label or their own, and count the others."""
    with database.read() as connection:
        pages, left_out = labels.corpus_pages(connection, PageChoice(**choice), need_labels=not under)
    if not pages:
        if not any(left_out):
            raise UserError(f"No page in {database.location} meets all the conditions.")
        if left_out.withdrawn:
            raise UserError(" ".join([*left_out.sentences, "None is left. To add a withdrawn notice, give its URL."]))
        raise UserError("None of these pages has a label. Give them one with --label.")
    return [as_text(page, under or page.label) for page in pages], left_out


def corrected_texts(database: Database) -> list[Text]:
    with database.read() as connection:
        return [as_text(page, page.label) for page in labels.corrected_pages(connection)]


def uncorrected_texts(database: Database) -> Iterator[Text]:
    """The stored pages as unlabelled texts. A label that a model gave them is not passed on."""
    with database.read() as connection:
        yield from (as_text(page, "") for page in labels.uncorrected_pages(connection))


class Corrected(NamedTuple):
    texts: list[Text]
    learnt: int
    left: dict[str, int]  # corrections to labels that the corpus lacks, by label


def with_corrections(
    texts: Sequence[Text], corrected: Sequence[Text], named: Iterable[str] = (), *, new_labels: bool = False
) -> Corrected:
    """Add corrected pages to a corpus, in place of copies that it took before they were corrected.

    A database serves many models, so without ``new_labels`` only corrections to the corpus's own labels, and to
    those ``named`` in a glossary, are taken.
    """
    own = {text.label for text in texts}.union(named)
    left = Counter(text.label for text in corrected if not new_labels and text.label not in own)
    taken = [text for text in corrected if text.label not in left]
    bodies = {text.body.strip() for text in taken if text.body.strip()}
    return Corrected([*(text for text in texts if text.body not in bodies), *taken], len(taken), dict(left))


def _require_known(database: Database, corrections: Mapping[str, str | None]) -> None:
    with database.read() as connection:
        stored = [label for label, _ in counts.pages_by_label(connection, Filters()) if label]
        unseen = {url: label for url, label in corrections.items() if label and label not in stored}
        references = {url: labels.model_references(connection, url) for url in unseen}
    of_model: dict[str, Sequence[str]] = {}
    for reference in set().union(*references.values()):
        with suppress(UserError):  # its file may be gone, or on another machine
            of_model[reference] = open_model(reference, database.url).labels
    for url, label in unseen.items():
        modelled = [known for reference in sorted(references[url]) for known in of_model.get(reference, ())]
        if label not in modelled:
            others = alternatives(label, list(dict.fromkeys(stored + modelled)))
            raise UserError(f"There is no label {label!r}. {others} To make a new one, add --new-label.")


def as_text(page: sa.Row[Any], label: str) -> Text:
    return Text(page.url, {"title": page.title, "body": page.text}, label.strip(), page.site)
