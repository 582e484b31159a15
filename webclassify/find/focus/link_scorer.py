"""Best-first order: score a page's links, learn from each fetch, and score the queue again."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from webclassify.crawling.lead import Change, Lead
from webclassify.find.focus.aliases import Aliases
from webclassify.find.focus.candidates import Candidate, Candidates
from webclassify.find.focus.evidence import lists_lists, worth_of_links
from webclassify.find.focus.grades import Grader
from webclassify.find.focus.lesson import Lesson
from webclassify.find.focus.link_model import (
    ANCHOR_TERMS,
    AS_ARTICLE,
    AS_HUB,
    COLUMN,
    FACTORS,
    IS_HUB,
    LIST_MARK,
    LIST_MARKS,
    MARKS,
    SLOTS,
    LinkModel,
    mark,
    marks_of,
)
from webclassify.find.focus.lists import Lists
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

FORMAT = 2  # of a lead's context, and of the saved state
EMPTY_TEXT = 60
CLEAR_GAIN = 1.5  # a hub is credited with a link whose score it has raised by this factor
LATER_PAGES = 3  # a list with a pager is taken to have so many pages like the first
CHANGE_WORTH_WRITING = 0.15  # as a share of the priority
LEAST_CHANGE = 0.002  # beyond the head; most of a long queue is worth less, and is never reached
CHANGES_A_PAGE = 24
LONGEST_WAIT = 48  # pages between two re-scorings: as many as are under way, and so chosen on old scores anyway
TOP_PRIORITY = 100  # no score comes to more
HEAD = 16  # the links that are kept in exact order


class _Example(NamedTuple):
    factors: Array
    marks: Array
    fit: float
    series: int


class LinkScorer:
    """One worker's knowledge of a crawl. Its memory is bounded, and so is its work for each page."""

    def __init__(self, judge: Judge, policy: Policy, in_scope: Callable[[str], bool] = lambda _: True) -> None:
        self.judge = judge
        self.pages = 0
        self.dropped: Counter[str] = Counter()
        self._parts = policy.parts
        self._model, self._graph, self._traps, self._aliases = LinkModel(), LinkGraph(), Traps(), Aliases()
        self._grader = Grader(policy, self._traps)
        self._links, self._lists, self._word_use = Candidates(), Lists(judge), WordUse()
        self._observer = Observer(judge, self._links, self._lists, self._aliases, policy.parts, in_scope)
        self._widened: Terms = {}
        self._widened_by_mark = np.zeros(SLOTS, np.float32)
        self._taught_by_mark = np.zeros(SLOTS, np.float32)
        self._rescored_at = self._ranked_at = 0

    def read(
        self,
        lead: Lead,
        page: Page,
        counts: Terms,
        judged: Relevance,
        news: Mapping[str, int] | None = None,
        taught: Relevance | None = None,
    ) -> tuple[Relevance, list[Lead]]:
        """Learn from a fetched page. Return its relevance, and those of its links that are worth queueing.

        ``news`` has, by URL, the links that have appeared since an earlier run. ``taught`` is what a person's marks
        make of ``judged``: it is learnt from where the two disagree, and has no part in what is returned.
        """
        self.pages += 1
        relevance = taught if taught and taught.on_topic != judged.on_topic else judged
        key, host, context = url_key(page.url), host_of(page.url), lead.context or {}
        example, is_hub = self._take(lead), page.page_type == "hub"
        self._forget(key)
        for fetched in {key, lead.key}:
            self._links.mark_fetched(fetched)
        if "aliases" in self._parts and (content := page.text or page.fields.get("body")):
            self._aliases.read(page.url, key, page.title + content)
        if not is_hub:
            self._note_article(lead.key, example, counts, relevance)

        sightings, series = self._observer.sight(page), (example and example.series) or mark(page.url)
        self._observer.group(page, sightings, series, self.judge.as_a_name(page, lead.anchor, relevance))
        degree = self._observer.relevance_of_hub(sightings) if is_hub else relevance.degree
        if "structure" in self._parts:
            strengths = [max(seen.fit, seen.nearby) for seen in sightings]
            self._graph.add(host, degree, [seen.key for seen in sightings], strengths)
        is_miss = lead.depth and not relevance.on_topic and (not is_hub or degree < PROMISING)
        misses = context.get("misses", 0) + 1 if is_miss else 0

        for crowded in self._links.crowded_out(len(sightings)):
            self._forget(crowded)
        pending = [seen for seen in sightings if seen.key not in self._links.fetched]
        in_directory = is_hub and lists_lists(lead.anchor)
        fresh = [seen.key not in self._links.by_key for seen in pending]
        candidates = self._observer.note(page, pending, degree, misses, series, in_directory)
        for seen, candidate, new in zip(pending, candidates, fresh, strict=True) if news else ():
            if new and news and seen.url == seen.link.url:
                candidate.news = news.get(seen.url, 0)
        rows = np.array([candidate.row for candidate in candidates], np.intp)

        barren = False
        if "traps" in self._parts:
            shape = shape_of(page.url)
            new_shapes = {candidate.shape for candidate, new in zip(candidates, fresh, strict=True) if new}
            barren = len(page.text) < EMPTY_TEXT and not page.media and new_shapes == {shape}
            self._traps.note(page.url, barren=barren)
        worth = self._worth_of_hub(sightings, pending, rows) if is_hub and not barren else 0.0
        if example and "learning" in self._parts:
            self._model.learn(IS_HUB, example.factors, example.marks, is_hub)
            answer = worth if is_hub else relevance.outcome
            self._model.learn(AS_HUB if is_hub else AS_ARTICLE, example.factors, example.marks, answer)
        if is_hub:
            judged = Relevance(degree, False)
        elif example:
            judged = judged.filed_under(self._lists.named_yield(example.marks[LIST_MARKS]))
        return judged, self._leads(lead, page, pending, candidates, self._score(rows))

    def _note_article(self, key: int, example: _Example | None, counts: Terms, relevance: Relevance) -> None:
        self._links.outcomes[key] = relevance.outcome
        if "learning" in self._parts:
            self._word_use.add(counts, hit=relevance.on_topic)
            if example:
                self._lists.note(example.marks[LIST_MARKS].tolist(), example.fit, relevance.outcome)

    def _worth_of_hub(self, sightings: Sequence[Sighting], pending: Sequence[Sighting], rows: Array) -> float:
        """By the links that it has brought, or has shown to be much better than they seemed."""
        table, scores = self._links, self._score(rows, hopeful=False)
        turns = np.array([seen.turns_page for seen in pending], bool)
        gained = (scores > CLEAR_GAIN * table.queued_at[rows]) & ~turns
        if not turns.any():
            return worth_of_links(scores[gained].tolist())
        # A list of what the crawl has met already is likely to go on in the same way.
        paged = {seen.list_mark for seen in sightings if seen.turns_page}
        members = sum([seen.list_mark in paged and not seen.turns_page for seen in sightings])
        unmet = sum([seen.list_mark in paged for seen, new in zip(pending, gained, strict=True) if new])
        table.novelty[rows[turns]] = min(1.0, 0.3 + 1.5 * unmet / max(members, 1))
        return worth_of_links(scores[gained].tolist() * LATER_PAGES)

    def take_up(self, lesson: Lesson) -> None:
        """Score anchors by its terms, in place of any earlier one. The next ``changes`` put the queue right."""
        self._taught_by_mark[:] = 0
        self._taught_by_mark[marks_of(lesson.weights)] = list(lesson.weights.values())
        self._rescored_at = min(self._rescored_at, self.pages - self._wait)

    @property
    def _wait(self) -> int:
        """The pages between two re-scorings."""
        return min(1 + (self.pages // 100) ** 2, LONGEST_WAIT) + len(self._links.by_key) // 2000

    def missed(self, lead: Lead) -> None:
        """Learn from a link that brought no page."""
        self._links.mark_fetched(lead.key)
        if (example := self._take(lead)) and "learning" in self._parts:
            self._lists.note(example.marks[LIST_MARKS].tolist(), example.fit, 0.0)
            for question in (AS_ARTICLE, AS_HUB):
                self._model.learn(question, example.factors, example.marks, 0.0)

    def changes(self) -> list[Change]:
        """When it is time, score the links in mind again. Those nearest the head of the queue are put right first."""
        table, waited = self._links, self.pages - self._rescored_at
        if "rescoring" not in self._parts or waited < self._wait:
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
            candidate.news, candidate.fit, candidate.series = context.get("new", 0), context["fit"], context["series"]
            table.factors[candidate.row], table.marks[candidate.row] = context["factors"], context["marks"]
            table.queued_at[candidate.row], table.novelty[candidate.row] = lead.priority, context.get("novelty", 1)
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
            "lists": self._lists.state(),
            "word_use": self._word_use.state(),
            "barren": self._traps.barren,
            "twins": self._aliases.twins,
            "widening": self.judge.widening.state() if self.judge.widening else None,
        }

    def restore(self, state: dict[str, Any]) -> None:
        if not state:
            return
        self.pages = self._rescored_at = self._ranked_at = state["pages"]
        if state["format"] == FORMAT:  # an earlier release had other factors and marks
            self._model.restore(state["model"])
            self._lists.restore(state["lists"])
        self._word_use.restore(state["word_use"])
        if "traps" in self._parts:
            self._traps.barren = dict(state["barren"])
        self._aliases.twins = dict(state["twins"])
        if self.judge.widening and state["widening"]:
            self.judge.widening.restore(state["widening"])

    def _take(self, lead: Lead) -> _Example | None:
        """Strike a link off, and return what was known of it."""
        table, context = self._links, lead.context or {}
        if "again" in context:  # few of its links are new, which says nothing of a first reading
            return None
        if link := self._forget(lead.key):
            return _Example(table.factors[link.row].copy(), table.marks[link.row].copy(), link.fit, link.series)
        if context.get("format") == FORMAT:
            return _Example(np.array(context["factors"]), np.array(context["marks"]), context["fit"], context["series"])
        return None

    def _forget(self, key: int) -> Candidate | None:
        if candidate := self._links.remove(key):
            self._grader.forget(candidate)
        return candidate

    def _score(self, rows: Array, *, hopeful: bool = True) -> Array:
        if not len(rows):
            return np.zeros(0)
        table, widening = self._links, self.judge.widening
        marks = table.marks[rows]
        table.factors[rows, COLUMN["anchor words"]] = self._word_use.leanings(marks[:, -ANCHOR_TERMS:])
        if widening and widening.terms is not self._widened:
            self._widened = widening.terms
            self._widened_by_mark[:] = 0
            self._widened_by_mark[marks_of(widening.terms)] = list(widening.terms.values())
        weight = self._widened_by_mark[marks[:, -ANCHOR_TERMS:]].sum(axis=1)
        taught = self._taught_by_mark[marks[:, -ANCHOR_TERMS:]].sum(axis=1)
        table.factors[rows, COLUMN["widened anchor"]] = weight / (weight + 0.1) + taught
        is_pager = table.factors[rows, COLUMN["pager"]] > 0
        table.factors[rows, COLUMN["list"]] = self._lists.evidence(marks[:, LIST_MARKS]) * ~is_pager
        if len(pagers := rows[is_pager]):
            evidence = self._lists.evidence_for_more(marks[is_pager, LIST_MARK], table.novelty[pagers])
            table.factors[pagers, COLUMN["next page"]] = evidence
        return self._model.score(table.factors[rows], marks, hopeful=hopeful)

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
            | {"fit": round(link.fit, 2), "series": link.series}
            | {"factors": its_factors, "marks": its_marks, "shares": shares}
            | ({"new": link.news} if link.news else {})
            | ({"novelty": round(float(self._links.novelty[link.row]), 2)} if link.series else {})
            for link, its_factors, its_marks, shares in zip(candidates, *columns, strict=True)
        ]


def explain(context: dict[str, Any] | None) -> dict[str, Any]:
    """A link's grade, and what each factor and each learnt trait added to its log-odds when it was last scored."""
    if not context or context.get("format") != FORMAT:
        return {"grade": (context or {}).get("grade"), "factors": []}
    measured = zip(FACTORS, context["factors"], context["shares"], strict=False)
    learnt: dict[str, float] = {}
    for trait, share in zip(MARKS, context["shares"][len(FACTORS) :], strict=True):
        name = trait.rstrip("0123456789 ")
        learnt[f"learnt: {name}"] = round(learnt.get(f"learnt: {name}", 0) + share, 2)
    factors = [{"factor": name, "value": value, "log_odds": share} for name, value, share in measured]
    factors += [{"factor": name, "value": None, "log_odds": share} for name, share in learnt.items()]
    return {"grade": context["grade"], "factors": factors}
