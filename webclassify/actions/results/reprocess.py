"""Reading stored pages again from their raw bytes, labelling them again, and reading their files again."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from webclassify.attachments.kinds import PICTURES
from webclassify.attachments.limits import MAX_SECONDS_LATER
from webclassify.attachments.reading import can_read_more, unsupported
from webclassify.cores import on_all_cores
from webclassify.errors import UserError
from webclassify.facts import Facts, read_facts
from webclassify.labelling import Model
from webclassify.page import Boilerplate, Page, UnreadablePageError, join_parts, read_page
from webclassify.progress import Track, by_share, untracked
from webclassify.store.attachments import reread_file
from webclassify.store.database import Database
from webclassify.store.documents import Body, load_bodies, page_columns
from webclassify.store.duplicates import require_scheme, review_copy
from webclassify.store.facts import keep_facts, load_facts
from webclassify.store.named_models import open_model
from webclassify.store.reprocess import current_files, notices_among, page_ids, rewrite, still_as_read, stored_rows
from webclassify.text.keywords import top_keywords

_BATCH = 100
_EXTRACTED = ("title", "text", "summary", "published_at", "source", "author", "media")


@dataclass
class Reprocessed:
    """Counts of pages, and of files."""

    pages: int = 0
    extraction_changed: int = 0
    label_changed: int = 0  # the model's label; a corrected one still replaces it in the view
    not_reread: int = 0  # a watched notice, or no article could be read from the raw bytes: the stored text was kept
    not_relabelled: int = 0  # their model is not at hand
    no_longer_duplicates: int = 0
    facts_changed: int = 0
    files_changed: int = 0
    files_missing: int = 0  # they were to be read, and are not in their folder


@dataclass
class _Work:
    stored: dict[str, Any]
    bodies: Sequence[Body]
    is_notice: bool
    facts: Facts = field(default_factory=Facts)
    fields: dict[str, str] = field(default_factory=dict)
    was_reread: bool = False
    values: dict[str, Any] = field(default_factory=dict)


def reprocess(
    database: Database,
    *,
    model: str | None = None,
    site: str | None = None,
    files: bool = False,
    track: Track = untracked,
) -> Reprocessed:
    """Re-extract and re-label every stored page, or those of one host. Each batch is committed by itself.

    Without ``model``, a page is labelled by the model that labelled it before, if that can be opened by its name.
    Without ``files``, only those files are read again that lacked OCR, LibreOffice or time.
    """
    reader, counts = _Reader(database.url, open_model(model, database.url) if model else None), Reprocessed()
    with database.write() as connection:
        require_scheme(connection)
        ids = page_ids(connection, site)
    if site and not ids:
        raise UserError(f"No stored page is from {site}. Give a host as the site column of the pages view has it.")
    batches = [ids[start : start + _BATCH] for start in range(0, len(ids), _BATCH)]
    reread = on_all_cores(reader, (_load(database, some) for some in batches))
    for batch in by_share(track, reread, "Reprocessing", lambda done: done / len(batches)):
        _save(database, batch, counts)
    _reread_files(database, site, counts, track, every=files)
    return counts


def _reread_files(database: Database, site: str | None, counts: Reprocessed, track: Track, *, every: bool) -> None:
    with database.read() as connection:
        files = current_files(connection, site)
    due = [
        file.sha256
        for file in files
        if not (file.kind in PICTURES and file.unread == unsupported(file.kind) and file.has_text)  # an illustration
        and (every or can_read_more(file.unread, has_more_time=True))
    ]
    for sha256 in track(due, "Reading files") if due else ():
        try:
            counts.files_changed += reread_file(database, sha256, seconds=MAX_SECONDS_LATER)
        except OSError:
            counts.files_missing += 1


def _load(database: Database, ids: Sequence[int]) -> list[_Work]:
    """A notice keeps its text: ``collect`` read it with its list's row and template, and tracks changes against it."""
    with database.read() as connection:
        notices = notices_among(connection, ids)
        return [
            _Work(dict(row), load_bodies(connection, row["id"]), row["id"] in notices)
            for row in stored_rows(connection, ids)
        ]


