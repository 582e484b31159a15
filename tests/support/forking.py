"""``python -m MODULE`` in a process of its own, forked from one that has done the imports.

They are three quarters of a short crawl's time. The tests of tasks, scrapyd and the README still start from nothing.
"""

import importlib
import logging
import multiprocessing
import os
import resource
import runpy
import signal
import sys
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import time_machine

PAUSE_AT = "TEST_PAUSE_AT"  # in the environment: the process stops itself when it logs these words

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(["pytest", "tests.support.preloaded", __name__])


def fork(command, log, *, cwd=".", env=None, moment=None, largest_file=None):
    """Both outputs are added to the file ``log``. The process's clock starts at ``moment``."""
    arguments = (command, log, Path(cwd).absolute(), dict(env or os.environ), moment, largest_file)
    process = _FORKS.Process(target=_run, args=arguments)
    process.start()
    return process


@contextmanager
def forked_jobs(start):
    """Jobs are started by ``start(command, log, env)``, which gives a forked process."""

    def popen(command, *, env, stdout, **_):
        process = start(command, stdout.name, env)
        return SimpleNamespace(pid=process.pid, wait=process.join)

    with mock.patch("webclassify.actions.running.processes.subprocess", SimpleNamespace(Popen=popen, DEVNULL=None)):
        yield


class _Pause(logging.Handler):
    def __init__(self, words):
        super().__init__()
        self._words = words

    def emit(self, record):
        if self._words in record.getMessage():
            os.kill(os.getpid(), signal.SIGSTOP)


def _run(command, log, cwd, env, moment, largest_file):
    with Path(log).open("a") as file:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(file.fileno(), stream.fileno())
            stream.reconfigure(encoding="utf-8")
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    importlib.reload(importlib.import_module("webclassify.settings"))  # some come from the environment
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    if words := env.get(PAUSE_AT):
        logging.getLogger().addHandler(_Pause(words))
    sys.orig_argv, sys.argv = command, command[2:]
    with time_machine.travel(moment) if moment else nullcontext():
        runpy.run_module(command[2], run_name="__main__")
