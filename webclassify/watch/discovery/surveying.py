"""Try a home page's likeliest links, and keep those that are the first page of a dated list."""

import re
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import replace

from webclassify.errors import UserError
from webclassify.page import UnreadablePageError, read_page
from webclassify.page.sentences import size_of
from webclassify.page.urls import url_key
from webclassify.watch.discovery.links import LONGEST_NAME, Candidate, candidates, is_same_host, shape_of, tidy
from webclassify.watch.discovery.model import NOTICES, Column, Survey
from webclassify.watch.notices.detection import FoundList, find_lists
from webclassify.watch.notices.lists import ListPage, read_list
from webclassify.watch.notices.model import Reply, Step

_FEWEST_ROWS = 3
_LONGEST_BOX = 12
_FEW_LINKS = 5  # a home page with fewer is a doorway
_MOST_STEPS = 4  # from a page to the frame or the data that holds its rows
_MOST_DEPTH = 3
_MISSES_OF_A_SHAPE = 8
_ARTICLE_SIZE = 200
_TITLE_PARTS = re.compile(r"\s*[-_|—–·>]+\s*")


class NoMoreRequestsError(UserError):
    """Raised by ``fetch`` to end the look. With no message, it is only that the requests are used up."""


class UnansweredError(UserError):
    """Raised by ``fetch`` for a page that may be there another time."""


Fetch = Callable[[Step], Awaitable[Reply]]
Read = Callable[[Reply], Awaitable[ListPage]]


async def survey(home: Reply, fetch: Fetch, read_with_scripts: Read) -> Survey:
    """``fetch`` raises ``UserError`` for a page that cannot be had. ``read_with_scripts`` may fetch script files."""
    return await _Surveyor(home, fetch, read_with_scripts).run()


class _Surveyor:
    def __init__(self, home: Reply, fetch: Fetch, read_with_scripts: Read) -> None:
        self._home, self._fetch, self._read_with_scripts = home, fetch, read_with_scripts
        self._survey = Survey(home.url)
        self._queue: list[tuple[Candidate, int]] = []  # with its depth
        self._queued = {url_key(home.url), url_key(home.step.url)}
        self._read = set(self._queued)
        self._on_home: set[str | None] = set()
        self._is_doorway = False
        self._hits: Counter[str] = Counter()
        self._misses: Counter[str] = Counter()

    async def run(self) -> Survey:
        try:
            await self._begin()
            while self._queue:
                candidate, depth = entry = max(self._queue, key=lambda entry: self._promise(*entry))
                if self._is_worth_trying(candidate):
                    is_column = await self._try(candidate, depth)
                    for trait in _traits(candidate):
                        (self._hits if is_column else self._misses)[trait] += 1
                self._queue.remove(entry)
        except NoMoreRequestsError as error:
            self._survey.problem = str(error) or None
            self._survey.untried = sum(self._is_worth_trying(candidate) for candidate, _ in self._queue)
        self._survey.columns = _with_twins(self._survey.columns)
        return self._survey

    async def _begin(self) -> None:
        """Pass through a doorway that only sends the reader on."""
        for _ in range(_MOST_DEPTH):
            lists = find_lists(self._home)
            links, page = candidates(self._home, lists), read_list(self._home)
            if links or page.rows or not page.next:
                break
            self._home = await self._fetch(page.next)
        self._survey.name = _meta(self._home, "sitename") or " ".join(list(dict.fromkeys(_title_parts(self._home)))[:2])
        self._on_home = {row.url for found in lists for row in found.rows}
        self._is_doorway = len(links) < _FEW_LINKS
        if page.rows and (page.next or (page.found and page.found.has_pager)) and _is_dated(page):
            self._survey.columns.append(Column(self._home.url, self._name(self._home, Candidate("", 0)), page.rows))
        self._add(links, 0)

    def _add(self, found: Iterable[Candidate], depth: int) -> None:
        for candidate in found:
            if (key := url_key(candidate.url)) not in self._queued:
                self._queued.add(key)
                self._queue.append((candidate, depth))

    def _promise(self, candidate: Candidate, depth: int) -> float:
        """Links in one menu, or of one name or shape, tend to lead to one kind of page."""
        tallies = ((self._hits[trait], self._misses[trait]) for trait in _traits(candidate))
        return (
            candidate.priority - 2 * depth + sum(2 * (hits - misses) / (hits + misses + 1) for hits, misses in tallies)
        )

    def _is_worth_trying(self, candidate: Candidate) -> bool:
        """Addresses of a shape that was no column time after time are articles, or staff."""
        shape = shape_of(candidate.url)
        is_hopeless = self._misses[shape] >= _MISSES_OF_A_SHAPE and not self._hits[shape]
        return not is_hopeless and url_key(candidate.url) not in self._read

    async def _try(self, candidate: Candidate, depth: int) -> bool:
        try:
            reply = await self._fetch(Step(candidate.url))
            if url_key(reply.url) in self._read or not is_same_host(reply.url, self._home.url):
                return False
            self._read.add(url_key(reply.url))
            last, page = await self._first_rows(reply)
            lists = [] if last.step.is_data else find_lists(last)
        except NoMoreRequestsError:
            raise
        except UserError as error:
            self._survey.unanswered += isinstance(error, UnansweredError)
            return False
        is_front = _is_front(page, lists)
        if not is_front and self._is_column(candidate, last, page):
            self._survey.columns.append(Column(reply.url, self._name(reply, candidate), page.rows))
            return True
        is_the_home = self._is_doorway and not depth
        if not last.step.is_data and depth < _MOST_DEPTH - 1 and (is_front or is_the_home or not page.rows):
            links = candidates(last, lists)
            wanted = (one for one in links if is_the_home or one.heading is not None or NOTICES.search(one.name))
            self._add(wanted, depth + 1)
        return False

    def _name(self, reply: Reply, link: Candidate) -> str:
        """ColumnName is what the standard for government sites has a list page declare."""
        short = link.name if size_of(link.name) <= LONGEST_NAME else ""
        titled = (part for part in _title_parts(reply) if part not in _title_parts(self._home))
        return short or _meta(reply, "columnname") or next(titled, "") or link.heading or link.name or self._survey.name

    async def _first_rows(self, reply: Reply) -> tuple[Reply, ListPage]:
        """As a run finds them: in the page, or in the frame or data that it loads."""
        page = read_list(reply)
        if not (page.rows or page.next):  # only then are its script files worth their requests
            page = await self._read_with_scripts(reply)
        for _ in range(_MOST_STEPS):
            if page.rows or not (step := page.next):
                break
            try:
                page = read_list(reply := await self._fetch(step))
            except (NoMoreRequestsError, UnansweredError):
                raise
            except UserError:
                page = ListPage([], step.otherwise)
        return reply, page

    def _is_column(self, candidate: Candidate, reply: Reply, page: ListPage) -> bool:
        is_paged = bool(page.next or not page.found or page.found.has_pager)
        if not page.rows or not (is_paged or (_is_own_list(reply, page) and not self._is_home_again(reply))):
            return False
        if _is_dated(page) and (len(page.rows) >= _FEWEST_ROWS or page.next):
            return True
        # A list of notices may be short, or show no dates. So do lists of staff and of departments.
        headlines = sum(size_of(row.title) > LONGEST_NAME / 2 for row in page.rows)
        return (
            is_paged
            and bool(NOTICES.search(candidate.name or candidate.heading or ""))
            and 2 * headlines > len(page.rows)
        )

    def _is_home_again(self, reply: Reply) -> bool:
        rows = {row.url for found in find_lists(reply) for row in found.rows}
        return len(rows & self._on_home) > 0.9 * len(rows | self._on_home)


