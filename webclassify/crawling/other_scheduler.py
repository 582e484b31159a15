"""Run on a scheduler that is not ours, such as scrapy-redis's, which does not read the frontier."""

from collections.abc import Sequence
from typing import Self

from scrapy import signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.utils.misc import load_object

from webclassify.crawling.components import require
from webclassify.crawling.lead import Lead
from webclassify.crawling.scheduler import FrontierScheduler
from webclassify.crawling.session import Session
from webclassify.crawling.visit import Visit, new_token


class OtherScheduler:
    """Give it a request for each link that is queued. The link is leased when that request leaves, so one that the
    scheduler holds twice is still fetched once.
    """

    def __init__(self, crawler: Crawler, session: Session) -> None:
        self._crawler, self._session = crawler, session

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if FrontierScheduler in load_object(crawler.settings["SCHEDULER"]).__mro__:  # issubclass takes any scheduler
            raise NotConfigured
        adapter = cls(crawler, session := require(crawler, Session))
        session.on_queued = adapter._hand_over
        session.on_budget_spent = lambda: session.close("finished")  # or its whole queue would be handed out in vain
        crawler.signals.connect(adapter._start, signals.spider_opened)
        return adapter

    def _start(self) -> None:
        self._hand_over(self._session.queued(self._session.run.budget))  # it may have lost what it was given

    def _hand_over(self, leads: Sequence[Lead]) -> None:
        for lead in leads:
            self._crawler.engine.crawl(self._session.policy.request_for(Visit(lead, new_token())))
