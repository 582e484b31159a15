"""Let a notice that is begun be finished, though the budget is spent."""

import time

from scrapy import Request

from webclassify.failures import Postponed
from webclassify.middlewares.turns import TurnMiddleware


class NoticeTurnMiddleware(TurnMiddleware):
    """A notice is stored whole or not at all, so one with more parts and files than the budget would never be."""

    async def process_request(self, request: Request) -> None:
        try:
            await super().process_request(request)
        except Postponed:
            spider, host = self._spider, request.meta["download_slot"]
            if not (request.meta.get("completes_notice") and spider.run.budget_spent and spider.crawler.engine.running):
                raise
            with spider.frontier.transaction() as connection:
                if spider.frontier.hosts.ready_at(connection, host) > time.time():
                    raise
                if gap := self._crawl_delays.get(host):
                    self._pause(connection, host, gap)
