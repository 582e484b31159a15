"""Copy a database as it is at one moment, while crawls write to it."""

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


def take_snapshot(database: Database, target: Path, files_folder: str) -> Files:
    """Return where its files are now."""
    with database.read() as connection:
        copy = database.dialect.snapshot(connection, target, database.location)
        return _detach(copy, files_folder, database.location) if copy else list(connection.execute(_FILES))


def _detach(copy: sa.URL, files_folder: str, location: str) -> Files:
    """The copy will look for its files in ``files_folder``, beside it."""
    try:
        with sa.create_engine(copy, poolclass=sa.NullPool).begin() as connection:
            files = list(connection.execute(_FILES))
            connection.execute(kept_files.update().values(folder=files_folder))
            # These processes are the original's. The copy must not wait for them, or stop them.
            ended = {"state": State.INTERRUPTED, "finished_at": now(), "handle": {}}
            connection.execute(jobs.update().where(jobs.c.state.in_(ACTIVE)).values(ended))
            connection.execute(workers.delete())
            connection.execute(digests.update().where(digests.c.busy_until.is_not(None)).values(busy_until=now()))
    except sa.exc.DBAPIError as error:
        raise UserError(f"Cannot copy {location}: {error.orig}.") from None
    return files
