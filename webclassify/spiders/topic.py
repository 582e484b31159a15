"""Find pages on a topic."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sqlalchemy as sa

from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.outcomes import Kind
from webclassify.crawling.visit import Visit
from webclassify.errors import DatabaseUnavailableError
from webclassify.find.arguments import TopicArguments
from webclassify.find.focus.evidence import links_to_follow
from webclassify.find.focus.link_scorer import LinkScorer
from webclassify.find.focus.relevance import Judge
from webclassify.find.focus.seed_topic import Seed, Seeds
from webclassify.find.focus.widening import Widening
from webclassify.items import PageItem
from webclassify.page.urls import site_of, url_key
from webclassify.spiders.base import FrontierSpider

SAVED_AS = "guide"  # the link scorer's key in a crawl's stored state
RECALLED_LINKS, RECALLED_FETCHES = 5000, 100_000
CHECKPOINT_PAGES = range(20, 200)  # the gap grows with the crawl
RECALLED_ROWS_A_PAGE = 5


class TopicSpider(FrontierSpider[TopicArguments]):
    name = "topic"
    arguments_class = TopicArguments
    has_topic = True

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        policy = self.arguments.policy
        is_best_first = self.arguments.strategy == "best-first"
        self._given_topic = self.arguments.given_topic(self.model)
        self._judge = Judge(self.model, self._given_topic, Widening() if "widening" in policy.parts else None)
        self._scorer = LinkScorer(self._judge, policy, self.in_scope) if is_best_first else None
        self.worth_waiting_below = 0.75 if is_best_first else None
        self._sites = {site_of(url) for url in self.arguments.seeds}
        self._seeds = Seeds()
        self._topic_is_told = False
        self._pages = self._saved_at = self._place = 0
        # What waits for a commit
        self._unqueued: dict[int, list[Lead]] = {}  # by the key of the page that has them
        self._unsaved_seeds: list[Seed] = []
        self._unsaved_changes: list[Change] = []

    def restore(self, state: dict[str, Any]) -> None:
        self._adopt(Seeds.restored(state))
        if self._scorer:
            self._scorer.restore(state.get(self._own_state) or state.get(SAVED_AS, {}))

    @property
    def _own_state(self) -> str:
        """Each worker learns from other pages, and must not write over what another has learnt."""
        return f"{SAVED_AS} {self.run.seat}" if self.run.seat else SAVED_AS

    def in_scope(self, url: str) -> bool:
        return self.arguments.scope == "web" or site_of(url) in self._sites

    def look_ahead(self, items: Sequence[PageItem]) -> None:
        if self._scorer:
            self._judge.anchors([link.anchor for item in items for link in links_to_follow(item.page)])

    def judge(self, item: PageItem) -> None:
        page, lead = item.page, item.visit.lead
        if self._scorer and not self._pages:
            self._recall_queue(self._scorer)
        self._pages += 1
        self._follow_seeds(item)
        relevance = self._judge.page(item.counts, item.vector, item.verdict, page.title)
        item.relevance, item.on_topic = relevance
        item.discarded_as = item.discarded_as or self._reason_to_discard(item)
        if self._scorer:
            item.relevance, item.leads = self._scorer.read(lead, page, item.counts, relevance)
            self._unqueued[lead.key] = item.leads
        else:
            item.leads = self._leads_by_depth(item)

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        self.session.after_commit(lambda: self._unqueued.pop(item.visit.lead.key, None))

    def save_learning(self, connection: sa.Connection) -> None:
        is_due = self._pages - self._saved_at >= min(CHECKPOINT_PAGES.start + self._pages // 5, CHECKPOINT_PAGES.stop)
        if self._unsaved_seeds or (is_due and self._awaits_seeds):
            self._share_seeds(connection)
        if self._scorer:
            self._rescore(connection, self._scorer)
        if is_due:
            self._checkpoint(connection)

    def fail(self, visit: Visit, error: BaseException) -> None:
        super().fail(visit, error)
        self._unqueued.pop(visit.lead.key, None)
        if self._scorer and visit.outcome and visit.outcome.kind is not Kind.RELEASED:
            self._scorer.missed(visit.lead)

    def closed(self, reason: str) -> None:
        if self._seeds.keys:
            self._tell_topic()
        if self._pages > self._saved_at:
            with suppress(DatabaseUnavailableError), self.session.transaction() as connection:
                self._checkpoint(connection)
        for grade, count in self._scorer.dropped.items() if self._scorer else ():
            self.session.count(f"dropped/{grade}", count)
            self.logger.info("Links dropped as %s: %d", grade, count)

    def _rescore(self, connection: sa.Connection, scorer: LinkScorer) -> None:
        changes = self._unsaved_changes = self._unsaved_changes + scorer.changes()
        by_key = {change.key: change for change in changes}
        self.session.rescore(connection, list(by_key.values()))
        self.session.after_commit(changes.clear)
        for leads in self._unqueued.values() if changes else ():
            for lead in leads:
                if change := by_key.get(lead.key):
                    lead.priority, lead.context = change.priority, change.context
            leads[:] = [lead for lead in leads if lead.priority]

    def _recall_queue(self, scorer: LinkScorer) -> None:
        scorer.recall_fetched(self.session.settled_keys(RECALLED_FETCHES))
        scorer.recall(self.session.queued(RECALLED_LINKS))

    def _checkpoint(self, connection: sa.Connection) -> None:
        if self._scorer:
            self.run.save_state(connection, **{self._own_state: self._scorer.state()})
        self.session.after_commit(self._recall_further)

    def _recall_further(self) -> None:
        """A slow walk round the table brings back the links that the scorer has forgotten, or never saw."""
        span, self._saved_at = RECALLED_ROWS_A_PAGE * (self._pages - self._saved_at), self._pages
        if self._scorer:
            leads, self._place = self.session.queued_after(self._place, span)
            self._scorer.recall(leads)

    @property
    def _awaits_seeds(self) -> bool:
        return len(self._seeds.keys) < len(self.arguments.seeds)

    def _follow_seeds(self, item: PageItem) -> None:
        page, lead = item.page, item.visit.lead
        if not lead.depth:
            self._unsaved_seeds.append(Seed.read(lead.key, page, self.model))
            self._adopt(self._seeds.plus(self._unsaved_seeds[-1]))
        elif self._awaits_seeds and not self._saved_at:  # other workers may have read them
            with self.run.database.read() as connection:
                self._adopt(Seeds.restored(self.run.load_state(connection)))
        if lead.depth or not self._awaits_seeds:
            self._tell_topic()

    def _share_seeds(self, connection: sa.Connection) -> None:
        seeds = Seeds.restored(self.run.load_state(connection))
        for seed in self._unsaved_seeds:
            seeds = seeds.plus(seed)
        self.run.save_state(connection, **seeds.state())
        self.session.after_commit(self._unsaved_seeds.clear)
        self.session.after_commit(lambda: self._adopt(seeds))

    def _adopt(self, seeds: Seeds) -> None:
        if seeds.keys <= self._seeds.keys:
            return
        self._seeds = seeds
        self._sites |= seeds.sites
        if not self.arguments.names_a_topic:
            self._judge.aim_at(replace(seeds.topic, excluded=self._given_topic.excluded))

    def _tell_topic(self) -> None:
        if not self._topic_is_told:
            self._topic_is_told = True
            origin = "" if self.arguments.names_a_topic else ", taken from the seeds"
            keeping = ". Every article is kept; -a keep=topic keeps only these" * self.arguments.keeps_all
            self.logger.info("Topic%s: %s%s", origin, self._judge.topic, keeping)

    def _reason_to_discard(self, item: PageItem) -> str | None:
        if not (item.on_topic or self.arguments.keeps_all):
            return "off topic"
        return None if self.arguments.in_range(item.page.published_at) else "out of date range"

    def _leads_by_depth(self, item: PageItem) -> list[Lead]:
        depth = item.visit.lead.depth + 1
        priority = float(depth if self.arguments.strategy == "dfs" else -depth)
        return [
            Lead(link.url, url_key(link.url), priority, depth, link.anchor, item.page.url)
            for link in links_to_follow(item.page)
            if self.in_scope(link.url)
        ]
