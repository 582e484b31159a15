"""Find pages on a topic."""

from dataclasses import asdict, replace
from typing import Any

import sqlalchemy as sa

from webclassify.actions.topic_arguments import TopicArguments
from webclassify.focus.lead import Lead
from webclassify.focus.relevance import Judge
from webclassify.focus.seed_topic import widen
from webclassify.focus.strategies import STRATEGIES
from webclassify.focus.topic import Topic
from webclassify.items import PageItem
from webclassify.page.urls import site_of, url_key
from webclassify.spiders.base import FrontierSpider


class TopicSpider(FrontierSpider[TopicArguments]):
    name = "topic"
    arguments_class = TopicArguments

    def __init__(self, **given: Any) -> None:
        super().__init__(**given)
        arguments = self.arguments
        self._topic = Topic.given(self.model, arguments.topic, arguments.keywords, arguments.describe)
        self._sites = {site_of(url) for url in arguments.seeds}
        self._seeds_read: list[int] = []
        self._topic_is_told = False
        if arguments.strategy == "best-first":
            self.worth_waiting_below = 0.75

    def restore(self, state: dict[str, Any]) -> None:
        self._sites.update(state.get("sites", ()))
        self._seeds_read = state.get("seeds_read", [])
        if not self.arguments.names_a_topic and "topic" in state:
            self._topic = Topic(tuple(state["topic"]["labels"]), state["topic"]["terms"], from_seeds=True)
        self._judge = Judge(self.model, self._topic)

    def in_scope(self, url: str) -> bool:
        return self.arguments.scope == "web" or site_of(url) in self._sites

    def judge(self, item: PageItem) -> None:
        if item.visit.lead.depth == 0:
            self._learn_from_seed(item)
        if item.visit.lead.depth or len(self._seeds_read) >= len(self.arguments.seeds):
            self._tell_topic()
        item.relevance, item.on_topic = self._judge.page(item.counts, item.vector, item.verdict)
        item.discarded_as = item.discarded_as or self._reason_to_discard(item)
        item.leads = [lead for lead in self._leads(item, item.relevance) if self.in_scope(lead.url) or not lead.depth]

    def save_more(self, connection: sa.Connection, item: PageItem, document_id: int | None) -> None:
        if item.visit.lead.depth == 0:
            topic = asdict(self._topic)
            self.run.save_state(connection, topic=topic, seeds_read=self._seeds_read, sites=sorted(self._sites))

    def closed(self, reason: str) -> None:
        if self._seeds_read:
            self._tell_topic()

    def _learn_from_seed(self, item: PageItem) -> None:
        self._sites.add(site_of(item.page.url))  # the seed may have moved to another domain
        if item.visit.lead.key in self._seeds_read or (item.page.refresh_url and not item.page.links):
            return
        if not self.arguments.names_a_topic:
            self._topic = widen(self._topic, len(self._seeds_read), self.model, item.page, item.counts)
            self._judge = Judge(self.model, self._topic)
        self._seeds_read.append(item.visit.lead.key)

    def _tell_topic(self) -> None:
        if not self._topic_is_told:
            self._topic_is_told = True
            self.logger.info("Topic%s: %s", ", taken from the seeds" * self._topic.from_seeds, self._topic)

    def _reason_to_discard(self, item: PageItem) -> str | None:
        if item.page.first_part_url:
            return "later part"
        if not (item.on_topic or self.arguments.keeps_all):
            return "off topic"
        return None if self.arguments.in_range(item.page.published_at) else "out of date range"

    def _leads(self, item: PageItem, relevance: float) -> list[Lead]:
        page, lead = item.page, item.visit.lead
        # These say where the page really is, so they take its place in the crawl.
        moved = [replace(lead, url=url, key=url_key(url)) for url in (page.refresh_url, page.first_part_url) if url]
        if page.nofollow:
            return moved
        links = [link for link in page.links if link.kind in ("page", "frame") and not link.nofollow]
        priorities = STRATEGIES[self.arguments.strategy](self._judge, links, relevance, lead.depth + 1)
        return moved + [
            Lead(link.url, url_key(link.url), priority, lead.depth + 1, link.anchor, page.url)
            for link, priority in zip(links, priorities, strict=True)
        ]