def _traits(candidate: Candidate) -> list[str]:
    return [trait for trait in (shape_of(candidate.url), candidate.menu, candidate.name) if trait]


def _is_dated(page: ListPage) -> bool:
    dated = sum(bool(row.published_at) for row in page.rows)
    return dated >= _FEWEST_ROWS or 2 * dated > len(page.rows)


def _is_front(page: ListPage, lists: list[FoundList]) -> bool:
    """A section's front page has no pager, and several boxes of headlines, none as long as a page of a list."""
    if page.next or not page.found or page.found.has_pager:
        return False
    others = [found.rows for found in lists if not found.is_aside and found.place != page.found.place]
    boxes = [
        len(rows) for rows in others if 2 * sum(size_of(row.title) > LONGEST_NAME for row in rows) >= len(rows) > 1
    ]
    return bool(boxes) and len(page.rows) < max(_LONGEST_BOX, 1.5 * max(boxes))


def _is_own_list(reply: Reply, page: ListPage) -> bool:
    """Rather than the latest news beside an article."""
    try:
        text = read_page(reply.text, reply.url).text
    except UnreadablePageError:
        return False
    return len(text) < _ARTICLE_SIZE or sum(row.title in text for row in page.rows) > 1


def _with_twins(columns: list[Column]) -> list[Column]:
    """A menu's heading often shows the list of its first entry. The likelier link came first, and is the column."""
    first: dict[tuple[tuple[str, str | None], ...], str] = {}
    twins = [first.setdefault(tuple((row.title, row.published_at) for row in one.rows), one.url) for one in columns]
    return [one if url == one.url else replace(one, same_as=url) for one, url in zip(columns, twins, strict=True)]


def _meta(reply: Reply, name: str) -> str:
    metas = reply.document.root.iter("meta")
    return next((tidy(meta.get("content", "")) for meta in metas if meta.get("name", "").lower() == name), "")


def _title_parts(reply: Reply) -> list[str]:
    parts = map(tidy, _TITLE_PARTS.split(reply.document.root.findtext(".//title") or ""))
    return [part for part in parts if part and part not in ("首页", "主页")] or [""]
