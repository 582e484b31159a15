"""Store the pages of web archives as a crawl would have: through its pipelines, with no fetching."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from scrapy.exceptions import DropItem
from scrapy.utils.misc import load_object

from webclassify.actions.results.extract import until_damage
from webclassify.crawling.batching import results_of
from webclassify.crawling.lead import Lead
from webclassify.crawling.outcomes import Kind, Outcome, cause_of
from webclassify.crawling.session import Writer
from webclassify.crawling.visit import Visit
from webclassify.entities import Verdict
from webclassify.errors import DatabaseUnavailableError, UserError
from webclassify.files.paths import refuse_web_address
from webclassify.files.warc import Archive, Capture, Skip
from webclassify.items import Hooks, PageItem
from webclassify.names import checked_name
from webclassify.page import Boilerplate, Page, UnreadablePageError, join_parts, read_page
from webclassify.page.gates import is_gate
from webclassify.page.model import NotHtmlError
from webclassify.page.urls import Resolver, url_key
from webclassify.pipelines.base import PagePipeline
from webclassify.progress import Track, untracked
from webclassify.settings import ITEM_PIPELINES
from webclassify.store.database import Database, retry_on_clash
from webclassify.store.documents import Body, note_kept, stored_pages
from webclassify.store.duplicates import require_scheme
from webclassify.store.named_models import open_model
from webclassify.store.runs import Run, name_for
from webclassify.store.tables.base import now

SPIDER = "import"  # in a spider's place, in the crawl's row
_BATCH = 50
_PARTS_HELD = 500  # an article's parts are joined if fewer parts of others lie between them


@dataclass
class Imported:
    """Each reply in the archives is counted once, but for ``duplicates``, which are among the stored."""

    crawl: str
    stored: int = 0
    duplicates: int = 0
    known: int = 0  # the database has this page from the same time or a later one
    later_parts: int = 0  # joined to their articles
    hubs: int = 0
    noindex: int = 0
    error_pages: int = 0  # with status 200: not found, a login, a captcha
    refused: int = 0  # the stored article stays, as this lacks a later part of it, or only stands in for it
    watched: int = 0  # left as ``collect`` stored them
    unreadable: int = 0
    not_200: int = 0
    revisits: int = 0
    not_html: int = 0
    too_large: int = 0
    truncated: int = 0


class _Part(NamedTuple):
    page: Page
    body: Body
    fetched_at: datetime | None


def import_archives(
    database: Database,
    paths: Sequence[Path],
    skipped: Callable[[UserError], None],
    *,
    crawl: str | None = None,
    model: str | None = None,
    track: Track = untracked,
) -> Imported:
    """As one run of a crawl, which is named after the first file unless ``crawl`` is given.

    Each batch is committed by itself, so an import that was stopped is finished by doing it again. ``skipped`` gets the
    error of each file that is damaged, and of each page that cannot be read.
    """
    for path in paths:
        refuse_web_address(path)
        if not path.exists():
            raise UserError(f"There is no file {path}.")
    name = name_for(database, checked_name(paths[0].name if crawl is None else crawl, "crawl"), SPIDER)
    hooks = Hooks(open_model(model, database.url), bool(model), *[_nothing] * 5)
    with database.write() as connection:
        require_scheme(connection)
    run, problems = Run.join(database, name, SPIDER, {"model": model} if model else {}, None), list[str]()
    importer, verdict = _Importer(run, hooks, skipped), None

    def damaged(error: UserError) -> None:
        problems.append(str(error))
        skipped(error)

    def captures() -> Iterator[Capture]:
        for archive in map(Archive, paths):
            yield from until_damage(archive, track, damaged)
            importer.counts.update(archive.skipped)

    try:
        importer.store(captures())
        verdict = Verdict.PARTIAL if problems or importer.counts["unreadable"] else Verdict.COMPLETE
        verdict = Verdict.FAILED if problems and not importer.counts.total() else verdict
    finally:
        with suppress(DatabaseUnavailableError), run.transaction() as connection:
            run.report_alive(connection)
            run.leave(connection, verdict, " ".join(problems) or None)
    return Imported(name, **{str(cause): count for cause, count in importer.counts.items()})


def _nothing(*_: Any) -> None:
    """An import keeps every article and follows no link, so it has no part in the pipelines."""


class _Importer:
    """It keeps the pipelines' ``Books``."""

    def __init__(self, run: Run, hooks: Hooks, skipped: Callable[[UserError], None]) -> None:
        self.run, self.database, self.counts = run, run.database, Counter[str]()
        self._skipped, self._boilerplate = skipped, Boilerplate()
        steps = map(load_object, sorted(ITEM_PIPELINES, key=ITEM_PIPELINES.__getitem__))
        self._pipelines = [step(self, hooks) for step in steps if issubclass(step, PagePipeline)]

    def store(self, captures: Iterable[Capture]) -> None:
        batch: dict[int, Sequence[_Part]] = {}
        for parts in _whole_articles(filter(None, map(self._read, captures))):
            if (key := url_key(parts[0].page.url)) in batch or len(batch) == _BATCH:
                self._store_batch(batch)
                batch = {}
            batch[key] = parts
        self._store_batch(batch)

    def settle(self, visits: Sequence[Visit], write: Writer) -> None:
        def commit() -> Sequence[Outcome]:
            with self.run.transaction() as connection:
                return write(connection, visits)

        for visit, outcome in zip(visits, retry_on_clash(commit), strict=True):
            visit.outcome = outcome

    def count(self, stat: str, amount: Any = 1) -> None:
        """There are no Scrapy stats to keep."""

    def _read(self, capture: Capture) -> _Part | None:
        address, fetched_at, content_type, data = capture
        try:
            if not (url := Resolver("")(address)):
                raise UnreadablePageError("its address is no web address")
            page = read_page(data, url, content_type=content_type, fetched_at=fetched_at, boilerplate=self._boilerplate)
        except NotHtmlError:
            self.counts[Skip.NOT_HTML] += 1
        except Exception as error:
            self._give_up(address, error)
        else:
            if not (page.not_found or is_gate(page, data)):
                return _Part(page, Body(url, content_type, data), fetched_at)
            self.counts["error_pages"] += 1
        return None

    def _store_batch(self, batch: dict[int, Sequence[_Part]]) -> None:
        """An earlier capture, or one with no date, does not take the place of what is stored."""
        self.counts["later_parts"] += sum(len(parts) - 1 for parts in batch.values())
        with self.run.transaction() as connection:
            self.run.report_alive(connection)
            stored = stored_pages(connection, list(batch)).items()
            known = {
                key: row.id for key, row in stored if (batch[key][0].fetched_at or row.fetched_at) <= row.fetched_at
            }
            note_kept(connection, self.run.crawl_id, known.values())
        self.counts["known"] += len(known)
        self._process([parts for key, parts in batch.items() if key not in known])

    def _process(self, articles: Sequence[Sequence[_Part]]) -> None:
        """As in a crawl, a fault in the code costs no more than its page."""
        made = results_of(lambda some: list(map(_item, some)), articles)
        items = [item for parts, item in zip(articles, made, strict=True) if self._is_sound(parts[0].page, item)]
        for pipeline in self._pipelines:
            results = results_of(pipeline.process_pages, items) if items else []
            items = [item for item, result in zip(items, results, strict=True) if self._is_sound(item.page, result)]
        self.counts.update(map(_counted_as, items))
        self.counts["duplicates"] += sum(isinstance(row, dict) and bool(row["duplicate_of"]) for row in results)

    def _is_sound(self, page: Page, result: object) -> bool:
        if isinstance(result, DatabaseUnavailableError):
            raise result
        if isinstance(result, Exception) and not isinstance(result, DropItem):
            self._give_up(page.url, result)
            return False
        return True

    def _give_up(self, url: str, error: Exception) -> None:
        self.counts["unreadable"] += 1
        self._skipped(UserError(f"Cannot read {url}: {cause_of(error)}."))


