"""A calendar that the simulation moves, in its own process and in the crawls that the scheduler starts."""

import time
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import time_machine

from tests.support.forking import fork
from webclassify.actions.running import processes


class Clock:
    """Time runs on between the jumps."""

    def __init__(self):
        self.crawls = []

    @contextmanager
    def running(self, start):
        launcher = SimpleNamespace(Popen=self._launch, DEVNULL=None)
        with time_machine.travel(start) as self._traveller, mock.patch.object(processes, "subprocess", launcher):
            yield self

    def move_to(self, moment):
        self._traveller.move_to(moment)
        self.crawls.clear()

    def _launch(self, command, *, env, stdout, **_):
        crawl = fork(command, stdout.name, env=env, moment=time.time())
        self.crawls.append((command, crawl))
        return SimpleNamespace(pid=crawl.pid, wait=crawl.join)
