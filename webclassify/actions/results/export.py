"""Write stored pages to a table, a web archive, or a corpus with a folder for each label."""

import hashlib
import json
import os.path
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from datetime import date, datetime
from pathlib import Path
from typing import IO, Any

import numpy as np

from webclassify.actions.results.manifest import Manifest
from webclassify.actions.results.markdown import as_markdown, marked_in
from webclassify.actions.results.search import find_pages, undated_sentences
from webclassify.attachments.names import safe_name
from webclassify.errors import UserError
from webclassify.facts import NAMES
from webclassify.files.parquet import write_parquet
from webclassify.files.warc import WARC_SUFFIXES, Capture, write_warc
from webclassify.files.writing import TABLE_SUFFIXES, Written, suffix_of, write_table
from webclassify.progress import Track, by_share, untracked
from webclassify.store.database import Database
from webclassify.store.documents import load_bodies
from webclassify.store.exports import not_yet_exported, note_exported
from webclassify.store.facts import load_facts
from webclassify.store.labels import LeftOut, fit_for_a_corpus
from webclassify.store.selection import PAGE_COLUMNS, Filters, read_attachments, read_pages
from webclassify.text.symbols import Positions

_FACTS = dict.fromkeys(("kind", *NAMES))
COLUMNS = (*PAGE_COLUMNS, "attachments", *_FACTS, "published_day", "published_time")
SUFFIXES = (*TABLE_SUFFIXES, ".parquet", *WARC_SUFFIXES)
_WITH_TEXTS = (".jsonl", ".jsonl.gz", ".parquet")
_TYPES = {
    **dict.fromkeys(("score", "relevance", "budget", "award"), "number"),
    **dict.fromkeys(("fetched_at", "first_seen_at", "removed_at"), "moment"),
    **{"id": "integer", "run_id": "integer", "media": "json", "attachments": "json"},
    **{"published_day": "day", "issued_on": "day", "published_time": "time"},
}
_INDEX_COLUMNS = ("file", "sha256", "label", "url", "title", "published_at", "fetched_at", "duplicate_of")

Page = dict[str, Any]


@dataclass(frozen=True)
class Exported:
    pages: int
    warnings: list[str]
    manifest: Path | None


def export(
    database: Database,
    path: Path,
    typed: str = "",
    filters: Filters | None = None,
    *,
    columns: Sequence[str] = (),
    manifest: bool = False,
    markdown: bool = False,
    only_new: bool = False,
    track: Track = untracked,
) -> Exported:
    """Write the pages that ``search`` would find, whole or not at all. A ``path`` with no extension is a corpus.

    A manifest that stands beside the file is written anew even if not asked for, as it would describe other data.
    """
    filters, suffix = filters or Filters(), suffix_of(path)
    names = _checked_columns(path, columns, markdown=markdown)
    words, ids, undated = find_pages(database, typed, filters)
    asked = {"words": words, "query": typed, **asdict(filters), "subject": filters.subject and filters.subject.name}
    conditions = json.dumps({name: value for name, value in asked.items() if value and name != "words"})
    series = int.from_bytes(hashlib.sha256(conditions.encode()).digest()[:7])
    tally, warnings, left_out = Manifest(), undated_sentences(undated), {"undated": undated}
    with database.read() as connection:
        if suffix not in SUFFIXES and not markdown:
            ids, unfit = fit_for_a_corpus(connection, ids)
            warnings, left_out = warnings + unfit.sentences, left_out | unfit._asdict()
        nothing = "No page is new since the last export." if len(ids) else "No page meets the conditions."
        ids = not_yet_exported(connection, series, ids) if only_new else ids
    if not len(ids) and os.path.isfile(path):  # noqa: PTH113 - Path.is_file raises for a name that is too long
        raise UserError(" ".join([nothing, f"{path} is left as it was.", *warnings]))
    if suffix in WARC_SUFFIXES:  # as they were stored, so that an import takes the same ones for originals
        ids = np.sort(ids)
    pages = full_pages(database, ids, with_texts=suffix in _WITH_TEXTS, markdown="markdown" in names)
    pages = by_share(track, pages, "Exporting", lambda done: done / len(ids))
    table, beside = path, path.with_name(f"{path.name}.manifest.json")
    if suffix in WARC_SUFFIXES:
        written = _write_archive(database, path, pages, tally)
        warnings += [f"Pages left out for having no raw bytes: {len(ids) - written.rows:,}."] * (
            written.rows < len(ids)
        )
    elif suffix == ".parquet":
        written = write_parquet(path, {name: _TYPES.get(name, "text") for name in names}, _counted(pages, tally))
    elif suffix in TABLE_SUFFIXES:
        written = write_table(path, names, _counted(pages, tally))
    else:
        written = _write_corpus(path, _counted((page for page in pages if page["label"] or markdown), tally))
        table, beside = path / "index.jsonl", path / "manifest.json"
    if not len(ids):
        warnings.append(nothing)
    if manifest := manifest or beside.is_file():
        tally.write(beside, database, table, asked | {"only_new": only_new, "left_out": left_out})
    if only_new:
        with database.write() as connection:
            note_exported(connection, series, ids)
    return Exported(written.rows, warnings + written.warnings, beside if manifest else None)


