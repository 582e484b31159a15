"""Real servers for the tests, started from the programs that the machine has."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.crawling import wait_until
from webclassify.crawling.network.browser import find_chromium
from webclassify.errors import UserError


def missing(what, how):
    """Skip the test and say how to get what it needs. CI has it all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: {how}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def needs_chromium():
    try:
        return find_chromium()
    except UserError:
        missing("Chromium", "apt-get install chromium, or install Chrome")


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def listening(command, port, **options):
    """Run a server until the block ends."""
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, **options) as process:
        try:
            wait_until(lambda: process.poll() is not None or is_listening(port))
            assert process.poll() is None, f"{command} did not start"
            yield
        finally:
            process.terminate()


@contextmanager
def redis():
    program = shutil.which("redis-server") or missing("Redis", "apt-get install redis-server, or brew install redis")
    port = free_port()
    with listening([program, "--bind", "127.0.0.1", "--port", str(port), "--save", ""], port):
        yield f"redis://127.0.0.1:{port}"


class Postgres:
    """A throwaway cluster. Its ``url`` lacks the database's name."""

    def __init__(self, folder):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        initdb = debian[-1] if debian else shutil.which("initdb")
        if not initdb:
            missing("PostgreSQL", "apt-get install postgresql, or brew install postgresql")
        self._programs, self._folder, self._port = Path(initdb).parent, folder, free_port()
        self._user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        self.url = f"postgresql+psycopg://postgres@127.0.0.1:{self._port}"

    def start(self):
        options = f"-p {self._port} -k {self._folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        self._run("pg_ctl", "start", "--wait", "--log", f"{self._folder}/log", "-o", options)

    def stop(self):
        self._run("pg_ctl", "stop", "--mode=immediate")

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", f"{self._folder}/data"]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


@contextmanager
def postgresql():
    with tempfile.TemporaryDirectory() as folder:
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()
