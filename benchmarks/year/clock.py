"""A calendar that the simulation moves, in its own process and in the crawls that the scheduler starts."""

import time
from contextlib import contextmanager

import time_machine

from tests.support.forking import fork, forked_jobs


class Clock:
    """Time runs on between the jumps."""

    def __init__(self):
        self.crawls = []

    @contextmanager
    def running(self, start):
        with time_machine.travel(start) as self._traveller, forked_jobs(self._launch):
            yield self

    def move_to(self, moment):
        self._traveller.move_to(moment)
        self.crawls.clear()

    def _launch(self, command, log, env):
        crawl = fork(command, log, env=env, moment=time.time())
        self.crawls.append((command, crawl))
        return crawl
