"""Bring a database's schema up to date."""

import tempfile
from importlib.resources import files
from pathlib import Path

import sqlalchemy as sa

from webclassify.errors import UserError
from webclassify.store import erasing
from webclassify.store.dialects import dialect_of

VERSION_TABLE = "webclassify_version"  # not Alembic's default, which the user's own tables may use
_TAKE_OUT_SECRETS = (
    "0012_secrets_and_counters",
    "0014_seed_passwords",
)  # no old copy may stay in the file
_SCRIPTS = files("webclassify.store.migrations")


def revisions() -> list[str]:
    """Every version of the schema, oldest first."""
    names = (script.name for script in (_SCRIPTS / "versions").iterdir())
    return sorted(name.removesuffix(".py") for name in names if name[0].isdigit() and name.endswith(".py"))


def is_current(connection: sa.Connection) -> bool:
    """Tell without Alembic, which is slow to import. Refuse a schema from a later release."""
    found, known = _version(connection), revisions()
    if found is not None and found not in known:
        raise UserError(f"The database was written by a newer webclassify (schema {found}). Upgrade webclassify.")
    return found == known[-1]


def upgrade(connection: sa.Connection, revision: str = "head") -> None:
    """Run the missing migrations inside the caller's transaction. On MySQL, one that is cut short runs again."""
    from alembic import command
    from alembic.config import Config

    if (found := _version(connection)) and found < max(_TAKE_OUT_SECRETS):
        erasing.owe(connection)
    # Alembic reads its scripts from a folder, and under scrapyd they are inside an egg.
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "versions").mkdir()
        for name in ["env.py", *(f"versions/{script}.py" for script in revisions())]:
            Path(folder, name).write_bytes(_SCRIPTS.joinpath(name).read_bytes())
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", folder.replace("%", "%%"))
        with dialect_of(connection).migrating(connection):
            command.upgrade(config, revision)


def _version(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    found: str | None = connection.scalar(sa.text(f"SELECT version_num FROM {VERSION_TABLE}"))
    return found
