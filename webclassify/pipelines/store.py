"""Commit a page: its row, its links and its done-mark, all or none."""

from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa
from scrapy.exceptions import DropItem

from webclassify.crawling.outcomes import Kind, Outcome
from webclassify.crawling.visit import Visit
from webclassify.dedup import Sketch
from webclassify.errors import Cause
from webclassify.facts import read_facts
from webclassify.items import PageItem
from webclassify.page.stand_ins import stands_in_for
from webclassify.page.urls import url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.store import documents
from webclassify.store.attachments import set_attachments
from webclassify.store.duplicates import OriginalFinder
from webclassify.store.facts import keep_facts
from webclassify.store.run_pages import note_run_pages
from webclassify.text.keywords import top_keywords
from webclassify.watch.notices.diff import Version, says_the_same

_INTERNAL_COLUMNS = ("key", "run_id")


class StorePipeline(PagePipeline):
    """Pass on the stored row as a dict, for feeds and later pipelines; drop every other page."""

    def process_pages(self, items: Sequence[PageItem]) -> list[dict[str, Any] | DropItem]:
        by_visit, stored = {id(item.visit): item for item in items}, dict[int, dict[str, Any]]()
        # Made before the transaction, in which the crawl's other workers wait.
        rows = {id(item.visit): self._row(item) for item in items if not item.discarded_as}
        facts = {id(item.visit): read_facts(item.page) for item in items if not item.discarded_as}

        def write(connection: sa.Connection, visits: Sequence[Visit]) -> list[Outcome]:
            held = [by_visit[id(visit)] for visit in visits]
            batch = _Batch(connection, held, self.hooks.is_model_named)
            saved = [batch.save(item, rows.get(id(item.visit), {})) for item in held]
            batch.writer.finish()
            read = {}
            for item, (outcome, document_id, row) in zip(held, saved, strict=True):
                stored[id(item.visit)] = row
                if not outcome.is_failure:
                    self.hooks.save_more(connection, item, document_id)
                if document_id:
                    read[document_id] = item.page, facts[id(item.visit)]
            keep_facts(connection, read)
            documents.note_kept(connection, self.session.run.crawl_id, batch.kept)
            note_run_pages(connection, self.session.run.id, batch.kept)
            self.hooks.save_learning(connection)
            return [outcome for outcome, _, _ in saved]

        self.session.settle([item.visit for item in items], write)
        return [
            stored[id(item.visit)]
            if item.visit.outcome and item.visit.outcome.kind is Kind.STORED
            else DropItem(item.discarded_as or "not stored", log_level="DEBUG")
            for item in items
        ]

    def _row(self, item: PageItem) -> dict[str, Any]:
        model, lead = self.hooks.model, item.visit.lead
        return documents.page_columns(item.page) | {
            "label": item.verdict.label if item.verdict else None,
            "score": item.verdict.score if item.verdict else None,
            "relevance": item.relevance,
            "keywords": " ".join(top_keywords(item.counts)),
            "anchor": lead.anchor,
            "parent_url": lead.parent_url,
            "model_name": model.name,
            "model_fingerprint": model.fingerprint,
            "fetched_at": item.fetched_at,
            "run_id": self.session.run.id,
        }


class _Batch:
    """The pages of one transaction, against what is stored. A later crawl must not spoil what an earlier one found."""

    def __init__(self, connection: sa.Connection, items: Sequence[PageItem], is_model_named: bool) -> None:
        self.kept: list[int | None] = []
        self._connection, self._is_model_named = connection, is_model_named
        wanted = [item for item in items if not item.discarded_as]
        self._stored = documents.stored_pages(connection, [url_key(item.page.url) for item in items])
        self.writer = documents.DocumentWriter(connection, self._stored)
        self._watched = documents.watched_among(connection, [url_key(item.page.url) for item in wanted])
        self._finder = OriginalFinder(connection, [item.sketch for item in wanted if item.sketch and not item.original])

    def save(self, item: PageItem, row: dict[str, Any]) -> tuple[Outcome, int | None, dict[str, Any]]:
        """The outcome, the id of the page's row, and that row as a feed gets it."""
        key = url_key(item.page.url)
        before = self._stored.get(key)
        if before and not item.is_watched and (trouble := _reason_to_keep(before.text, item)):
            return Outcome(Kind.FAILED, trouble), None, {}
        controls = {link.url: link.anchor for link in item.page.links if link.kind == "control"}
        files = {*item.visit.missing, *(file.url for file in item.files or ())}  # their links may look like pages'
        leads = [lead for lead in item.leads if lead.url not in files]
        outcome = Outcome(Kind.STORED, None, key, item.relevance, item.on_topic, leads, controls=controls)
        if not row:
            outcome.kind, outcome.reason = Kind.DISCARDED, item.discarded_as
        elif key in self._watched and not item.is_watched:  # replaced, it would hide its next change from collect
            outcome.kind = Kind.WATCHED
            self.kept.append(self._watched[key])
        else:
            return outcome, *self._write(item, row | self._carried_over(before, row) if before else row, before)
        return outcome, None, {}

    def _write(self, item: PageItem, row: dict[str, Any], before: Any) -> tuple[int, dict[str, Any]]:
        page, sketch = item.page, item.sketch or Sketch(item.page.title, item.page.text)
        if before and row["key"] not in self._watched and not says_the_same(_version(before), _version(page)):
            documents.keep_version(self._connection, before)
        # Its twin may have been stored since dedup looked: in this batch, or by another worker.
        original = item.original or (self._finder.find(row["key"], sketch) if item.sketch else None)
        document_id = self.writer.save(row, sketch, original, item.visit.bodies)
        if item.files is not None:
            set_attachments(self._connection, document_id, item.files)
        self._finder.expect(sketch)
        self.kept.append(document_id)
        return document_id, {name: value for name, value in row.items() if name not in _INTERNAL_COLUMNS} | {
            "fetched_at": item.fetched_at.isoformat(timespec="seconds"),
            "duplicate_of": original.url if original else None,
        }

    def _carried_over(self, before: Any, row: dict[str, Any]) -> dict[str, Any]:
        """What this crawl has no opinion on stays, and so do the labels of a model that the user chose."""
        names = [name for name in ("relevance", "published_at") if row[name] is None]
        if not self._is_model_named and before.model_name not in (None, row["model_name"]):
            names += ["label", "score", "model_name", "model_fingerprint"]
        return {name: getattr(before, name) for name in names}


def _reason_to_keep(stored_text: str, item: PageItem) -> str | None:
    """Why the reply must not take the place of the article that is stored."""
    if item.parts and item.parts[-1].next_part_url in item.visit.missing and len(item.page.text) < len(stored_text):
        return "a later part of the stored article is missing"
    return Cause.STAND_IN if stands_in_for(item.page, stored_text) else None


def _version(page: Any) -> Version:
    return Version(page.title, None, page.text)
