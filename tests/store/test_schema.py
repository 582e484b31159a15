import importlib
import pkgutil

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from webclassify.errors import UserError
from webclassify.store import migrate, tables
from webclassify.store.database import Database
from webclassify.store.tables.base import metadata


@pytest.mark.filterwarnings("ignore:.*(expression-based|approximate signature)")
def test_migrations_build_exactly_the_declared_tables(database):
    for module in pkgutil.iter_modules(tables.__path__):
        importlib.import_module(f"{tables.__name__}.{module.name}")
    # On MySQL, a text's type follows from its use.
    options = {"version_table": migrate.VERSION_TABLE, "compare_type": database.engine.name != "mysql"}

    with database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=options), metadata) == []


def test_migrations_form_one_chain_in_the_order_of_their_names():
    names = migrate.revisions()
    scripts = [importlib.import_module(f"webclassify.store.migrations.versions.{name}") for name in names]

    assert [script.revision for script in scripts] == names
    assert [script.down_revision for script in scripts] == [None, *names[:-1]]
    assert len({name[:4] for name in names}) == len(names)
    assert max(map(len, names)) <= 32  # the width of Alembic's column


def test_database_of_a_later_release_is_refused(database, db_url):
    with database.write() as connection:
        connection.execute(sa.text(f"UPDATE {migrate.VERSION_TABLE} SET version_num = '9999_future'"))

    with pytest.raises(UserError, match="newer webclassify"):
        Database.open(db_url)


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("pages.db", "not given as a SQLAlchemy URL"),
        ("sqlite://pages.db", "three slashes"),
        ("oracle://host/name", "oracle databases are not supported"),
        ("mysql://127.0.0.1", "needs the database's name"),
        ("mysql://me:pass@word@127.0.0.1/name", "write it as %40"),
        ("sqlite:///{tmp}/no/such/folder.db", "unable to open"),
        ("sqlite:///{tmp}/text.db", "not a database"),
    ],
)
def test_unusable_database_is_refused_with_the_cause(tmp_path, url, message):
    (tmp_path / "text.db").write_text("not a database, but something of the user's")

    with pytest.raises(UserError, match=message):
        Database.open(url.format(tmp=tmp_path))
    assert (tmp_path / "text.db").read_text().endswith("the user's")


def test_old_sqlite_is_refused_with_the_remedy(sqlite_url, monkeypatch):
    monkeypatch.setattr("sqlite3.sqlite_version_info", (3, 34, 1))

    with pytest.raises(UserError, match=r"needs 3\.35 or later\. Use a Python"):
        Database.open(sqlite_url)


def test_reading_commands_do_not_create_a_database(new_sqlite_url, tmp_path):
    with pytest.raises(UserError, match="There is no database"):
        Database.open(new_sqlite_url, create=False)
    assert list(tmp_path.iterdir()) == []