def _item(parts: Sequence[_Part]) -> PageItem:
    pages = [part.page for part in parts]
    visit = Visit(Lead(pages[0].url, url_key(pages[0].url), 0), 0, bodies=[part.body for part in parts])
    if following := pages[-1].next_part_url:
        visit.missing[following] = "not in the archive"
    return PageItem(visit, join_parts(pages), parts[0].fetched_at or now(), pages)


def _counted_as(item: PageItem) -> str:
    assert item.visit.outcome
    if item.visit.outcome.kind is Kind.DISCARDED:
        return "noindex" if item.is_article else "hubs"
    return {Kind.STORED: "stored", Kind.WATCHED: "watched"}.get(item.visit.outcome.kind, "refused")


def _whole_articles(parts: Iterable[_Part]) -> Iterator[list[_Part]]:
    """The parts of a split article wait for each other. One whose first part never comes is a page of its own."""
    held: dict[int, _Part] = {}
    awaited: set[int] = set()

    def article_of(key: int) -> list[_Part]:
        first = url_key(held[key].page.first_part_url or "")
        found = [held.pop(first if first in held else key)]
        while url := found[-1].page.next_part_url:
            awaited.discard(following := url_key(url))
            if following not in held:
                break
            found.append(held.pop(following))
        return found

    for part in parts:
        page, key = part.page, url_key(part.page.url)
        while key in held:  # an earlier capture of the same address
            yield article_of(key)
        if not (page.next_part_url or page.first_part_url or key in awaited):
            yield [part]
            continue
        held[key] = part
        awaited.update([url_key(page.next_part_url)] if page.next_part_url else ())
        if len(held) > _PARTS_HELD:
            yield article_of(next(iter(held)))
    while held:
        yield article_of(next(iter(held)))
