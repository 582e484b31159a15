"""Find pages on a topic."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, Self

import sqlalchemy as sa
from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.robotstxt import RobotParser

from webclassify.crawling.lead import Change, Lead
from webclassify.crawling.outcomes import Kind
from webclassify.crawling.visit import Visit, visit_of
from webclassify.errors import DatabaseUnavailableError
from webclassify.find import later_runs
from webclassify.find.arguments import TopicArguments
from webclassify.find.feeds import MAX_FEEDS, read_feed, sitemaps_named_in
from webclassify.find.focus.evidence import links_to_follow
from webclassify.find.focus.lesson import Lesson, main_terms, odds_of
from webclassify.find.focus.link_scorer import LinkScorer
from webclassify.find.focus.relevance import Judge, Relevance
from webclassify.find.focus.rereading import AGAIN_PRIORITY, overflow
from webclassify.find.focus.seed_topic import Seed, Seeds
from webclassify.find.focus.topic import Terms
from webclassify.find.focus.widening import Widening
from webclassify.find.mark_follower import MarkFollower
from webclassify.items import PageItem
from webclassify.page import Page
from webclassify.page.urls import host_of, site_of, url_key
from webclassify.spiders.base import FrontierSpider
from webclassify.store.documents import Body
from webclassify.store.subjects import open_subject
from webclassify.text.query import is_in

SAVED_AS = "guide"  # the link scorer's key in a crawl's stored state
RECALLED_LINKS, RECALLED_FETCHES = 5000, 100_000
CHECKPOINT_PAGES = range(20, 200)  # the gap grows with the crawl
RECALLED_ROWS_A_PAGE = 5
FEED_PRIORITY, UNSCORED_PRIORITY = 0.5, 0.2


class TopicSpider(FrontierSpider[TopicArguments]):
    name = "topic"
    arguments_class = TopicArguments
    has_topic = True
    _marks: MarkFollower

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        self._subject = open_subject(self.plan.db, self.arguments.subject) if self.arguments.subject else None
        self.arguments = self.arguments.steered_by(self._subject) if self._subject else self.arguments
        policy, self._rules = self.arguments.policy, self.arguments.rules
        is_best_first = self.arguments.strategy == "best-first"
        self._given_topic = self.arguments.given_topic(self.model)
        self._judge = Judge(self.model, self._given_topic, Widening() if "widening" in policy.parts else None)
        self._scorer = LinkScorer(self._judge, policy, self._may_follow) if is_best_first else None
        self.worth_waiting_below = 0.75 if is_best_first else None
        self._sites = {site_of(url) for url in self.arguments.seeds}
        self._seeds = Seeds()
        self._topic_is_told = False
        self._pages = self._saved_at = self._place = self._last_old_link = 0
        self._sitemaps: dict[str, list[str]] = {}  # of the seeds' hosts
        # What waits for a commit
        self._turned: dict[int, tuple[list[int], int, float]] = {}  # by a list page's key: how the next is read again
        self._unqueued: dict[int, list[Lead]] = {}  # by the key of the page that has them
        self._unsaved_seeds: list[Seed] = []
        self._unsaved_changes: list[Change] = []

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        spider = super().from_crawler(crawler, *args, **kwargs)
        crawler.signals.connect(spider._note_sitemaps, signals.robots_parsed)
        spider._marks = MarkFollower(spider.session, spider._take_up)
        spider._look_back()
        return spider

    def _look_back(self) -> None:
        with self.session.transaction() as connection:
            self._last_old_link = later_runs.last_link(connection)
            if self.run.is_alone and (
                count := later_runs.bring_back(connection, self.run, self.arguments, self._subject)
            ):
                self.logger.info("The options have changed: %d pages are fetched again.", count)
            if not self.run.resumed:
                later_runs.requeue_lists(connection, self.run, len(self.arguments.seeds))

    def _take_up(self, lesson: Lesson) -> None:
        self.logger.info("Marks on pages that the crawl goes by: %d", len(lesson.marks))
        if self._scorer:
            self._scorer.take_up(lesson)

    def _note_sitemaps(self, robotparser: RobotParser, request: Request) -> None:
        if (visit := visit_of(request)) and not visit.lead.depth:
            self._sitemaps[host_of(request.url)] = sitemaps_named_in(robotparser, request.url)

    def _read_page(self, body: Body) -> Page:
        return read_feed(body.data, body.url) or super()._read_page(body)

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

    def _may_follow(self, url: str) -> bool:
        return self.in_scope(url) and not self._rules.refusal(url)

    def look_ahead(self, items: Sequence[PageItem]) -> None:
        if self._scorer:
            self._judge.anchors([link.anchor for item in items for link in links_to_follow(item.page)])

    def judge(self, item: PageItem) -> None:
        page, lead = item.page, item.visit.lead
        if self._scorer and not self._pages:
            self._recall_queue(self._scorer)
        self._pages += 1
        is_reread = later_runs.is_reread(lead) or lead.key in self._seeds.keys
        self._follow_seeds(item)
        relevance = self._judge.page(item.counts, item.vector, item.verdict, page.title, page.text)
        news = self._news(item, is_reread)
        terms = main_terms(item.counts) if item.is_article else {}
        if self._scorer:
            taught = self._taught(item, terms, relevance)
            relevance, item.leads = self._scorer.read(lead, page, item.counts, relevance, news, taught)
            self._unqueued[lead.key] = item.leads
            item.leads += self._ruled_out(item, relevance.degree)
        else:
            item.leads = self._leads_by_depth(item, news)
        item.relevance, item.on_topic, *_ = self._taught(item, terms, relevance)
        if page.is_feed:
            item.discarded_as = later_runs.FEED
        elif not item.discarded_as:
            self._keep_or_discard(item, odds_of(relevance), terms)
        if is_reread:
            self._turn_page(item, news)
        item.leads += self._feeds(item, is_reread)

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        key = item.visit.lead.key
        self._marks.add(connection, item, document_id)
        if key in self._turned:
            later_runs.read_again(connection, self.run, *self._turned[key])
        self.session.after_commit(lambda: (self._unqueued.pop(key, None), self._turned.pop(key, None)))

    def save_learning(self, connection: sa.Connection) -> None:
        self._marks.save(connection)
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
        self._marks.forget(visit.lead.key)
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

    def _taught(self, item: PageItem, terms: Terms, relevance: Relevance) -> Relevance:
        return self._marks.lesson.relevance(url_key(item.page.url), terms, relevance) if item.is_article else relevance

    def _keep_or_discard(self, item: PageItem, odds: float, terms: Terms) -> None:
        """A page's own mark goes before everything else."""
        ruling, is_in_range = self._ruling(item), self.arguments.in_range(item.page.published_at)
        is_marked = url_key(item.page.url) in self._marks.lesson.marks
        if not (item.on_topic if is_marked or ruling is None else ruling):
            item.discarded_as = later_runs.OFF_TOPIC
        elif not (is_marked or is_in_range):
            item.discarded_as = later_runs.OUT_OF_RANGE
        if is_marked or is_in_range:
            self._marks.note(item, odds, terms, ruling)

    def _ruling(self, item: PageItem) -> bool | None:
        """Whether the page is wanted, or None if that is up to its relevance.

        A subject decides by the rule of the search and the brief, so that all three agree.
        """
        if self.arguments.keeps_all:
            return True
        if not (subject := self._subject):
            return None
        page, label = item.page, item.verdict and item.verdict.label
        text = "\n".join([page.title, page.text, *(medium.name for medium in page.media)])
        return (not subject.labels or label in subject.labels) and is_in(subject.query, text)

    def _news(self, item: PageItem, is_reread: bool) -> dict[str, int]:
        """The links that have appeared since an earlier run. 2 passes on to those of a new list, such as a day's."""
        page, lead = item.page, item.visit.lead
        context = lead.context or {}
        if not (rank := 2 if is_reread else 0 if item.is_article else max(0, context.get("new", 0) - 1)):
            return {}
        keys = {link.url: url_key(link.url) for link in links_to_follow(page)}
        with self.run.database.read() as connection:
            old = later_runs.old_among(connection, self.run, list(keys.values()), self._last_old_link)
        return {url: rank for url, key in keys.items() if key not in old}

    def _turn_page(self, item: PageItem, news: dict[str, int]) -> None:
        lead = item.visit.lead
        number = (lead.context or {}).get("again", 1)
        if (found := overflow(item.page, number, news, item.leads)) and found[0].url not in news:
            key = url_key(found[0].url)
            self._turned[lead.key] = [key], number + 1, found[1]
            if self._scorer:
                self._scorer.leave(key)

    def _feeds(self, item: PageItem, is_reread: bool) -> list[Lead]:
        """A seed's own feeds and its host's sitemaps. They tell most in later runs, which read them first."""
        page, lead = item.page, item.visit.lead
        if page.nofollow or (lead.depth and not page.is_feed) or lead.depth > 1:
            return []
        urls = [*page.feed_urls[:MAX_FEEDS], *self._sitemaps.pop(host_of(page.url), ())]
        priority = AGAIN_PRIORITY if is_reread else FEED_PRIORITY
        leads = [Lead(url, url_key(url), priority, lead.depth + 1, "", page.url) for url in filter(self.in_scope, urls)]
        if self._scorer:
            for feed in leads:
                self._scorer.leave(feed.key)
        return leads

    def _ruled_out(self, item: PageItem, relevance: float) -> list[Lead]:
        """The links that the scorer was not shown. If other rules let them in, their page must speak for them."""
        leads = self._leads_by_depth(item, {}) if self._rules else []
        priority = UNSCORED_PRIORITY * (1 + relevance)
        return [replace(lead, priority=priority) for lead in leads if self._rules.refusal(lead.url)]

    def _leads_by_depth(self, item: PageItem, news: dict[str, int]) -> list[Lead]:
        depth = item.visit.lead.depth + 1
        priority = float(depth if self.arguments.strategy == "dfs" else -depth)
        leads = [
            Lead(link.url, url_key(link.url), priority, depth, link.anchor, item.page.url)
            for link in links_to_follow(item.page)
            if self.in_scope(link.url)
        ]
        for lead in leads:
            if lead.url in news:
                lead.priority, lead.context = AGAIN_PRIORITY / 2, {"new": news[lead.url]}
        return leads
