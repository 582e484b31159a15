import pytest
from jinja2 import FileSystemBytecodeCache
from playwright.sync_api import expect, sync_playwright

from tests.support.crawling import NO_DELAY_OPTIONS, ROOT, TIME_LIMIT
from tests.support.forking import fork, forked_jobs
from tests.support.servers import free_port, needs_chromium, serving
from webclassify.store.database import Database
from webclassify.web.app import create_app


@pytest.fixture(scope="session")
def _compiled_templates(tmp_path_factory):
    return FileSystemBytecodeCache(tmp_path_factory.mktemp("templates"))


@pytest.fixture
def client(sqlite_url, _compiled_templates):
    """Flask's test client, in English, whose requests carry the CSRF token. Its database is ``client.database``."""
    with Database.open(sqlite_url) as database:
        client = create_app(database).test_client()
        client.database, client.application.jinja_env.bytecode_cache = database, _compiled_templates
        with client.session_transaction() as session:
            session["csrf"] = "token"
        client.environ_base.update(HTTP_X_CSRF_TOKEN="token", HTTP_ACCEPT_LANGUAGE="en")
        yield client


@pytest.fixture
def quick_jobs():
    """The jobs that this process starts are real ones, but skip their imports and do not wait between requests."""
    with forked_jobs(lambda command, log, env: fork([*command, *NO_DELAY_OPTIONS], log, cwd=ROOT, env=env)):
        yield


@pytest.fixture
def page(sqlite_url, tmp_path_factory):
    """Real Chromium, in Chinese, at the home page of ``webclassify serve`` on an empty database.

    A script error, or anything that the content security policy blocks on a screen of ours, fails the test.
    """
    chromium, faults, log = needs_chromium(), [], tmp_path_factory.mktemp("serve") / "log"
    with serving(sqlite_url, free_port(), log) as home, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(base_url=home, locale="zh-CN")
        page.set_default_timeout(1000 * TIME_LIMIT)
        expect.set_options(timeout=1000 * TIME_LIMIT)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "default-src 'self'" in line.text and faults.append(line.text))
        page.goto("/")
        yield page
        browser.close()
    assert faults == []
