"""A job's process, on this machine or on a scrapyd node. Any program can find it again by the job's handle."""

import os
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

from webclassify.actions.running.nodes import Node
from webclassify.crawling.sealed_settings import pack_settings
from webclassify.entities import Job, Locked
from webclassify.errors import UserError

MAX_LOG_BYTES = 1_000_000
_CLOCK_SLACK_SECONDS = 2


class LocalProcess:
    def __init__(self, job: Job) -> None:
        self._handle = job.handle

    @staticmethod
    def launch(job: Job, db: str) -> tuple[dict[str, Any], subprocess.Popen[bytes]]:
        """In a session of its own, so that it outlives its starter, and a Ctrl-C there does not reach it."""
        command = [sys.executable, "-m", "webclassify", "crawl", job.spider, "-a", f"crawl={job.crawl}"]
        command += [word for name, value in pack_settings(job.settings).items() for word in ("-s", f"{name}={value}")]
        try:
            with tempfile.NamedTemporaryFile(prefix="webclassify-job-", suffix=".log", delete=False) as log:
                child = subprocess.Popen(
                    command,
                    env=os.environ | {"WEBCLASSIFY_DB": db, "PYTHONUTF8": "1", "LANGUAGE": "en"},
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    start_new_session=True,
                )
        except (OSError, ValueError) as error:
            raise UserError(f"Cannot start the crawl: {error}.") from None
        born = _born(psutil.Process(child.pid))
        return {"machine": socket.gethostname(), "pid": child.pid, "born": born, "log": log.name}, child

    def is_alive(self) -> bool:
        return self._find() is not None

    def stop(self, *, force: bool) -> None:
        with suppress(psutil.Error):
            if process := self._find():
                process.kill() if force else process.terminate()

    def log(self) -> str:
        try:
            with Path(self._handle["log"]).open("rb") as file:
                file.seek(max(0, file.seek(0, os.SEEK_END) - MAX_LOG_BYTES))
                return file.read().decode(errors="replace")
        except OSError:
            return ""

    def clean_up(self) -> None:
        with suppress(OSError):
            Path(self._handle["log"]).unlink()

    def _find(self) -> psutil.Process | None:
        """Its id alone would not do: after a restart another process may have it."""
        with suppress(psutil.Error):
            process = psutil.Process(self._handle["pid"])
            same = abs(_born(process) - self._handle["born"]) < _CLOCK_SLACK_SECONDS
            if same and process.status() != psutil.STATUS_ZOMBIE:
                return process
        return None


class NodeProcess:
    """Its methods raise ``UserError`` when the node cannot be reached."""

    def __init__(self, job: Job) -> None:
        self._node, self._spider, self._id = Node(job.node or ""), job.spider, job.handle["job"]

    @staticmethod
    def launch(job: Job, db: str) -> dict[str, Any]:
        arguments = {"db": db, "crawl": job.crawl}
        return {"job": Node(job.node or "").schedule(job.spider, arguments, pack_settings(job.settings))}

    def is_alive(self) -> bool:
        return self._node.state(self._id) in ("pending", "running")

    def stop(self, *, force: bool) -> None:
        self._node.cancel(self._id)  # Scrapy takes a second one as an order to stop at once

    def log(self) -> str:
        try:
            return self._node.log(self._spider, self._id)[-MAX_LOG_BYTES:]
        except UserError:
            return ""  # a job that is waiting has none yet

    def clean_up(self) -> None:
        """scrapyd clears out its own logs."""


def process_of(job: Job) -> LocalProcess | NodeProcess | None:
    """None while the job is being launched, for a process on another machine, and without the key to its node."""
    if "job" in job.handle:
        return None if isinstance(job.node, Locked) else NodeProcess(job)
    return LocalProcess(job) if job.handle.get("machine") == socket.gethostname() else None


def _born(process: psutil.Process) -> float:
    """Linux counts a process's birth from the boot, whose time moves whenever the clock is set."""
    return float(process.create_time() - (psutil.boot_time() if psutil.LINUX else 0))
