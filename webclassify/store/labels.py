"""Stored pages' labels: choosing pages by them, and correcting them."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.page.urls import url_key
from webclassify.store.page_details import same_text
from webclassify.store.selection import LABEL, ids_where, kept_by, one_of_each
from webclassify.store.tables.crawling import crawls, runs
from webclassify.store.tables.documents import documents
from webclassify.text.symbols import Positions

_LABEL = LABEL.label("label")
_PAGE = sa.select(documents.c.url, documents.c.site, documents.c.title, documents.c.summary, documents.c.text, _LABEL)
_BATCH = 500


@dataclass(frozen=True, kw_only=True)
class PageChoice:
    """Pages that meet every condition given."""

    urls: Sequence[str] = ()
    crawl: str | None = None
    site: str | None = None
    label: str | None = None
    corrected: bool = False


class LeftOut(NamedTuple):
    """The pages that a corpus does not take. Each counts under its first reason."""

    unlabelled: int = 0
    withdrawn: int = 0
    repeats: int = 0

    @property
    def sentences(self) -> list[str]:
        reasons = ("for having no label", "as withdrawn notices", "as repeats of another")
        counted = zip(reasons, self, strict=True)
        return [f"Pages left out of the corpus {reason}: {pages:,}." for reason, pages in counted if pages]


def chosen_pages(connection: sa.Connection, choice: PageChoice) -> list[sa.Row[Any]]:
    return list(_pages(connection, _chosen_ids(connection, choice).tolist()))


def corrected_pages(connection: sa.Connection) -> list[sa.Row[Any]]:
    """Duplicates count once, or a text would be tested by a model that has learnt its copy."""
    ids = one_of_each(connection, _chosen_ids(connection, PageChoice(corrected=True)))
    return list(_pages(connection, ids.tolist()))


def fit_for_a_corpus(
    connection: sa.Connection, ids: Positions, *, need_labels: bool = True
) -> tuple[Positions, LeftOut]:
    """Those of ``ids`` that a corpus takes. Of duplicates it takes one, if possible one that a person has labelled."""
    labelled = ids[~np.isin(ids, ids_where(connection, LABEL.is_(None)))] if need_labels else ids
    standing = labelled[~np.isin(labelled, ids_where(connection, documents.c.removed_at.is_not(None)))]
    taken = one_of_each(connection, standing, ids_where(connection, documents.c.corrected_label.is_not(None)))
    return taken, LeftOut(len(ids) - len(labelled), len(labelled) - len(standing), len(standing) - len(taken))


def corpus_pages(
    connection: sa.Connection, choice: PageChoice, *, need_labels: bool
) -> tuple[list[sa.Row[Any]], LeftOut]:
    """A page that is named by its URL is taken even if it is withdrawn or a repeat."""
    if choice.urls:
        pages = chosen_pages(connection, choice)
        taken = [page for page in pages if page.label or not need_labels]
        return taken, LeftOut(unlabelled=len(pages) - len(taken))
    ids, left_out = fit_for_a_corpus(connection, _chosen_ids(connection, choice), need_labels=need_labels)
    return list(_pages(connection, ids.tolist())), left_out


def uncorrected_pages(connection: sa.Connection, sample: int | None = None) -> Iterator[sa.Row[Any]]:
    """The pages that no person has labelled, nor a duplicate of them, or a random ``sample``. Duplicates count once."""
    ids, _ = fit_for_a_corpus(connection, _chosen_ids(connection, PageChoice()), need_labels=False)
    left = np.setdiff1d(ids, _chosen_ids(connection, PageChoice(corrected=True))).tolist()
    return _pages(connection, random.sample(left, sample) if sample and sample < len(left) else left)


def page_with_id(connection: sa.Connection, page_id: int) -> sa.Row[Any] | None:
    return connection.execute(_PAGE.add_columns(documents.c.corrected_label).where(documents.c.id == page_id)).first()


def count_uncorrected(connection: sa.Connection) -> int:
    return connection.execute(sa.select(sa.func.count()).where(documents.c.corrected_label.is_(None))).scalar_one()


def sample_pages(connection: sa.Connection, choice: PageChoice, size: int, seed: int | None) -> list[sa.Row[Any]]:
    """Return a simple random sample, in random order, so that its first rows are one too. Duplicates count once."""
    ids = one_of_each(connection, _chosen_ids(connection, choice)).tolist()
    return list(_pages(connection, random.Random(seed).sample(ids, min(size, len(ids)))))


def set_corrected_label(connection: sa.Connection, url: str, label: str | None, *, duplicates: bool = False) -> None:
    page = _id_of(connection, url)
    which = same_text(connection, page) if duplicates else documents.c.id == page
    connection.execute(documents.update().where(which), {"corrected_label": label})


def duplicates_without(connection: sa.Connection, url: str, label: str) -> Sequence[int]:
    others = same_text(connection, _id_of(connection, url)), _LABEL.is_distinct_from(label)
    return connection.scalars(sa.select(documents.c.id).where(*others)).all()


def count_labelled(connection: sa.Connection, label: str | None) -> int:
    return connection.execute(sa.select(sa.func.count()).where(_LABEL.is_not_distinct_from(label))).scalar_one()


def model_references(connection: sa.Connection, url: str) -> set[str]:
    """What may open the model that labelled a page: its name, and the ``model`` that the page's crawl was given."""
    query = sa.select(documents.c.model_name, crawls.c.arguments).select_from(
        documents.outerjoin(runs).outerjoin(crawls)
    )
    name, arguments = connection.execute(query.where(documents.c.id == _id_of(connection, url))).one()
    return set(filter(None, (name, (arguments or {}).get("model"))))


def _id_of(connection: sa.Connection, url: str) -> int:
    found: int | None = connection.scalar(sa.select(documents.c.id).where(documents.c.key == url_key(url)))
    if found is None:
        raise UserError(f"No stored page has the URL {url}.")
    return found


def _chosen_ids(connection: sa.Connection, choice: PageChoice) -> Positions:
    query = sa.select(documents.c.id).order_by(documents.c.id)
    if choice.urls:
        query = query.where(documents.c.id.in_([_id_of(connection, url) for url in choice.urls]))
    if choice.corrected:
        query = query.where(documents.c.corrected_label.is_not(None))
    if choice.site:
        query = query.where(documents.c.site == choice.site.lower())
    if choice.label:
        query = query.where(_LABEL.in_([choice.label]))
    if choice.crawl:
        query = query.where(kept_by(connection, choice.crawl))
    return np.fromiter(connection.scalars(query), np.intp)


def _pages(connection: sa.Connection, ids: Sequence[int]) -> Iterator[sa.Row[Any]]:
    for start in range(0, len(ids), _BATCH):
        batch = ids[start : start + _BATCH]
        rows = {
            row.id: row
            for row in connection.execute(_PAGE.add_columns(documents.c.id).where(documents.c.id.in_(batch)))
        }
        yield from (rows[wanted] for wanted in batch if wanted in rows)
