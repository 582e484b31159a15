"""A calendar that the simulation moves, in its own process and in the crawls that the scheduler starts."""

import importlib
import multiprocessing
import os
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import time_machine

from webclassify.actions.running import processes

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["benchmarks.year.preloaded"])


class Clock:
    """Time runs on between the jumps. A crawl is forked from a process that has done the imports, which saves hours."""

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
        crawl = _FORKS.Process(target=_crawl, args=(command[2:], env, stdout.name, time.time()))
        crawl.start()
        self.crawls.append((command, crawl))
        return SimpleNamespace(pid=crawl.pid, wait=crawl.join)


def _crawl(arguments, environment, log, moment):
    with Path(log).open("a") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)
    os.environ.update(environment)
    sys.argv = arguments
    with time_machine.travel(moment):
        importlib.import_module("webclassify.cli").main()
