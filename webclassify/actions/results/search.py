"""Search and browse the stored pages."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
import sqlalchemy as sa

from webclassify.actions.results.fact_filters import parse_fact_filters
from webclassify.crawling.arguments import day, page_count
from webclassify.errors import UserError
from webclassify.facts import Facts
from webclassify.names import alternatives
from webclassify.page.urls import host_of
from webclassify.store import counts, selection
from webclassify.store.database import Database
from webclassify.store.facts import load_facts
from webclassify.store.search_index import Searcher, searched_text
from webclassify.store.selection import Filters
from webclassify.text.query import AllOf, AnyOf, Query, Word, parse_query, with_words, words_of
from webclassify.text.snippets import WIDTH, Marked, mark, snippet
from webclassify.text.symbols import Positions

MAX_WORDS = 20
MAX_CHARACTERS = 200
_LAST_OFFSET = 2**31
_OR = ("或", "或者", "或是")


@dataclass(frozen=True)
class Hit:
    """``page`` is the row of the ``pages`` view. ``attachment`` names the file that the snippet is from, if any."""

    page: dict[str, Any]
    title: Marked
    snippet: Marked
    attachment: str | None
    facts: Facts | None


@dataclass(frozen=True)
class Results:
    """One stretch of the ``total`` pages found. ``words`` are what was looked for."""

    total: int
    words: list[str]
    hits: list[Hit]
    undated_left_out: int  # by ``since`` or ``until``


class Found(NamedTuple):
    words: list[str]
    ids: Positions
    undated_left_out: int


def parse_filters(
    *,
    label: str | None = None,
    site: str | None = None,
    crawl: str | None = None,
    since: str | None = None,
    until: str | None = None,
    originals: bool = False,
    unlabelled: bool = False,
    min_score: str | None = None,
    language: str | None = None,
    min_length: str | None = None,
    since_run: str | None = None,
    **facts: str | None,
) -> Filters:
    """Filters from what a person typed. A blank one is not set; a site may be a URL; dates may be in any spelling.

    ``facts`` are conditions such as ``budget_over="50万"``, named as in ``FactFilters``.
    """
    label, site, crawl = _typed("label", label), _typed("site", site), _typed("crawl", crawl)
    first, last = _parsed("since", since, day), _parsed("until", until, day)
    if first and last and first > last:
        raise UserError(f"since ({first}) is later than until ({last}).")
    if label and unlabelled:
        raise UserError("Ask either for a label or for unlabelled pages, not both.")
    host = site and (host_of(site) or site.partition("/")[0].lower().lstrip("*."))
    return Filters(
        label="" if unlabelled else label,
        site=host,
        crawl=crawl,
        since=first,
        until=last,
        originals=originals,
        min_score=_parsed("min-score", min_score, _share),
        language=_parsed("language", language, _language),
        min_length=_parsed("min-length", min_length, page_count),
        since_run=_parsed("since-run", since_run, page_count),
        facts=parse_fact_filters(**facts),
    )


def require_known(database: Database, filters: Filters) -> None:
    """Refuse a label, a site or a language that no stored page has: finding nothing would hide the typing mistake."""
    label, site, language = filters.label, filters.site, filters.language
    with database.read() as connection:
        for typed, alone, count, unknown in (
            (label, Filters(label=label), counts.pages_by_label, f"No stored page has the label {label!r}."),
            (site, Filters(site=site), counts.pages_by_site, f"No stored page has the site {site!r}."),
            (language, Filters(language=language), counts.pages_by_language, f"No page is in {language!r}."),
        ):
            if typed and not selection.has_pages(connection, alone):
                known = [name for name, _ in count(connection, Filters()) if name]
                raise UserError(f"{unknown} {alternatives(typed, known)}")


def search(
    database: Database,
    typed: str = "",
    filters: Filters | None = None,
    *,
    newest: bool = False,
    limit: int = 20,
    offset: int = 0,
) -> Results:
    """The pages that have the words, best first or ``newest`` first. With nothing typed, all pages, newest first."""
    filters = filters or Filters()
    limit, offset = (min(max(0, number), _LAST_OFFSET) for number in (limit, offset))
    words: list[str] = []
    if typed.strip() or filters.crawl or filters.subject:  # their ids are all read anyway, and need no second count
        words, found, undated = find_pages(database, typed, filters, newest=newest)
        total, ids = len(found), found[offset : offset + limit]
    else:
        with database.read() as connection:
            total, undated = selection.count_pages(connection, filters), count_undated(connection, filters)
            ids = selection.newest_stretch(connection, filters, limit, offset)
    hits, marked = [], words or (filters.subject.words if filters.subject else [])
    with database.read() as connection:
        for pages in selection.read_pages(connection, ids):
            attached = selection.read_attachments(connection, [page["id"] for page in pages]) if marked else {}
            facts = load_facts(connection, [page["id"] for page in pages])
            hits += [_hit(page, attached.get(page["id"], []), marked, facts.get(page["id"])) for page in pages]
    return Results(total, words, hits, undated)


def find_pages(database: Database, typed: str, filters: Filters, *, newest: bool = False) -> Found:
    """The words looked for, and the ids of all pages found, in the order of ``search``."""
    with database.read() as connection:
        if not typed.strip():
            return Found([], selection.newest_ids(connection, filters), count_undated(connection, filters))
        if not (asked := parse_search(typed)).parts:
            return Found([], np.empty(0, np.intp), 0)
        searcher = Searcher(connection)
        query = with_words(asked, lambda word: _findable(word, searcher))
        words, ids = words_of(query), searcher.rank(query)
        undated = count_undated(connection, filters, ids)
        with_duplicates = replace(filters, originals=False)  # the words may be in a repost alone
        if newest:
            dated = selection.newest_ids(connection, with_duplicates)
            ids = dated[np.isin(dated, ids)]
        elif with_duplicates != Filters():
            ids = ids[np.isin(ids, selection.matching_ids(connection, with_duplicates))]
        return Found(words, selection.one_of_each(connection, ids) if filters.originals else ids, undated)


def parse_search(typed: str) -> AllOf:
    query = parse_query(typed[:MAX_CHARACTERS])
    if len(typed) > MAX_CHARACTERS or len(words_of(query) + words_of(query, wanted=False)) > MAX_WORDS:
        raise UserError(f"A search takes at most {MAX_WORDS} words and {MAX_CHARACTERS} characters.")
    return query


def count_undated(connection: sa.Connection, filters: Filters, among: Positions | None = None) -> int:
    """How many pages meet every condition but that of the date, and have none."""
    ids = selection.undated_ids(connection, filters)
    if among is not None:
        ids = ids[np.isin(ids, among)]
    return len(selection.one_of_each(connection, ids) if filters.originals and len(ids) else ids)


def undated_sentences(pages: int) -> list[str]:
    return [f"Pages left out for having no date of publication: {pages:,}."] if pages else []


def _findable(word: Word, searcher: Searcher) -> Query:
    """People type 茶园补贴标准 and 茶园或果园 without spaces. If no page has that run, its words are looked for."""
    if word.is_quoted or len(word.text) < 4 or word.text.isascii() or searcher.knows(word.text):
        return word
    import rjieba

    parts: list[str] = rjieba.cut(word.text)
    sides = ["".join(side) for is_or, side in groupby(parts, _OR.__contains__) if not is_or]
    if len(sides) > 1:
        return AnyOf(tuple(_findable(Word(side), searcher) for side in sides))
    return AllOf(tuple(map(Word, parts))) if sum(len(part) > 1 for part in parts) > 1 else word


def _hit(page: dict[str, Any], attached: Sequence[dict[str, Any]], words: Sequence[str], facts: Facts | None) -> Hit:
    best, shown = snippet(page["text"] if words else page["text"][: WIDTH + 1], words)
    source = None
    for file in attached:
        if shown == len(words):
            break
        passage, count = snippet(searched_text(file), words)
        if count > shown:
            best, shown, source = passage, count, file["name"]
    return Hit(page, mark(page["title"], words), best, source, facts)


def _typed(option: str, text: str | None) -> str | None:
    if text and not text.strip().isprintable():
        raise UserError(f"{option} has characters that cannot be printed: {text!r}.")
    return (text or "").strip() or None


def _parsed(option: str, text: str | None, parse: Callable[[str], Any]) -> Any:
    try:
        return parse(text.strip()) if text and text.strip() else None
    except ValueError as expected:
        raise UserError(f"{option} must be {expected}, not {text!r}.") from None


def _share(text: str) -> float:
    if not re.fullmatch(r"0?\.\d+|[01](\.0*)?", text):
        raise ValueError("a number from 0 to 1")
    return float(text)


def _language(text: str) -> str:
    if not re.fullmatch("[a-zA-Z]{2}", text):
        raise ValueError("a code of two letters, such as zh or en")
    return text.lower()
