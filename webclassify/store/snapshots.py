"""Copy a database as it is at one moment, while crawls write to it."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from webclassify.entities import ACTIVE, State
from webclassify.errors import UserError
from webclassify.store.database import Database
from webclassify.store.tables.attachments import kept_files
from webclassify.store.tables.base import now
from webclassify.store.tables.crawling import workers
from webclassify.store.tables.tasks import digests, jobs

Files = list[sa.Row[str, str]]  # ``folder`` and ``path``

_FILES = sa.select(kept_files.c.folder, kept_files.c.path)
_MYSQL_DUMP_OPTIONS = (
    *("--single-transaction", "--no-tablespaces", "--hex-blob", "--default-character-set=utf8mb4"),
    *("--max-allowed-packet=1G", "--loose-set-gtid-purged=OFF", "--loose-column-statistics=0"),  # MySQL's own
)


def snapshot_name(database: Database) -> str:
    return {"sqlite": "webclassify.db", "postgresql": "webclassify.dump", "mysql": "webclassify.sql"}[
        database.engine.name
    ]


def take_snapshot(database: Database, target: Path, files_folder: str) -> Files:
    """Return where its files are now."""
    if database.is_sqlite:
        return _copy_sqlite(database, target, files_folder)
    (_dump_mysql if database.engine.name == "mysql" else _dump_postgresql)(database, target)
    with database.read() as connection:
        return list(connection.execute(_FILES))


def find_mysqldump(*, for_mariadb: bool = False) -> str | None:
    names = ["mysqldump", "mariadb-dump"]
    return next(filter(None, map(shutil.which, reversed(names) if for_mariadb else names)), None)


def _copy_sqlite(database: Database, target: Path, files_folder: str) -> Files:
    """The copy will look for its files in ``files_folder``, beside it."""
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(target)), poolclass=sa.NullPool)
    try:
        with database.read() as connection:
            connection.connection.cursor().execute("VACUUM INTO ?", (str(target),))
        with engine.begin() as connection:
            files = list(connection.execute(_FILES))
            connection.execute(kept_files.update().values(folder=files_folder))
            # These processes are the original's. The copy must not wait for them, or stop them.
            ended = {"state": State.INTERRUPTED, "finished_at": now(), "handle": {}}
            connection.execute(jobs.update().where(jobs.c.state.in_(ACTIVE)).values(ended))
            connection.execute(workers.delete())
            connection.execute(digests.update().where(digests.c.busy_until.is_not(None)).values(busy_until=now()))
    except (sqlite3.Error, sa.exc.DBAPIError) as error:
        raise UserError(f"Cannot copy {database.location}: {getattr(error, 'orig', error)}.") from None
    return files


def _dump_postgresql(database: Database, target: Path) -> None:
    """For ``pg_restore``. The password goes by the environment, as every user can see a command line."""
    if not (program := shutil.which("pg_dump")):
        raise UserError(
            "A PostgreSQL database is backed up with pg_dump, which is not on the PATH. Install PostgreSQL's client "
            "programs (apt-get install postgresql-client), in the server's version or a later one."
        )
    url = database.engine.url
    password = url.password or url.query.get("password")
    public = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
    done = subprocess.run(
        [program, "--format=custom", "--no-password", f"--file={target}", f"--dbname={public.render_as_string()}"],
        env=os.environ | ({"PGPASSWORD": str(password)} if password else {}),
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        raise UserError(f"pg_dump could not copy {database.location}: {' '.join(done.stderr.split())}")


def _dump_mysql(database: Database, target: Path) -> None:
    """For the ``mysql`` program. The password goes by the environment here too."""
    with database.read() as connection:
        own: Any = connection.connection.driver_connection
    if not (program := find_mysqldump(for_mariadb="MariaDB" in own.server_version)):
        raise UserError(
            "A MySQL or MariaDB database is backed up with mysqldump, which is not on the PATH. Install the server's "
            "client programs (apt-get install mariadb-client, or mysql-client)."
        )
    url = database.engine.url
    way = [f"--socket={own.unix_socket}"] if own.unix_socket else ["--protocol=tcp", f"-h{own.host}", f"-P{own.port}"]
    way += [f"--ssl-{name}={url.query[f'ssl_{name}']}" for name in ("ca", "cert", "key") if f"ssl_{name}" in url.query]
    command = [program, "--no-defaults", *way, f"--user={os.fsdecode(own.user)}", *_MYSQL_DUMP_OPTIONS]
    environment = os.environ | {"MYSQL_PWD": os.fsdecode(own.password)}
    with tempfile.TemporaryFile("w+", errors="replace") as said, target.open("wb") as file:
        with subprocess.Popen(
            [*command, "--", str(url.database)], env=environment, stdout=subprocess.PIPE, stderr=said
        ) as process:
            # Only an administrator could restore a view that names its maker.
            file.writelines(line for line in process.stdout or () if not line.startswith(b"/*!50013 DEFINER="))
        if process.returncode:
            said.seek(0)
            cause = " ".join(line.strip() for line in said if "unknown variable" not in line)
            raise UserError(f"mysqldump could not copy {database.location}: {cause}")
