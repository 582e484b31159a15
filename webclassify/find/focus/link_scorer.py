"""Best-first order: score a page's links, learn from each fetch, and score the queue again."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from webclassify.crawling.lead import Change, Lead
from webclassify.find.focus.aliases import Aliases
from webclassify.find.focus.candidates import Candidate, Candidates
from webclassify.find.focus.evidence import hub_relevance, worth_of_links
from webclassify.find.focus.grades import Grader
from webclassify.find.focus.link_model import ANCHOR_TERMS, COLUMN, FACTORS, MARKS, SLOTS, LinkModel, mark
from webclassify.find.focus.policy import Policy
from webclassify.find.focus.relevance import Judge, Relevance
from webclassify.find.focus.rhits import LinkGraph
from webclassify.find.focus.sightings import PROMISING, Observer, Sighting
from webclassify.find.focus.topic import Terms
from webclassify.find.focus.traps import Traps, shape_of
from webclassify.find.focus.vocabulary import WordUse
from webclassify.labelling.space import Array
from webclassify.page import Page
from webclassify.page.urls import host_of, url_key

FORMAT = 1  # of a lead's context, and of the saved state
EMPTY_TEXT = 60
CHANGE_WORTH_WRITING = 0.15  # as a share of the priority
LEAST_CHANGE = 0.002  # beyond the head; most of a long queue is worth less, and is never reached
CHANGES_A_PAGE = 24
TOP_PRIORITY = 100  # no score comes to more
HEAD = 16  # the links that are kept in exact order


class LinkScorer:
    """One worker's knowledge of a crawl. Its memory is bounded, and so is its work for each page."""

    def __init__(self, judge: Judge, policy: Policy, in_scope: Callable[[str], bool] = lambda _: True) -> None:
        self.judge = judge
        self.pages = 0
        self.dropped: Counter[str] = Counter()
        self._parts = policy.parts
        self._model, self._graph, self._traps, self._aliases = LinkModel(), LinkGraph(), Traps(), Aliases()
        self._grader = Grader(policy, self._traps)
        self._links, self._word_use = Candidates(), WordUse()
        self._observer = Observer(self._links, self._aliases, policy.parts, in_scope)
        self._widened: Terms = {}
        self._widened_by_mark = np.zeros(SLOTS, np.float32)
        self._rescored_at = self._ranked_at = 0

    def read(
        self, lead: Lead, page: Page, counts: Terms, relevance: Relevance, news: Mapping[str, int] | None = None
    ) -> tuple[float, list[Lead]]:
        """Learn from a fetched page. Return its relevance, and those of its links that are worth queueing.

        ``news`` has, by URL, the links that have appeared since an earlier run.
        """
        self.pages += 1
        key, host = url_key(page.url), host_of(page.url)
        example = self._take(lead)
        self._forget(key)
        self._observer.enter(host)
        if "aliases" in self._parts and (content := page.text or page.fields.get("body")):
            self._aliases.read(page.url, key, page.title + content)

        sightings = self._observer.sight(self.judge, page)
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
        candidates = self._observer.note(page, pending, degree, misses)
        for seen, candidate, new in zip(pending, candidates, fresh, strict=True) if news else ():
            if new and news and seen.url == seen.link.url:
                candidate.news = news.get(seen.url, 0)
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
        tolerance = np.maximum(CHANGE_WORTH_WRITING * urgency[head], LEAST_CHANGE)
        tolerance[:HEAD] = 0.003 * urgency[head[:HEAD]]
        moved = np.abs(scores[head] * table.scales[rows[head]] - old[head]) > tolerance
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
            if lead.priority > TOP_PRIORITY or "again" in context:  # it was given its place, and keeps it
                self.leave(lead.key)
                continue
            if context.get("format") != FORMAT or lead.key in table.by_key:
                continue
            for crowded in table.crowded_out(1):
                self._forget(crowded)
            candidate = table.add(lead.key, host_of(lead.url), shape_of(lead.url))
            candidate.misses, candidate.twin = context["misses"], context.get("twin")
            candidate.news = context.get("new", 0)
            table.factors[candidate.row], table.marks[candidate.row] = context["factors"], context["marks"]
            table.queued_at[candidate.row] = lead.priority
            self._regrade(candidate, lead.priority)

    def leave(self, key: int) -> None:
        """Have no more say in when this link is fetched."""
        self._forget(key)
        self._links.mark_fetched(key)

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
        if "again" in (lead.context or {}):  # few of its links are new, which says nothing of a first reading
            return None
        if candidate := self._forget(lead.key):
            return self._links.factors[candidate.row].copy(), self._links.marks[candidate.row].copy()
        if lead.context and lead.context.get("format") == FORMAT:
            return np.array(lead.context["factors"]), np.array(lead.context["marks"])
        return None

    def _forget(self, key: int) -> Candidate | None:
        if candidate := self._links.remove(key):
            self._grader.forget(candidate)
        return candidate

    def _score(self, rows: Array) -> Array:
        if not len(rows):
            return np.zeros(0)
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
        self, parent: Lead, page: Page, sightings: Sequence[Sighting], candidates: Sequence[Candidate], scores: Array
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
        if not (rows := [candidate.row for candidate in candidates]):
            return []
        factors, marks = self._links.factors[rows].astype(float), self._links.marks[rows]
        columns = (factors.round(2).tolist(), marks.tolist(), self._model.shares(factors, marks).round(2).tolist())
        return [
            {"format": FORMAT, "grade": link.grade, "misses": link.misses, "twin": link.twin}
            | {"factors": its_factors, "marks": its_marks, "shares": shares}
            | ({"new": link.news} if link.news else {})
            for link, its_factors, its_marks, shares in zip(candidates, *columns, strict=True)
        ]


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