def _checked_columns(path: Path, columns: Sequence[str], *, markdown: bool) -> list[str]:
    suffix = suffix_of(path)
    if suffix and suffix not in SUFFIXES and not path.is_dir():
        raise UserError(f"End {path} in {', '.join(SUFFIXES)}, or for a corpus name a folder with no extension.")
    if unknown := [name for name in columns if name not in (*COLUMNS, "markdown")]:
        raise UserError(f"There is no column {unknown[0]!r}. Choose from: {', '.join(COLUMNS)}.")
    if columns and suffix not in SUFFIXES:
        raise UserError("A corpus has no columns to choose. Leave them out, or export a table.")
    if (columns or markdown) and suffix in WARC_SUFFIXES:
        raise UserError("A web archive holds the pages' raw bytes, and neither columns nor Markdown.")
    return list(dict.fromkeys([*(columns or COLUMNS), *["markdown"] * markdown]))


def preview_corpus(database: Database, typed: str, filters: Filters) -> tuple[int, LeftOut, int]:
    """How many pages a corpus export would take, those that it would not, and the undated ones that were not found."""
    found = find_pages(database, typed, filters)
    with database.read() as connection:
        taken, left_out = fit_for_a_corpus(connection, found.ids)
    return len(taken), left_out, found.undated_left_out


def export_stream(database: Database, kind: str, typed: str, filters: Filters) -> IO[bytes]:
    """For a download. ``kind`` is xlsx, csv, jsonl, or zip for a corpus with its manifest.

    Closing the stream deletes its file.
    """
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"pages.{kind}")
        if kind == "zip":
            export(database, corpus := path.with_suffix(""), typed, filters, manifest=True)
            shutil.make_archive(str(corpus), "zip", corpus)
        else:
            export(database, path, typed, filters)
        stream = tempfile.TemporaryFile()  # noqa: SIM115
        with path.open("rb") as written:
            shutil.copyfileobj(written, stream)
    stream.seek(0)
    return stream


def full_pages(database: Database, ids: Positions, *, with_texts: bool, markdown: bool = False) -> Iterator[Page]:
    """With every one of ``COLUMNS``. The texts are those of the attachments."""
    with database.read() as connection:
        for pages in read_pages(connection, ids):
            attached = read_attachments(connection, [page["id"] for page in pages], with_texts=with_texts)
            facts = {page: read.values for page, read in load_facts(connection, [one["id"] for one in pages]).items()}
            for page in pages:
                page |= {"attachments": attached.get(page["id"], [])} | _FACTS | facts.get(page["id"], {})
                if markdown:
                    page["markdown"] = as_markdown(page, marked_in(load_bodies(connection, page["id"])))
                yield page | _typed_dates(page)


def _typed_dates(page: Page) -> Page:
    published = page["published_at"] and datetime.fromisoformat(page["published_at"]).replace(tzinfo=None)
    return {
        "published_day": published and published.date(),
        "published_time": published if "T" in (page["published_at"] or "") else None,
        "issued_on": page["issued_on"] and date.fromisoformat(page["issued_on"]),
    }


def _write_archive(database: Database, path: Path, pages: Iterable[Page], tally: Manifest) -> Written:
    written = Written()

    def captures() -> Iterator[Capture]:
        with database.read() as connection:
            for page in pages:
                if bodies := [body for body in load_bodies(connection, page["id"]) if body.data]:
                    written.rows += 1
                    tally.count(page)
                    yield from (Capture(url, page["fetched_at"], kind, data) for url, kind, data in bodies)

    write_warc(path, captures())
    return written


def _counted(pages: Iterable[Page], tally: Manifest) -> Iterator[Page]:
    for page in pages:
        tally.count(page)
        yield page


def _write_corpus(folder: Path, pages: Iterable[Page]) -> Written:
    folder = folder.resolve()
    try:
        if folder.exists() and (folder.is_file() or any(folder.iterdir())):
            raise UserError(f"{folder} is in use. Name a new or empty folder for the corpus.")
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".part-", dir=folder) as name:
            draft = Path(name)
            written = write_table(draft / "index.jsonl", _INDEX_COLUMNS, _write_texts(draft, pages))
            for entry in list(draft.iterdir()):
                entry.rename(folder / entry.name)
    except OSError as error:
        raise UserError(f"Cannot write {folder}: {error.strerror}.") from error
    return written


def _write_texts(root: Path, pages: Iterable[Page]) -> Iterator[Page]:
    """Write each page's file, and yield its line of the index."""
    folders: dict[str, str] = {}
    taken = {"index.jsonl", "manifest.json"}
    for page in pages:
        if page["label"] not in folders:
            name = safe_name(page["label"] or "unlabelled")
            while name.casefold() in taken:  # A/B and a_b must not be merged
                name += "_"
            taken.add(name.casefold())
            folders[page["label"]] = name
            (root / name).mkdir()
        file = f"{folders[page['label']]}/{page['id']:06}.{'md' if 'markdown' in page else 'txt'}"
        content = (page.get("markdown") or f"{' '.join(page['title'].split())}\n{page['text']}\n").encode()
        (root / file).write_bytes(content)
        yield page | {"file": file, "sha256": hashlib.sha256(content).hexdigest()}
