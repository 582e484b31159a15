"""What a page says of each of its links, written as the link model's factors and marks."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from webclassify.find.focus.aliases import Aliases
from webclassify.find.focus.candidates import Candidate, Candidates
from webclassify.find.focus.evidence import anchor_form, block_relevances, is_directory, is_pager, links_to_follow
from webclassify.find.focus.link_model import ANCHOR_TERMS, COLUMN, LIST_MARK, NO_MARK, mark
from webclassify.find.focus.relevance import Anchor, Judge
from webclassify.find.focus.traps import shape_of
from webclassify.labelling.space import Array
from webclassify.page import Link, Page
from webclassify.page.urls import host_of, url_key

PROMISING = 0.3  # a link or a hub that is at least this relevant leads out of a tunnel
UNWANTED_EVIDENCE = -1.5
REMEMBERED_HOSTS = 50_000
_MENUS = ("navigation", "footer")


class Sighting(NamedTuple):
    link: Link
    url: str
    key: int
    anchor: Anchor
    block: float


class Observer:
    def __init__(
        self, links: Candidates, aliases: Aliases, parts: frozenset[str], in_scope: Callable[[str], bool]
    ) -> None:
        self._links, self._aliases, self._parts, self._in_scope = links, aliases, parts, in_scope
        self._hosts_read: set[str] = set()

    def enter(self, host: str) -> None:
        """The host is no new site any more."""
        if len(self._hosts_read) > REMEMBERED_HOSTS:
            self._hosts_read.clear()
        self._hosts_read.add(host)

    def sight(self, judge: Judge, page: Page) -> list[Sighting]:
        """One sighting for each page that is linked to, those in the most relevant blocks first."""
        links = [link for link in links_to_follow(page) if self._in_scope(link.url)]
        anchors = judge.anchors([link.anchor for link in links])
        blocks = block_relevances(judge, page, links, anchors) if "blocks" in self._parts else [0.0] * len(links)
        sightings: dict[int, Sighting] = {}
        urls = [self._aliases.plain(link.url) if "aliases" in self._parts else link.url for link in links]
        keys = list(map(url_key, urls))
        every = map(Sighting, links, urls, keys, anchors, blocks)
        for seen in sorted(every, key=lambda seen: -seen.block):
            sightings.setdefault(seen.key, seen)
        return list(sightings.values())

    def note(self, page: Page, sightings: Sequence[Sighting], degree: float, misses: int) -> list[Candidate]:
        """Add what the page says of each link to what earlier pages said."""
        table, host = self._links, host_of(page.url)
        candidates, factors, fresh = [], [], []
        # A list of what the crawl has met already is likely to go on in the same way.
        listed = sum(page.blocks[link.block].main for link in page.links)
        unmet = sum(page.blocks[seen.link.block].main and seen.key not in table.by_key for seen in sightings)
        inherited = degree * min(1, 0.3 + 1.5 * unmet / max(listed, 1))
        for seen in sightings:
            link, block = seen.link, page.blocks[seen.link.block]
            turns_page = "paging" in self._parts and page.page_type == "hub" and is_pager(link)
            promising = max(seen.anchor.relevance, seen.block) >= PROMISING
            crossed = 0 if promising else max(0, misses - (turns_page or link.kind == "frame"))
            candidate = table.by_key.get(seen.key)
            fresh.append(candidate is None)
            if candidate is None:
                candidate = table.add(seen.key, host_of(seen.url), shape_of(seen.url))
                candidate.misses, candidate.unwanted = crossed, _is_unwanted(seen, block.noise)
                table.marks[candidate.row] = self._marks(page, seen, candidate, turns_page)
                if "aliases" in self._parts:
                    candidate.twin = self._aliases.linked(seen.url, seen.key, link.anchor)
            elif degree > table.factors[candidate.row, COLUMN["page"]]:
                table.marks[candidate.row, LIST_MARK] = _list_mark(page, link, turns_page)
            candidate.misses = min(candidate.misses, crossed)
            candidates.append(candidate)
            values = {
                "bias": 1.0,
                "anchor": seen.anchor.evidence,
                "widened anchor": 0.0,
                "anchor words": 0.0,
                "block": seen.block,
                "page": degree,
                "structure": 0.0,
                "relevant parents": 0.0,
                "other parents": 0.0,
                "own list": block.main and page.page_type == "hub",
                "navigation": block.noise in _MENUS and candidate.host == host and not turns_page,
                "new site": candidate.host not in self._hosts_read and candidate.shape == "/",
                "directory": is_directory(link),
                "next page": degree if link.kind == "frame" else inherited * turns_page,
                "tunnel": min(candidate.misses, 4),
            }
            factors.append(list(values.values()))
        if candidates:
            self._merge(
                np.array([candidate.row for candidate in candidates]),
                np.array(factors),
                np.array(fresh),
                degree,
                page.page_type == "hub",
            )
        return candidates

    def _merge(self, rows: Array, now: Array, fresh: Array, degree: float, on_hub: bool) -> None:
        before = np.where(fresh[:, None], now, self._links.factors[rows])
        merged = np.maximum(before, now)
        for name in ("navigation", "tunnel"):
            merged[:, COLUMN[name]] = np.minimum(before[:, COLUMN[name]], now[:, COLUMN[name]])
        # An anchor that says nothing, such as a picture's, does not outweigh one that speaks against the link.
        old, new = before[:, COLUMN["anchor"]], now[:, COLUMN["anchor"]]
        merged[:, COLUMN["anchor"]] = np.where(old * new == 0, old + new, np.maximum(old, new))
        if "structure" in self._parts:
            counted = 1 - np.maximum(now[:, COLUMN["navigation"]], now[:, COLUMN["directory"]])  # on every page anyway
            # A hub lists what it has, on the topic or not, so only articles speak against a link.
            for name, vote in (("relevant parents", degree), ("other parents", 0 if on_hub else 1 - degree)):
                merged[:, COLUMN[name]] = np.log(np.exp(before[:, COLUMN[name]]) + vote * counted).clip(max=3)
            merged[fresh, COLUMN["structure"]] = 0.2 * degree  # until the graph is ranked again
        self._links.factors[rows] = merged

    def _marks(self, page: Page, seen: Sighting, candidate: Candidate, turns_page: bool) -> list[int]:
        block, source = page.blocks[seen.link.block], host_of(page.url)
        place = f"{page.page_type} {block.noise} {block.heading if block.kind == 'links' else ''}"
        terms = [mark(term) for term in seen.anchor.terms if len(term) > 1][:ANCHOR_TERMS]
        return [
            mark("site " + candidate.host),
            mark("shape " + candidate.shape),
            mark("shape " + candidate.host + candidate.shape),
            mark(f"folder {candidate.host} {candidate.shape.split('/')[1]}"),
            _list_mark(page, seen.link, turns_page),
            mark(f"block {source} {place}"),
            mark("form " + anchor_form(seen.link.anchor)),
            *terms,
            *[NO_MARK] * (ANCHOR_TERMS - len(terms)),
        ]


def _is_unwanted(seen: Sighting, noise: str | None) -> bool:
    """A menu's word or two are too little to go by, and whole sections of a site lie behind them."""
    return seen.anchor.evidence < UNWANTED_EVIDENCE and noise not in _MENUS


def _list_mark(page: Page, link: Link, turns_page: bool) -> int:
    """A hub's own lists and its pager share one mark, so that the next page inherits their yield."""
    own = turns_page or (page.page_type == "hub" and page.blocks[link.block].main)
    return mark(f"list {page.url} {'' if own else link.block}")
