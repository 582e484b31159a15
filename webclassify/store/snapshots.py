"""Copy a database as it is at one moment, while crawls write to it."""

import os
import shutil
import sqlite3
import subprocess
from pathlib import Path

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


def copy_sqlite(database: Database, target: Path, files_folder: str) -> Files:
    """Return where the copy's files are now. It will look for them in ``files_folder``, beside it."""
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


def dump_postgresql(database: Database, target: Path) -> Files:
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
    with database.read() as connection:
        return list(connection.execute(_FILES))
