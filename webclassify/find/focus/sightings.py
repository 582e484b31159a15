"""What a page says of each of its links, written as the link model's factors and marks."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from webclassify.find.focus.aliases import Aliases
from webclassify.find.focus.candidates import Candidate, Candidates
from webclassify.find.focus.evidence import (
    anchor_form,
    is_directory,
    links_to_follow,
    nearby_text,
    pager_of,
)
from webclassify.find.focus.hints import is_name
from webclassify.find.focus.link_model import (
    ANCHOR_TERMS,
    BLOCK_MARK,
    COLUMN,
    LIST_MARK,
    NO_MARK,
    OTHER_LIST_MARK,
    mark,
)
from webclassify.find.focus.lists import Lists
from webclassify.find.focus.relevance import Anchor, Judge
from webclassify.find.focus.traps import shape_of
from webclassify.labelling.space import Array
from webclassify.page import Link, Page
from webclassify.page.urls import host_of, url_key

PROMISING = 0.3  # a link or a hub that is at least this relevant leads out of a tunnel
UNWANTED_EVIDENCE = -1.5
REMEMBERED = 50_000  # hosts, and blocks
LONGEST_BLOCK = 12  # a longer one is cut up, since neighbours in a table of contents share a subject
SMALL_BLOCK = 3  # a longer one that other pages have too is a menu or a sidebar, not a recommendation
NEARBY_FIT = 0.7  # of an excerpt, against a headline
HEADING_NAME = 0.8  # of a block's heading, against a page's title
_MENUS = ("navigation", "footer")


@dataclass(slots=True)
class Sighting:
    link: Link
    url: str
    key: int
    anchor: Anchor
    nearby: float
    fit: float  # how well the link's own words fit the topic
    turns_page: bool
    list_mark: int = NO_MARK  # if it is in one of the page's own lists
    block_mark: int = NO_MARK
    is_recommended: bool = True  # by this page, as what its whole site links to is not


class Observer:
    def __init__(
        self,
        judge: Judge,
        links: Candidates,
        lists: Lists,
        aliases: Aliases,
        parts: frozenset[str],
        in_scope: Callable[[str], bool],
    ) -> None:
        self._judge, self._links, self._lists, self._aliases = judge, links, lists, aliases
        self._parts, self._in_scope = parts, in_scope
        self._hosts_read: set[str] = set()
        self._blocks_seen: set[int] = set()

    def sight(self, page: Page) -> list[Sighting]:
        """One sighting for each page that is linked to."""
        for seen in (self._hosts_read, self._blocks_seen):
            if len(seen) > REMEMBERED:
                seen.clear()
        self._hosts_read.add(host_of(page.url))
        links = [link for link in links_to_follow(page) if self._in_scope(link.url)]
        anchors = self._judge.anchors([link.anchor for link in links])
        nearby = nearby_text(self._judge, page, links) if "blocks" in self._parts else [0.0] * len(links)
        pager = pager_of(links) if "paging" in self._parts and page.page_type == "hub" else ()
        sightings: dict[int, Sighting] = {}
        for link, anchor, near in zip(links, anchors, nearby, strict=True):
            url = self._aliases.plain(link.url) if "aliases" in self._parts else link.url
            if (key := url_key(url)) not in sightings:
                fit = max(anchor.relevance, NEARBY_FIT * near if link.excerpt else 0.0)
                sightings[key] = Sighting(link, url, key, anchor, near, fit, link.url in pager)
        return list(sightings.values())

    def group(self, page: Page, sightings: Sequence[Sighting], series: int, name: float) -> None:
        """Sort the links into lists. ``series`` is what this page shares with its list's other pages."""
        blocks, own = defaultdict(list), defaultdict(list)
        for seen in sightings:
            if not seen.turns_page:
                blocks[seen.link.block].append(seen)
        has_pager = any(seen.turns_page for seen in sightings)
        headings = self._judge.anchors([page.blocks[index].heading for index in blocks])
        for (index, members), heading in zip(blocks.items(), headings, strict=True):
            block, content = page.blocks[index], hash(tuple([seen.key for seen in members]))
            is_repeated = content in self._blocks_seen
            self._blocks_seen.add(content)
            is_long = len(members) > SMALL_BLOCK
            is_menu = is_long and block.kind == "links" and (is_repeated or block.noise == "navigation")
            for seen in members if is_menu or block.noise == "footer" else ():
                seen.is_recommended = False
            if is_repeated:
                continue
            box = index if is_long and not has_pager else ""  # a home page's boxes look alike, and are not one list
            for seen in members if block.main or not block.noise else ():
                own[f"{seen.link.path} {box}"].append(seen)
            if "blocks" in self._parts and len(members) > 1 and block.kind == "links":
                count = -(-len(members) // LONGEST_BLOCK)
                for number in range(count):
                    part = members[number * len(members) // count : (number + 1) * len(members) // count]
                    self._lists.clear(its_mark := mark(f"block {content} {number}"))
                    self._add(its_mark, HEADING_NAME * heading.relevance, part)
                    for seen in part:
                        seen.block_mark = its_mark
        longest = max(own.values(), key=_weight_of, default=[])
        for path, members in own.items() if "lists" in self._parts else ():
            share = min(1.0, 2 * _weight_of(members) / _weight_of(longest))  # the name is not that of a stray link
            its_mark = mark(f"list {series} {path}")
            if page.page_type != "hub":  # a hub's list may be known from an earlier page or run
                self._lists.clear(its_mark)
            self._add(its_mark, name * share, members)
            for seen in members:
                seen.list_mark = its_mark
        for seen in sightings if longest else ():
            if seen.turns_page:
                seen.list_mark = longest[0].list_mark

    def _add(self, its_mark: int, name: float, members: Sequence[Sighting]) -> None:
        known = self._links.outcomes
        outcomes = [(seen.fit, known[seen.key]) for seen in members if seen.key in known]
        self._lists.add(its_mark, name, [seen.fit for seen in members], outcomes)

    def relevance_of_hub(self, sightings: Sequence[Sighting]) -> float:
        """The mean over the links in its own lists, which leaves out menus and sidebars."""
        yields = self._lists.yields
        own = [max(seen.fit, yields[seen.list_mark]) for seen in sightings if seen.list_mark and not seen.turns_page]
        return float(fmean(own or [0.0]))

    def note(
        self, page: Page, sightings: Sequence[Sighting], degree: float, misses: int, series: int, in_directory: bool
    ) -> list[Candidate]:
        """Add what the page says of each link to what earlier pages said."""
        table, host, on_hub = self._links, host_of(page.url), page.page_type == "hub"
        candidates, factors, fresh = [], [], []
        for seen in sightings:
            link, block, turns_page = seen.link, page.blocks[seen.link.block], seen.turns_page
            in_list = max(self._lists.yields[seen.list_mark], self._lists.yields[seen.block_mark])
            promising = max(seen.fit, seen.nearby, in_list) >= PROMISING
            crossed = 0 if promising else max(0, misses - (turns_page or link.kind == "frame"))
            candidate = table.by_key.get(seen.key)
            fresh.append(candidate is None)
            address = 0.0
            if candidate is None:
                candidate = table.add(seen.key, host_of(seen.url), shape_of(seen.url))
                candidate.misses, candidate.unwanted = crossed, _is_unwanted(seen, block.noise)
                table.marks[candidate.row] = _marks(seen, candidate, host)
                address = self._judge.address(seen.url)
                if "aliases" in self._parts:
                    candidate.twin = self._aliases.linked(seen.url, seen.key, link.anchor)
            elif seen.list_mark or seen.block_mark:
                self._join(table.marks[candidate.row], seen)
            if turns_page and not candidate.series:
                candidate.series = series
            candidate.misses, candidate.fit = min(candidate.misses, crossed), max(candidate.fit, seen.fit)
            candidates.append(candidate)
            values = {
                "bias": 1.0,
                "anchor": seen.anchor.evidence,
                "name": seen.anchor.naming,
                "subject": seen.anchor.subject,
                "character": seen.anchor.character,
                "address": address * (not turns_page),
                "widened anchor": 0.0,
                "anchor words": 0.0,
                "nearby text": seen.nearby,
                "list": 0.0,
                "page": degree if link.kind != "frame" else 10 * degree,
                "structure": 0.2 * degree * fresh[-1] * ("structure" in self._parts),  # until the graph is ranked again
                "relevant parents": 0.0 if on_hub else degree * seen.is_recommended,
                # A hub lists what it has, on the topic or not, so only articles speak against a link.
                "other parents": 0.0 if on_hub else (1 - degree) * seen.is_recommended,
                "headline": not is_name(link.anchor),
                "in text": block.kind == "text" and block.main,
                "navigation": block.noise in _MENUS and candidate.host == host and not turns_page,
                "new site": candidate.host not in self._hosts_read and candidate.shape == "/",
                "directory": is_directory(link),
                "in a directory": in_directory and bool(seen.list_mark),
                "pager": turns_page,
                "next page": 0.0,
                "tunnel": min(candidate.misses, 4),
            }
            factors.append(list(values.values()))
        if candidates:
            self._merge(np.array([candidate.row for candidate in candidates]), np.array(factors), np.array(fresh))
        return candidates

    def _join(self, marks: Array, seen: Sighting) -> None:
        """A link stays in its two best lists, and in its best block."""
        yields = self._lists.yields
        first, second, block = marks[LIST_MARK], marks[OTHER_LIST_MARK], marks[BLOCK_MARK]
        if seen.list_mark and seen.list_mark not in (first, second):
            ranked = sorted(filter(None, (first, second, seen.list_mark)), key=lambda known: -yields[known])
            marks[LIST_MARK], marks[OTHER_LIST_MARK] = (*ranked, NO_MARK)[:2]
        if seen.block_mark and (not block or yields[seen.block_mark] > yields[block]):
            marks[BLOCK_MARK] = seen.block_mark

    def _merge(self, rows: Array, now: Array, fresh: Array) -> None:
        before = np.where(fresh[:, None], now, self._links.factors[rows])
        merged = np.maximum(before, now)
        for name in ("navigation", "tunnel"):
            merged[:, COLUMN[name]] = np.minimum(before[:, COLUMN[name]], now[:, COLUMN[name]])
        # An anchor that says nothing, such as a picture's, does not outweigh one that speaks against the link.
        old, new = before[:, COLUMN["anchor"]], now[:, COLUMN["anchor"]]
        merged[:, COLUMN["anchor"]] = np.where(old * new == 0, old + new, np.maximum(old, new))
        counted = (1 - now[:, COLUMN["directory"]]) * ("structure" in self._parts)  # it is on every page anyway
        for column in (COLUMN["relevant parents"], COLUMN["other parents"]):
            merged[:, column] = np.log(np.exp(before[:, column] * ~fresh) + now[:, column] * counted).clip(max=3)
        self._links.factors[rows] = merged


def _weight_of(members: Sequence[Sighting]) -> float:
    return sum([1 if is_name(seen.link.anchor) and not seen.link.excerpt else 3 for seen in members])


def _marks(seen: Sighting, candidate: Candidate, source: str) -> list[int]:
    host, shape = candidate.host, candidate.shape
    terms = [mark(term) for term in seen.anchor.terms if len(term) > 1 and not seen.turns_page][:ANCHOR_TERMS]
    return [
        mark("site " + host),
        mark("shape " + shape),
        mark("shape " + host + shape),
        mark(f"section {host} {shape.split('/')[1]}"),
        mark("folder " + seen.url.partition("?")[0].rstrip("/").rpartition("/")[0]),
        mark(f"markup {source} {seen.link.path}"),
        mark("form " + anchor_form(seen.link.anchor)),
        seen.list_mark,
        NO_MARK,
        seen.block_mark,
        *terms,
        *[NO_MARK] * (ANCHOR_TERMS - len(terms)),
    ]


def _is_unwanted(seen: Sighting, noise: str | None) -> bool:
    """A menu's word or two are too little to go by, and whole sections of a site lie behind them."""
    return seen.anchor.evidence < UNWANTED_EVIDENCE and noise not in _MENUS
