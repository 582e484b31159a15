"""Best-first order: score a page's links, learn from each fetch, and score the queue again."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from webclassify.focus.aliases import Aliases
from webclassify.focus.candidates import Candidate, Candidates
from webclassify.focus.evidence import (
    anchor_form,
    block_relevances,
    hub_relevance,
    is_directory,
    is_pager,
    links_to_follow,
    worth_of_links,
)
from webclassify.focus.grades import Grader
from webclassify.focus.lead import Change, Lead
from webclassify.focus.link_model import (
    ANCHOR_TERMS,
    COLUMN,
    FACTORS,
    LIST_MARK,
    MARKS,
    NO_MARK,
    SLOTS,
    LinkModel,
    mark,
)
from webclassify.focus.parts import Policy
from webclassify.focus.relevance import Anchor, Judge, Relevance
from webclassify.focus.rhits import LinkGraph
from webclassify.focus.topic import Terms
from webclassify.focus.traps import Traps, shape_of
from webclassify.focus.vocabulary import WordUse
from webclassify.labelling.space import Array
from webclassify.page import Link, Page
from webclassify.page.urls import host_of, url_key

FORMAT = 1  # of a lead's context, and of the saved state
PROMISING = 0.3  # a link or a hub that is at least this relevant leads out of a tunnel
UNWANTED_EVIDENCE = -1.5
EMPTY_TEXT = 60
CHANGE_WORTH_WRITING = 0.15  # as a share of the priority
CHANGES_A_PAGE = 24
HEAD = 16  # the links that are kept in exact order
REMEMBERED_HOSTS = 50_000
_MENUS = ("navigation", "footer")


class _Sighting(NamedTuple):
    link: Link
    url: str
    key: int
    anchor: Anchor
    block: float


class Guide:
    """One worker's knowledge of a crawl. Its memory is bounded, and so is its work for each page."""

    def __init__(self, judge: Judge, policy: Policy, in_scope: Callable[[str], bool] = lambda _: True) -> None:
        self.judge = judge
        self.pages = 0
        self.dropped: Counter[str] = Counter()
        self._parts = policy.parts
        self._in_scope = in_scope
        self._model, self._graph, self._traps, self._aliases = LinkModel(), LinkGraph(), Traps(), Aliases()
        self._grader = Grader(policy, self._traps)
        self._links, self._word_use = Candidates(), WordUse()
        self._hosts_read: set[str] = set()
        self._widened: Terms = {}
        self._widened_by_mark = np.zeros(SLOTS, np.float32)
        self._rescored_at = self._ranked_at = 0

    def read(self, lead: Lead, page: Page, counts: Terms, relevance: Relevance) -> tuple[float, list[Lead]]:
        """Learn from a fetched page. Return its relevance, and those of its links that are worth queueing."""
        self.pages += 1
        key, host = url_key(page.url), host_of(page.url)
        example = self._take(lead)
        self._forget(key)
        if len(self._hosts_read) > REMEMBERED_HOSTS:
            self._hosts_read.clear()
        self._hosts_read.add(host)
        if "aliases" in self._parts and (content := page.text or page.fields.get("body")):
            self._aliases.read(page.url, key, page.title + content)

        sightings = self._sight(page)
        degree = relevance.degree
        if page.page_type == "hub" and "blocks" in self._parts:
            degree = hub_relevance(page, [seen.link for seen in sightings], [seen.block for seen in sightings])
        if "structure" in self._parts:
            strengths = [max(seen.anchor.relevance, seen.block) for seen in sightings]
            self._graph.add(host, degree, [seen.key for seen in sightings], strengths)
        for fetched in {key, lead.key}:
            self._links.mark_fetched(fetched)
        if "learning" in self._parts and page.page_type == "topic":
            self._word_use.add(counts, hit=relevance.on_topic)
        is_miss = lead.depth and not relevance.on_topic and (page.page_type == "topic" or degree < PROMISING)
        misses = (lead.context or {}).get("misses", 0) + 1 if is_miss else 0

        for crowded in self._links.crowded_out(len(sightings)):
            self._forget(crowded)
        pending = [seen for seen in sightings if seen.key not in self._links.fetched]
        fresh = [seen.key not in self._links.by_key for seen in pending]
        candidates = self._note(page, pending, degree, misses)
        rows = np.array([candidate.row for candidate in candidates], np.intp)
        scores = self._score(rows)

        barren = False
        if "traps" in self._parts:
            shape = shape_of(page.url)
            new_shapes = {candidate.shape for candidate, new in zip(candidates, fresh, strict=True) if new}
            barren = len(page.text) < EMPTY_TEXT and not page.media and new_shapes == {shape}
            self._traps.note(page.url, barren=barren)
        if example and "learning" in self._parts:
            worth = 1.0 if relevance.on_topic else worth_of_links(scores[np.array(fresh, bool)].tolist())
            self._model.learn(*example, 0.0 if barren else worth)
        return degree, self._leads(lead, page, pending, candidates, self._score(rows))

    def missed(self, lead: Lead) -> None:
        """Learn from a link that brought no page."""
        self._links.mark_fetched(lead.key)
        if (example := self._take(lead)) and "learning" in self._parts:
            self._model.learn(*example, 0.0)

    def changes(self) -> list[Change]:
        """When it is time, score the links in mind again. Those nearest the head of the queue are put right first."""
        table, waited = self._links, self.pages - self._rescored_at
        if "rescoring" not in self._parts or waited < min(1 + self.pages // 100, 20) + len(table.by_key) // 2000:
            return []
        self._rescored_at = self.pages
        rows = table.rows()
        if "structure" in self._parts and self.pages - self._ranked_at > 2 + self._graph.edges // 600:
            self._ranked_at = self.pages
            table.factors[rows, COLUMN["structure"]] = self._graph.authorities(table.keys[rows])
        rows = rows[table.queued_at[rows] > 0]
        scores = self._score(rows)
        old, new = table.queued_at[rows], scores * table.scales[rows]
        urgency = np.maximum(old, new)
        head = np.argsort(-urgency)[: 20 * CHANGES_A_PAGE * waited]
        for row, score in zip(rows[head[:HEAD]].tolist(), scores[head[:HEAD]].tolist(), strict=True):
            self._regrade(table.by_key[int(table.keys[row])], score)
        tolerance = np.where(np.arange(len(head)) < HEAD, 0.003, CHANGE_WORTH_WRITING)
        moved = np.abs(scores[head] * table.scales[rows[head]] - old[head]) > tolerance * urgency[head]
        due = head[moved][: CHANGES_A_PAGE * waited]
        keys = table.keys[rows[due]].tolist()
        candidates = [table.by_key[key] for key in keys]
        priorities = [self._regrade(*pair) for pair in zip(candidates, scores[due].tolist(), strict=True)]
        table.queued_at[rows[due]] = priorities
        return list(map(Change, keys, [link.host for link in candidates], priorities, self._contexts(candidates)))

    def recall(self, leads: Iterable[Lead]) -> None:
        """Take queued links into mind: those of an earlier run, of other workers, or forgotten for lack of room."""
        table = self._links
        for lead in leads:
            context = lead.context or {}
            if context.get("format") != FORMAT or lead.key in table.by_key or lead.priority > 2:
                continue
            for crowded in table.crowded_out(1):
                self._forget(crowded)
            candidate = table.add(lead.key, host_of(lead.url), shape_of(lead.url))
            candidate.misses, candidate.twin = context["misses"], context.get("twin")
            table.factors[candidate.row], table.marks[candidate.row] = context["factors"], context["marks"]
            table.queued_at[candidate.row] = lead.priority
            self._regrade(candidate, lead.priority)

    def recall_fetched(self, keys: Iterable[int]) -> None:
        self._links.fetched.update(keys)

    def state(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "pages": self.pages,
            "model": self._model.state(),
            "word_use": self._word_use.state(),
            "barren": self._traps.barren,
            "twins": self._aliases.twins,
            "widening": self.judge.widening.state() if self.judge.widening else None,
        }

    def restore(self, state: dict[str, Any]) -> None:
        if state.get("format") != FORMAT:
            return
        self.pages = self._rescored_at = self._ranked_at = state["pages"]
        self._model.restore(state["model"])
        self._word_use.restore(state["word_use"])
        if "traps" in self._parts:
            self._traps.barren = dict(state["barren"])
        self._aliases.twins = dict(state["twins"])
        if self.judge.widening and state["widening"]:
            self.judge.widening.restore(state["widening"])

    def _take(self, lead: Lead) -> tuple[Array, Array] | None:
        """Strike a link off, and return its factors and marks."""
        if candidate := self._forget(lead.key):
            return self._links.factors[candidate.row].copy(), self._links.marks[candidate.row].copy()
        if lead.context and lead.context.get("format") == FORMAT:
            return np.array(lead.context["factors"]), np.array(lead.context["marks"])
        return None

    def _forget(self, key: int) -> Candidate | None:
        if candidate := self._links.remove(key):
            self._grader.forget(candidate)
        return candidate

    def _sight(self, page: Page) -> list[_Sighting]:
        """One sighting for each page that is linked to, those in the most relevant blocks first."""
        links = [link for link in links_to_follow(page) if self._in_scope(link.url)]
        anchors = self.judge.anchors([link.anchor for link in links])
        blocks = block_relevances(self.judge, page, links, anchors) if "blocks" in self._parts else [0.0] * len(links)
        sightings: dict[int, _Sighting] = {}
        urls = [self._aliases.plain(link.url) if "aliases" in self._parts else link.url for link in links]
        keys = list(map(url_key, urls))
        every = map(_Sighting, links, urls, keys, anchors, blocks)
        for seen in sorted(every, key=lambda seen: -seen.block):
            sightings.setdefault(seen.key, seen)
        return list(sightings.values())

    def _note(self, page: Page, sightings: Sequence[_Sighting], degree: float, misses: int) -> list[Candidate]:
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
                candidate.misses, candidate.unwanted = crossed, seen.anchor.evidence < UNWANTED_EVIDENCE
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

    def _marks(self, page: Page, seen: _Sighting, candidate: Candidate, turns_page: bool) -> list[int]:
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

    def _score(self, rows: Array) -> Array:
        table, widening = self._links, self.judge.widening
        marks = table.marks[rows]
        table.factors[rows, COLUMN["anchor words"]] = self._word_use.leanings(marks[:, -ANCHOR_TERMS:])
        if widening and widening.terms:
            if widening.terms is not self._widened:
                self._widened = widening.terms
                self._widened_by_mark[:] = 0
                self._widened_by_mark[[mark(term) for term in widening.terms]] = list(widening.terms.values())
            weight = self._widened_by_mark[marks[:, -ANCHOR_TERMS:]].sum(axis=1)
            table.factors[rows, COLUMN["widened anchor"]] = weight / (weight + 0.1)
        return self._model.score(table.factors[rows], marks)

    def _regrade(self, candidate: Candidate, score: float) -> float:
        scale = self._links.scales[candidate.row] = self._grader.grade(candidate, score)
        return score * scale

    def _leads(
        self, parent: Lead, page: Page, sightings: Sequence[_Sighting], candidates: Sequence[Candidate], scores: Array
    ) -> list[Lead]:
        """The links that are new, or clearly better than they were."""
        queued_at, leads, chosen = self._links.queued_at, [], []
        for seen, candidate, score in zip(sightings, candidates, scores.tolist(), strict=True):
            was = candidate.grade
            priority = self._regrade(candidate, score)
            if priority * (1 - CHANGE_WORTH_WRITING) > queued_at[candidate.row]:
                queued_at[candidate.row] = priority
                leads.append(Lead(seen.url, seen.key, priority, parent.depth + 1, seen.link.anchor, page.url))
                chosen.append(candidate)
            elif not priority and was != candidate.grade:
                self.dropped[candidate.grade] += 1
        for lead, context in zip(leads, self._contexts(chosen), strict=True):
            lead.context = context
        return leads

    def _contexts(self, candidates: Sequence[Candidate]) -> list[dict[str, Any]]:
        rows = [candidate.row for candidate in candidates]
        factors, marks = self._links.factors[rows].astype(float), self._links.marks[rows]
        columns = (factors.round(2).tolist(), marks.tolist(), self._model.shares(factors, marks).round(2).tolist())
        return [
            {"format": FORMAT, "grade": link.grade, "misses": link.misses, "twin": link.twin}
            | {"factors": its_factors, "marks": its_marks, "shares": shares}
            for link, its_factors, its_marks, shares in zip(candidates, *columns, strict=True)
        ]


def _list_mark(page: Page, link: Link, turns_page: bool) -> int:
    """A hub's own lists and its pager share one mark, so that the next page inherits their yield."""
    own = turns_page or (page.page_type == "hub" and page.blocks[link.block].main)
    return mark(f"list {page.url} {'' if own else link.block}")


def explain(context: dict[str, Any] | None) -> dict[str, Any]:
    """A link's grade, and what each factor and each learnt trait added to its log-odds when it was last scored."""
    if not context or context.get("format") != FORMAT:
        return {"grade": None, "factors": []}
    measured = zip(FACTORS, context["factors"], context["shares"], strict=False)
    learnt: dict[str, float] = {}
    for (name, _), share in zip(MARKS, context["shares"][len(FACTORS) :], strict=True):
        learnt[f"learnt: {name}"] = round(learnt.get(f"learnt: {name}", 0) + share, 2)
    factors = [{"factor": name, "value": value, "log_odds": share} for name, value, share in measured]
    factors += [{"factor": name, "value": None, "log_odds": share} for name, share in learnt.items()]
    return {"grade": context["grade"], "factors": factors}
