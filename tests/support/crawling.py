"""Run real crawl processes, and read what they stored."""

import os
import sys
import tempfile
import time
from pathlib import Path

import sqlalchemy as sa

from tests.support.forking import fork

ROOT = Path(__file__).parents[2]
NO_DELAY = {"DOWNLOAD_DELAY": 0, "AUTOTHROTTLE_ENABLED": 0}
NO_DELAY_OPTIONS = [word for name, value in NO_DELAY.items() for word in ("-s", f"{name}={value}")]
ONE_AT_A_TIME = {"CONCURRENT_REQUESTS": 1}
TIME_LIMIT = 120


class Crawls:
    """``scrapy crawl`` from the project's root, into one database."""

    def __init__(self, db):
        self.db = db
        self._folder, self._logs = tempfile.TemporaryDirectory(), {}

    def start(self, spider="topic", *, settings=None, options=(), largest_file=None, **arguments):
        command = [sys.executable, "-m", "scrapy", "crawl", spider, *options]
        for flag, values in (("-a", {"db": self.db} | arguments), ("-s", NO_DELAY | (settings or {}))):
            command += [word for name, value in values.items() for word in (flag, f"{name}={value}")]
        log = Path(self._folder.name, f"{len(self._logs)}.log")
        process = fork(command, log, cwd=ROOT, env=os.environ | {"PYTHONUTF8": "1"}, largest_file=largest_file)
        self._logs[process] = log
        return process

    def run(self, spider="topic", *, status=0, **arguments):
        """Crawl to the end, and return the log."""
        return self.wait(self.start(spider, **arguments), status)

    def wait(self, process, status=0):
        process.join(TIME_LIMIT)
        log = self._logs[process].read_text("utf-8")
        assert process.exitcode == status, log
        assert "Traceback" not in log, log
        return log

    def rows(self, query="SELECT * FROM pages ORDER BY url"):
        engine = sa.create_engine(self.db, poolclass=sa.NullPool)
        with engine.connect() as connection:
            return connection.execute(sa.text(query)).all()

    def titles(self):
        return {row.title for row in self.rows()}

    def failures(self):
        return dict(self.rows("SELECT url, reason FROM failures"))

    def close(self):
        for process in self._logs:
            process.kill()
            process.join()
        self._folder.cleanup()


def wait_until(condition):
    deadline = time.monotonic() + TIME_LIMIT
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
