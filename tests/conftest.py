"""A ``KIND_url`` is a database with its tables and no rows, as the migrations cost more than most tests.

A ``new_KIND_url`` has no tables yet.
"""

import shutil

import pytest
import sqlalchemy as sa
from hypothesis import settings

from tests.support import servers
from tests.support.crawling import Crawls
from tests.support.site import Site
from webclassify.labelling import background
from webclassify.store.database import Database

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _no_database_of_the_user(monkeypatch):
    monkeypatch.delenv("WEBCLASSIFY_DB", raising=False)


@pytest.fixture(autouse=True, scope="session")
def _no_key_of_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("WEBCLASSIFY_KEY", raising=False)
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("config")))
        yield


@pytest.fixture(autouse=True, scope="session")
def _in_english():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LANGUAGE", "en")
        yield


@pytest.fixture(autouse=True, scope="session")
def _little_general_text():
    """A text of each subject. With all of them, each of the many small trainings would take a second more."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(background, "starter_counts", lambda whole=background.starter_counts: whole()[::60])
        yield


@pytest.fixture
def key_file(tmp_path_factory, monkeypatch):
    """Where this test's own key will be made, so that the test can lose it."""
    folder = tmp_path_factory.mktemp("config")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder))
    return folder / "webclassify" / "key"


@pytest.fixture(scope="session")
def postgres_server():
    with servers.running(servers.Postgres) as server:
        yield server


@pytest.fixture(scope="session")
def _postgres_template(postgres_server):
    Database.open(url := postgres_server.new_database()).close()
    return sa.make_url(url).database


@pytest.fixture
def postgres_url(postgres_server, _postgres_template):
    return postgres_server.new_database(_postgres_template)


@pytest.fixture
def new_postgres_url(postgres_server):
    return postgres_server.new_database()


@pytest.fixture(scope="session")
def mysql_server():
    with servers.running(servers.MySQL) as server:
        yield server


@pytest.fixture(scope="session")
def _shared_mysql_url(mysql_server):
    return mysql_server.new_database()


@pytest.fixture
def mysql_url(mysql_server, _shared_mysql_url):
    """A test that changes the tables takes ``mysql_server.new_database()``."""
    return mysql_server.emptied(_shared_mysql_url)


@pytest.fixture(scope="session")
def _sqlite_template(tmp_path_factory):
    path = tmp_path_factory.mktemp("template") / "result.db"
    Database.open(f"sqlite:///{path}").close()
    return path


@pytest.fixture
def sqlite_url(tmp_path, _sqlite_template):
    return f"sqlite:///{shutil.copy(_sqlite_template, tmp_path)}"


@pytest.fixture
def new_sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'new.db'}"


@pytest.fixture(params=["sqlite", "postgres"])
def old_db_url(request):
    """A database with no tables, of each kind that the early schemas were used on."""
    return request.getfixturevalue(f"new_{request.param}_url")


@pytest.fixture(params=["sqlite", "postgres", "mysql"])
def db_url(request):
    """An empty database of each kind."""
    return request.getfixturevalue(f"{request.param}_url")


@pytest.fixture
def database(db_url):
    with Database.open(db_url) as opened:
        yield opened


@pytest.fixture
def make_site():
    sites = []

    def make(address="127.0.0.1"):
        sites.append(Site(address))
        return sites[-1]

    yield make
    for made in sites:
        made.close()


@pytest.fixture
def site(make_site):
    return make_site()


@pytest.fixture
def crawls(sqlite_url):
    """Set ``crawls.db`` to use another database."""
    runner = Crawls(sqlite_url)
    yield runner
    runner.close()
