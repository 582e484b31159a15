"""Real servers for the tests, started from the programs that the machine has."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pymysql
import pytest
import sqlalchemy as sa

from tests.support.crawling import ROOT, wait_until
from tests.support.forking import fork
from webclassify.crawling.network.browser import find_chromium
from webclassify.errors import UserError
from webclassify.store import migrate
from webclassify.store.database import Database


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
def serving(db, port, log, **variables):
    """``webclassify serve``, with these variables in its environment. Yields its address."""
    command = [sys.executable, "-m", "webclassify", "serve", "--db", db, "--port", str(port)]
    process = fork(command, log, cwd=ROOT, env=os.environ | variables)
    try:
        wait_until(lambda: not process.is_alive() or is_listening(port))
        assert process.is_alive(), log.read_text("utf-8")
        yield f"http://127.0.0.1:{port}"
    finally:
        process.terminate()
        process.join()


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

    def new_database(self, template="template1"):
        name = f"test_{uuid.uuid4().hex}"
        engine = sa.create_engine(f"{self.url}/postgres", isolation_level="AUTOCOMMIT", poolclass=sa.NullPool)
        with engine.connect() as connection:
            connection.execute(sa.text(f"CREATE DATABASE {name} TEMPLATE {template}"))
        return f"{self.url}/{name}"

    def _run(self, program, *arguments):
        command = [self._programs / program, *arguments, "-D", f"{self._folder}/data"]
        subprocess.run(command, user=self._user, cwd=self._folder, check=True, capture_output=True)


class MySQL:
    """A throwaway MariaDB, or the MySQL whose ``mysqld`` the variable ``TEST_MYSQLD`` names.

    Its defaults are the worst that a team's server may have. Its ``url`` lacks the database's name.
    """

    OPTIONS = (
        *("--character-set-server=latin1", "--sql-mode=ANSI_QUOTES,NO_BACKSLASH_ESCAPES", "--default-time-zone=+08:00"),
        *("--default-storage-engine=MyISAM", "--max-allowed-packet=16M", "--bind-address=127.0.0.1", "--skip-log-bin"),
        *("--innodb-flush-log-at-trx-commit=2", "--innodb-doublewrite=0", "--innodb-file-per-table=0"),
        *("--innodb-flush-method=nosync", "--loose-debug-no-sync", "--loose-mysqlx=0", "--performance-schema=0"),
        "--loose-information-schema-stats-expiry=0",
    )

    def __init__(self, folder):
        path = f"{os.environ['PATH']}{os.pathsep}/usr/sbin"
        program = os.environ.get("TEST_MYSQLD") or shutil.which("mariadbd", path=path)
        if not program:
            missing("MariaDB", "apt-get install mariadb-server, or brew install mariadb")
        self._port, self._process = free_port(), None
        own = ["--no-defaults", f"--datadir={folder}/data", *["--user=root"] * (os.geteuid() == 0)]
        self._command = [program, *own, f"--port={self._port}", f"--socket={folder}/socket", *self.OPTIONS]
        install = ["mariadb-install-db", *own, "--auth-root-authentication-method=normal", "--skip-test-db"]
        if "TEST_MYSQLD" in os.environ:
            install = [program, *own, "--initialize-insecure"]
        subprocess.run(install, check=True, capture_output=True)
        self.url = f"mysql+pymysql://root@127.0.0.1:{self._port}"

    def start(self):
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        wait_until(lambda: self._process.poll() is not None or is_listening(self._port))
        assert self._process.poll() is None, f"{self._command} did not start"

    def stop(self):
        self._process.kill()
        self._process.wait()

    def run(self, *statements):
        """As its administrator. Return the last one's rows."""
        with pymysql.connect(host="127.0.0.1", port=self._port, user="root", autocommit=True, ssl_disabled=True) as own:
            cursor = own.cursor()
            for statement in statements:
                cursor.execute(statement)
            return cursor.fetchall()

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.run(f"CREATE DATABASE {name}")
        return f"{self.url}/{name}"

    def emptied(self, url):
        """Make a database as it was when it was set up. That is many times quicker than to set up another."""
        name = url.rpartition("/")[2]
        for [number] in self.run(f"SELECT id FROM information_schema.processlist WHERE db = '{name}'"):
            with suppress(pymysql.OperationalError):  # it has left meanwhile
                self.run(f"KILL {number}")
        own = f"table_schema = '{name}' AND table_type <> 'VIEW' AND table_name <> '{migrate.VERSION_TABLE}'"
        if tables := self.run(f"SELECT table_name, auto_increment FROM information_schema.tables WHERE {own}"):
            use = f"USE {name}", "SET foreign_key_checks = 0"
            used = (
                f"SELECT '{table}' WHERE {count or 0} > 1 OR EXISTS (SELECT 1 FROM `{table}`)"
                for table, count in tables
            )
            emptying = [f"TRUNCATE `{table}`" for [table] in self.run(*use, " UNION ".join(used))]
            self.run(*use, *emptying, f"UPDATE {migrate.VERSION_TABLE} SET version_num = '{migrate.revisions()[-1]}'")
        else:
            Database.open(url).close()
        return url


@contextmanager
def running(kind):
    """A ``Postgres`` or a ``MySQL``, until the block ends."""
    with tempfile.TemporaryDirectory() as folder:
        server = kind(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()