def _save(database: Database, batch: Sequence[_Work], counts: Reprocessed) -> None:
    with database.write() as connection:
        for work in batch:
            counts.pages += 1
            counts.not_reread += not work.was_reread
            counts.not_relabelled += "label" not in work.values
            changes = {name: value for name, value in work.values.items() if value != work.stored[name]}
            if changes and rewrite(connection, work.stored, changes):
                counts.extraction_changed += not changes.keys().isdisjoint(_EXTRACTED)
                counts.label_changed += "label" in changes
            if work.stored["duplicate_of_id"]:  # the rules or its original may have changed, though its text has not
                counts.no_longer_duplicates += review_copy(connection, work.stored["id"])
        current = still_as_read(connection, {work.stored["id"]: work.stored["fetched_at"] for work in batch})
        before = load_facts(connection, current)
        read = {work.stored["id"]: (_as_stored(work), work.facts) for work in batch}
        keep_facts(connection, {page: read[page] for page in current})
        after = load_facts(connection, current)
        counts.facts_changed += sum(after[page].values != before.get(page, Facts()).values for page in current)


def _as_stored(work: _Work) -> Page:
    row = work.stored | work.values
    return Page(title=row["title"], text=row["text"], published_at=row["published_at"])


class _Reader:
    """The part that needs only the processor: from a batch's raw bytes to its new values."""

    def __init__(self, db: str, model: Model | None) -> None:
        self._db, self._model = db, model
        self._boilerplate = Boilerplate()
        self._named: dict[str, Model | None] = {}

    def __call__(self, batch: list[_Work]) -> list[_Work]:
        for work in batch:
            self._reread(work)
        self._relabel(batch)
        return batch

    def _reread(self, work: _Work) -> None:
        stored, page = work.stored, self._article(work.stored, work.bodies)
        work.bodies, work.fields = (), {"title": stored["title"], "body": stored["text"]}
        if page and not work.is_notice:
            columns = page_columns(page)
            # What the page itself does not give may have come from the list that linked to it.
            work.values = {name: columns[name] or stored[name] for name in _EXTRACTED}
            work.fields, work.was_reread = page.fields, True
        work.facts = read_facts(replace(_as_stored(work), blocks=page.blocks if page else ()))

    def _article(self, stored: dict[str, Any], bodies: Sequence[Body]) -> Page | None:
        fetched_at, boilerplate = stored["fetched_at"], self._boilerplate
        try:
            parts = [
                read_page(data, url, content_type=content_type, fetched_at=fetched_at, boilerplate=boilerplate)
                for url, content_type, data in bodies
            ]
        except UnreadablePageError:
            return None
        return join_parts(parts) if parts and parts[0].page_type == "topic" and not parts[0].not_found else None

    def _relabel(self, batch: Sequence[_Work]) -> None:
        by_name: dict[str, list[_Work]] = defaultdict(list)
        for work in batch:
            by_name[work.stored["model_name"] or ""].append(work)
        for name, works in by_name.items():
            if not (model := self._model or self._model_named(name)):
                continue
            counts = [
                model.segment(work.fields | {"anchor": work.stored["anchor"] or ""}, work.stored["site"])
                for work in works
            ]
            for work, terms, verdict in zip(works, counts, model.predict(model.vectorise(counts)), strict=True):
                work.values |= {
                    "label": verdict.label,
                    "score": verdict.score,
                    "keywords": " ".join(top_keywords(terms)),
                    "model_name": model.name,
                    "model_fingerprint": model.fingerprint,
                }

    def _model_named(self, name: str) -> Model | None:
        """The starter model, or a version in the database. A model from a file leaves no path to open it by."""
        if name not in self._named:
            try:
                found = open_model(name, self._db) if "@" in name else open_model(None)
                self._named[name] = found if found.name == name else None
            except UserError:
                self._named[name] = None
        return self._named[name]
