"""Real servers for the tests, started from the programs that the machine has."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest


def missing(what, how):
    """Skip the test and say how to get what it needs. CI has it all, so there it fails."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}: {how}")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def postgresql():
    """A throwaway cluster. Yields its URL without a database name."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
    initdb = debian[-1] if debian else shutil.which("initdb")
    if not initdb:
        missing("PostgreSQL", "apt-get install postgresql, or brew install postgresql")
    pg_ctl, port = Path(initdb).with_name("pg_ctl"), free_port()
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(*command):
            subprocess.run([*command, "-D", f"{folder}/data"], user=user, cwd=folder, check=True, capture_output=True)

        run(initdb, "--username=postgres", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
        options = f"-p {port} -k {folder} -c listen_addresses=127.0.0.1 -c fsync=off"
        run(pg_ctl, "start", "--wait", "--log", f"{folder}/log", "-o", options)
        try:
            yield f"postgresql+psycopg://postgres@127.0.0.1:{port}"
        finally:
            run(pg_ctl, "stop", "--mode=immediate")
